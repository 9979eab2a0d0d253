"""Budgets of CPU-minutes (GrpTRESMins) without `safe`, and with the default decay. Jobs far larger than their budget
start, or wait only for a node. Once an account or a QOS has spent its budget, its next job waits beside idle nodes:
one until the budget is raised, the others up to the dump."""

from slurmlab import Cluster, Lab, Nodes

CLUSTER = Cluster(
    name="olive",
    nodes=[Nodes("c", 5, cpus=64, mem_gb=256), Nodes("v", 1, cpus=16, mem_gb=64)],
    partitions={"cpu": "c MaxTime=1-0", "viz": "v MaxTime=1-0"},
    qos={"trial": "GrpTRESMins=cpu=20"},
    accounts={"pilot": "GrpTRESMins=cpu=25", "summer": "GrpTRESMins=cpu=25", "modest": "GrpTRESMins=cpu=500"},
    users={"ana": "pilot", "bo": "summer", "cy": "modest", "di": "open", "ed": "open"},
    conf={"PriorityCalcPeriod": "1"},
)

SPENT = "AssocGrpCPUMinutesLimit"


def spend(lab: Lab, user: str, options: str = "") -> None:
    """Use about 40 CPU-minutes. Slurm may kill the job near its end, once the budget is gone."""
    lab.running(lab.submit(user, f"{options} -c64 -t 8:00:00", seconds=38))
    lab.sleep(42)


def topped_up(lab: Lab) -> None:
    spend(lab, "ana")
    job = lab.submit("ana", "-c2 -t 10")
    lab.label(job, "limit", SPENT, "pilot")
    lab.sleep(30)
    with lab.freeing(job):
        lab.admin("sacctmgr -i modify account pilot set GrpTRESMins=cpu=5000")


def left_waiting(lab: Lab) -> None:
    spend(lab, "bo")
    lab.label(lab.submit("bo", "-c1 -t 5"), "limit", SPENT, "summer")


def qos_spent(lab: Lab) -> None:
    spend(lab, "di", "-q trial")
    lab.label(lab.submit("ed", "-q trial -c1 -t 5"), "limit", "QOSGrpCPUMinutesLimit", "trial")
    lab.occupy("di", "-c8 -t 60")


def only_lacks_a_node(lab: Lab) -> None:
    holder = lab.occupy("cy", "-p viz -c16 -t 8:00:00")
    job = lab.submit("cy", "-p viz -c8 -t 8:00:00")
    lab.label(job, "resources", "cpu")
    lab.sleep(30)
    with lab.freeing(job):
        lab.finish(holder)


def play(lab: Lab) -> None:
    lab.together(topped_up, left_waiting, qos_spent, only_lacks_a_node)
