"""sched/builtin has no backfill: the first job that does not fit keeps every node of its partition from the jobs
behind it, however short they are, and from an overlapping partition too. A job that waits on a limit keeps none, and a
partition on other nodes is not affected."""

from slurmlab import Cluster, Lab, Nodes
from slurmlab.stories import WAIT, limited

CLUSTER = Cluster(
    name="willow",
    nodes=[Nodes("n", 3, cpus=16, mem_gb=64), Nodes("v", 1, cpus=16, mem_gb=64)],
    partitions={"batch": "n MaxTime=1-0", "short": "n MaxTime=30", "viz": "v"},
    accounts={"students": "GrpJobs=1"},
    users={"ana": "fluids", "bo": "fluids", "cy": "stats", "di": "students"},
    conf={"SchedulerType": "sched/builtin", "SchedulerParameters": "sched_interval=3,batch_sched_delay=1"},
)


def strictly_in_order(lab: Lab) -> None:
    holder = lab.occupy("ana", "-c16 -t 8:00:00")
    wide = lab.submit("bo", "-N3 --ntasks-per-node=16 -t 60")
    lab.label(wide, "resources", "cpu")
    small = [lab.submit("cy", options) for options in ("-c1 -t 5", "-p short -c2 -t 5")]
    for job in small:
        lab.label(job, "priority_reservation", blocker=wide, reason="Priority|Resources|Nodes required")
    lab.sleep(WAIT + 10)
    lab.unlabel(*small)
    with lab.freeing(wide):
        lab.finish(holder)
    for job in small:
        lab.label(job, "resources", "cpu", reason="Priority|Resources|Nodes required")
    lab.sleep(WAIT)
    with lab.freeing(*small):
        lab.finish(wide)


def a_limit_blocks_nobody(lab: Lab) -> None:
    holder = lab.occupy("di", "-p viz -c2 -t 60")
    job = lab.submit("di", "-p viz -c8 -t 60")
    lab.occupy("cy", "-p viz -c2 -t 60")
    limited(lab, job, "AssocGrpJobsLimit", "students", holder)


def play(lab: Lab) -> None:
    lab.together(strictly_in_order, a_limit_blocks_nobody)
