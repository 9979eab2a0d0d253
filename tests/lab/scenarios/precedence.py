"""Which rule wins: a partition's QOS over the job's, OverPartQOS the other way, a QOS limit that hides an account's
CPU limit but not its memory limit, LimitFactor, MaxTRESPerNode and MinTRES. Two partitions are closed to jobs already
in them (AllowAccounts, AllowQos), and a running job is shrunk. Reservations: one that opens later for its own job, one
of half a node's cores, one of licences, and a FLEX one whose job also needs a node outside it."""

from dataclasses import replace

from slurmlab import Cluster, Lab, Nodes
from slurmlab.stories import WAIT, lacks, limited

CLUSTER = Cluster(
    name="umbrella",
    nodes=[
        Nodes("c", 3, cpus=64, mem_gb=256),
        Nodes("s", 2, cpus=64, mem_gb=256),
        *(Nodes(name, 1, cpus=16, mem_gb=64) for name in ("club", "later", "half")),
        *(Nodes(name, 2, cpus=16, mem_gb=64) for name in ("shrink", "flex")),
    ],
    partitions={
        "cpu": "c",
        "short": "s QOS=shortcap",
        "members": "club",
        "premium": "club",
        **{name: name for name in ("later", "half", "shrink", "flex")},
    },
    qos={
        "shortcap": "MaxTRESPerUser=cpu=16",
        "generous": "MaxTRESPerUser=cpu=64",
        "override": "MaxTRESPerUser=cpu=32 Flags=OverPartQOS",
        "grant": "GrpTRES=cpu=48",
        "double": "LimitFactor=2",
        "thin": "MaxTRESPerNode=cpu=8",
        "large": "MinTRESPerJob=cpu=8",
    },
    accounts={"modest": "GrpTRES=cpu=8,mem=40G", "doubled": "GrpTRES=cpu=16"},
    users={**dict.fromkeys(["ana", "bo", "ed", "flo", "tutor"], "campus"), "cy": "modest", "di": "doubled"},
    conf={"Licenses": "solver:4", "AccountingStorageTRES": "license/solver"},
)
CLOSED = {"members": "club AllowAccounts=modest", "premium": "club AllowQos=generous"}


def reserve(lab: Lab, name: str, options: str, start: str = "now") -> None:
    lab.admin(f"scontrol create reservation Reservation={name} StartTime={start} Duration=180 Users=tutor {options}")
    lab.sleep(2)


def closed_after_submit(lab: Lab) -> None:
    holder = lab.occupy("cy", "-p members -c8 -t 60")
    by_account, by_qos = (lab.submit("ed", f"-p {partition} -c12 -t 60") for partition in CLOSED)
    lab.reconfigure(replace(CLUSTER, partitions={**CLUSTER.partitions, **CLOSED}))
    lab.finish(holder)
    lab.label(by_account, "impossible_request", "access", reason="AccountNotAllowed|Job's account not permitted")
    lab.label(by_qos, "impossible_request", "access", reason="QOSNotAllowed|Job's QOS not permitted")


def partition_qos_wins(lab: Lab) -> None:
    options = "-p short -q generous -c16 -t 60"
    holder = lab.occupy("ana", options)
    limited(lab, lab.submit("ana", options), "QOSMaxCpuPerUserLimit", "shortcap", holder)


def job_qos_wins(lab: Lab) -> None:
    options = "-p short -q override -c16 -t 60"
    holders = [lab.occupy("bo", options) for _ in range(2)]
    limited(lab, lab.submit("bo", options), "QOSMaxCpuPerUserLimit", "override", holders[0])


def qos_hides_the_account(lab: Lab) -> None:
    holder = lab.occupy("cy", "-q grant -c16 --mem=30G -t 60")
    job = lab.submit("cy", "-q grant -c16 --mem=20G -t 60")
    limited(lab, job, "AssocGrpMemLimit", "modest", holder)
    limited(lab, lab.submit("cy", "-q grant -c40 --mem=10G -t 60"), "QOSGrpCpuLimit", "grant", job)


def limit_factor(lab: Lab) -> None:
    holders = [lab.occupy("di", "-q double -c16 -t 60") for _ in range(2)]
    limited(lab, lab.submit("di", "-q double -c16 -t 60"), "AssocGrpCpuLimit", "doubled", holders[0])


def wrong_size_for_the_qos(lab: Lab) -> None:
    lab.finish(lab.occupy("flo", "-q thin -N2 --ntasks-per-node=8 -t 60"))
    for qos, options, reason in (("thin", "-N1 -c16", "QOSMaxCpuPerNode"), ("large", "-c2", "QOSMinCpu")):
        lab.label(lab.submit("flo", f"-q {qos} {options} -t 60"), "impossible_request", "limit", qos, reason=reason)


def shrunk(lab: Lab) -> None:
    holder = lab.occupy("ana", "-p shrink -N2 --ntasks-per-node=16 -t 60")
    first, second = (lab.submit("bo", "-p shrink -c16 -t 60") for _ in range(2))
    for job in (first, second):
        lab.label(job, "resources", "cpu")
    lab.sleep(WAIT)
    lab.unlabel(second)
    with lab.freeing(first):
        lab.admin(f"scontrol update JobId={holder} NumNodes=1")
    lacks(lab, second, "cpu", holder)


def opens_later(lab: Lab) -> None:
    reserve(lab, "lecture", "Nodes=later01", start="now+36")
    inside = lab.submit("tutor", "-p later --reservation=lecture -c4 -t 30")
    lab.label(inside, "not_eligible", "begin_time", reason="Reservation")
    outside = lab.submit("ed", "-p later -c4 -t 30")
    lab.label(outside, "reservation", "advance", "lecture", reason="ReqNodeNotAvail|Resources|Priority")
    lab.sleep(28)
    with lab.freeing(inside):
        pass


def some_cores(lab: Lab) -> None:
    reserve(lab, "demo", "Nodes=half01 CoreCnt=8")
    lab.finish(lab.occupy("ed", "-p half -c8 -t 30"))
    job = lab.submit("ed", "-p half -c12 -t 30")
    lab.label(job, "reservation", "advance", "demo", reason="ReqNodeNotAvail|Resources")
    lab.sleep(WAIT)
    with lab.freeing(job):
        lab.admin("scontrol delete Reservation=demo")


def reserved_licences(lab: Lab) -> None:
    reserve(lab, "exam", "Licenses=solver:3 Flags=LICENSE_ONLY")
    lab.finish(lab.occupy("flo", "-L solver:1 -t 30"))
    job = lab.submit("flo", "-L solver:2 -t 30")
    lab.label(job, "license", blocker="solver", reason="Licenses")
    lab.sleep(WAIT)
    with lab.freeing(job):
        lab.admin("scontrol delete Reservation=exam")


def flexible(lab: Lab) -> None:
    reserve(lab, "project", "Nodes=flex01 Flags=FLEX")
    holder = lab.occupy("ed", "-p flex -c16 -t 60")
    job = lab.submit("tutor", "-p flex --reservation=project -N2 --ntasks-per-node=16 -t 30")
    lab.label(job, "resources", "cpu", reason="Resources|None")
    lab.sleep(WAIT)
    with lab.freeing(job):
        lab.finish(holder)


def play(lab: Lab) -> None:
    closed_after_submit(lab)
    lab.together(
        partition_qos_wins,
        job_qos_wins,
        qos_hides_the_account,
        limit_factor,
        wrong_size_for_the_qos,
        shrunk,
        opens_later,
        some_cores,
        reserved_licences,
        flexible,
    )
