"""Budgets of CPU-minutes (GrpTRESMins) with AccountingStorageEnforce=safe, on a mostly idle cluster. A job waits while
a running job's remaining time is pledged, on an account, a parent account and a QOS. Another waits with nothing
running, because earlier jobs spent too much, until the budget is raised; a smaller job starts meanwhile. One job is
larger than its whole budget, and one, well within budget, only lacks a node."""

from slurmlab import Cluster, Lab, Nodes

CLUSTER = Cluster(
    name="oak",
    nodes=[Nodes("c", 6, cpus=64, mem_gb=256), Nodes("v", 1, cpus=16, mem_gb=64)],
    partitions={"cpu": "c MaxTime=1-0", "viz": "v MaxTime=1-0"},
    qos={"startup": "GrpTRESMins=cpu=3000 Flags=NoDecay"},
    accounts={
        "quantum": "GrpTRESMins=cpu=2000",
        "faculty": "GrpTRESMins=cpu=5000",
        "history": "parent=faculty",
        "music": "parent=faculty",
        "pilot": "GrpTRESMins=cpu=150",
        "tiny": "GrpTRESMins=cpu=500",
        "rich": "GrpTRESMins=cpu=1000000",
    },
    users={"ana": "quantum", "bo": "history", "cy": "music", "di": "pilot", "ed": "tiny", "flo": "rich", "gus": "open"},
    conf={
        "AccountingStorageEnforce": "associations,limits,qos,safe",
        "PriorityCalcPeriod": "1",
        "PriorityDecayHalfLife": "0",
        "PriorityUsageResetPeriod": "QUARTERLY",
    },
)

SPENT = "AssocGrpCPUMinutesLimit"


def pledged(lab: Lab, holder: str, job: str, reason: str, blocker: str) -> None:
    lab.label(job, "limit", reason, blocker)
    lab.sleep(35)
    with lab.freeing(job):
        lab.finish(holder)


def on_the_account(lab: Lab) -> None:
    pledged(lab, lab.occupy("ana", "-c32 -t 60"), lab.submit("ana", "-c8 -t 30"), SPENT, "quantum")
    lab.label(lab.submit("ana", "-c32 -t 58"), "limit", SPENT, "quantum")


def on_the_parent(lab: Lab) -> None:
    pledged(lab, lab.occupy("bo", "-c16 -t 4:00:00"), lab.submit("cy", "-c16 -t 2:00:00"), SPENT, "faculty")


def on_a_qos(lab: Lab) -> None:
    holder = lab.occupy("gus", "-q startup -c20 -t 100")
    pledged(lab, holder, lab.submit("flo", "-q startup -c20 -t 100"), "QOSGrpCPUMinutesLimit", "startup")


def already_spent(lab: Lab) -> None:
    earlier = lab.occupy("di", "-c64 -t 2")
    lab.sleep(55)
    lab.finish(earlier)
    job = lab.submit("di", "-c60 -t 2")
    lab.label(job, "limit", SPENT, "pilot")
    lab.finish(lab.occupy("di", "-c4 -t 2"))
    lab.sleep(30)
    with lab.freeing(job):
        lab.admin("sacctmgr -i modify account pilot set GrpTRESMins=cpu=400")


def larger_than_the_budget(lab: Lab) -> None:
    lab.label(lab.submit("ed", "-c16 -t 60"), "impossible_request", "limit", "tiny", reason=SPENT)


def within_budget(lab: Lab) -> None:
    holder = lab.occupy("flo", "-p viz -c16 -t 8:00:00")
    job = lab.submit("flo", "-p viz -c8 -t 8:00:00")
    lab.label(job, "resources", "cpu")
    lab.sleep(30)
    with lab.freeing(job):
        lab.finish(holder)


def play(lab: Lab) -> None:
    lab.together(on_the_account, on_the_parent, on_a_qos, already_spent, larger_than_the_budget, within_budget)
