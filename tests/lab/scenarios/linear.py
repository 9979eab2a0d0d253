"""select/linear gives every job whole nodes. One-task jobs fill a partition; a 40-task job needs three nodes and
holds two idle ones against a long job while a short one is backfilled; a one-task job breaks a CPU limit because it
is charged a whole node; and a job that needs a big-memory node waits beside idle small ones."""

from slurmlab import Cluster, Lab, Nodes

CLUSTER = Cluster(
    name="nutmeg",
    nodes=[
        Nodes("s", 3, cpus=16, mem_gb=64),
        Nodes("m", 3, cpus=16, mem_gb=64),
        Nodes("t", 4, cpus=24, mem_gb=64),
        Nodes("thin", 2, cpus=16, mem_gb=32),
        Nodes("fat", 1, cpus=16, mem_gb=256),
    ],
    partitions={"serial": "s MaxTime=2-0", "mpi": "m MaxTime=2-0", "teach": "t MaxTime=2-0", "post": "thin,fat"},
    accounts={"course": "GrpTRES=cpu=60"},
    users={"ana": "ocean", "bo": "ocean", "cy": "weather", "di": "course", "ed": "weather"},
    conf={"SelectType": "select/linear", "SelectTypeParameters": "CR_Memory", "DefMemPerCPU": "512"},
)


def small_jobs_fill_nodes(lab: Lab) -> None:
    holders = [lab.occupy("ana", "-n1 -t 4:00:00") for _ in range(3)]
    first = lab.submit("bo", "-n1 -t 60")
    lab.label(first, "resources", "cpu")
    lab.label(lab.submit("bo", script="-n4 -t 60"), "resources", "cpu")
    lab.sleep(28)
    with lab.freeing(first):
        lab.finish(holders[0])


def wide_job_holds_nodes(lab: Lab) -> None:
    holder = lab.occupy("cy", "-p mpi -n2 -t 4:00:00")
    wide = lab.submit("ed", "-p mpi -n40 -t 8:00:00")
    lab.label(wide, "resources", "cpu")
    long = lab.submit("cy", "-p mpi -n1 -t 1-0")
    lab.label(long, "priority_reservation", blocker=wide, reason="Priority")
    lab.finish(lab.occupy("cy", "-p mpi -n1 -t 30"))
    lab.sleep(28)
    lab.unlabel(long)
    with lab.freeing(wide):
        lab.finish(holder)
    lab.label(long, "resources", "cpu")
    lab.sleep(25)
    with lab.freeing(long):
        lab.finish(wide)


def charged_for_whole_nodes(lab: Lab) -> None:
    holders = [lab.occupy("di", "-p teach -n1 -t 60") for _ in range(2)]
    job = lab.submit("di", "-p teach -n1 -t 60")
    lab.label(job, "limit", "AssocGrpCpuLimit", "course")
    lab.finish(lab.occupy("ana", "-p teach -n1 -t 60"))
    lab.sleep(28)
    with lab.freeing(job):
        lab.finish(holders[0])
    lab.label(lab.submit("di", "-p teach -n2 -t 60"), "limit", "AssocGrpCpuLimit", "course")


def needs_the_big_node(lab: Lab) -> None:
    holder = lab.occupy("ed", "-p post -n1 --mem=200G -t 60")
    job = lab.submit("bo", "-p post -n1 --mem=128G -t 60")
    lab.label(job, "resources", "mem")
    lab.sleep(28)
    with lab.freeing(job):
        lab.finish(holder)


def play(lab: Lab) -> None:
    lab.together(small_jobs_fill_nodes, wide_job_holds_nodes, charged_for_whole_nodes, needs_the_big_node)
