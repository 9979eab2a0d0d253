"""With SchedulerParameters=assoc_limit_stop, a job that waits on a limit has idle nodes set aside for it. Other
accounts' long jobs then pend on Priority beside those nodes, behind limits on CPUs, on memory and per user.
Short jobs are still backfilled, a node that the limited job does not need is still used, and a job that waits on
GrpJobs does not stop the main scheduler from starting the next one."""

from slurmlab import Cluster, Lab, Nodes

CLUSTER = Cluster(
    name="pine",
    nodes=[
        Nodes("a", 3, cpus=32, mem_gb=128),
        Nodes("b", 3, cpus=16, mem_gb=64),
        Nodes("c", 2, cpus=24, mem_gb=96),
        Nodes("d", 2, cpus=8, mem_gb=32),
    ],
    partitions={"batch": "a MaxTime=2-0", "serial": "b MaxTime=2-0", "long": "c MaxTime=7-0", "class": "d"},
    qos={"single": "MaxTRESPerUser=cpu=24"},
    accounts={"genomics": "GrpTRES=cpu=80", "imaging": "GrpTRES=mem=100G", "students": "GrpJobs=1"},
    users={"ana": "genomics", "bo": "imaging", "flo": "students", **dict.fromkeys(["cy", "di", "ed"], "optics")},
    conf={"SchedulerParameters": "bf_interval=3,sched_interval=3,batch_sched_delay=1,assoc_limit_stop"},
)


def behind(lab: Lab, limited: str, user: str, options: str) -> str:
    job = lab.submit(user, options)
    lab.label(job, "priority_reservation", blocker=limited, reason="Priority")
    return job


def until_the_limit_lifts(lab: Lab) -> None:
    holder = lab.occupy("ana", "-c32 -t 8:00:00")
    limited = lab.submit("ana", "-N2 --ntasks-per-node=32 -t 8:00:00")
    job = behind(lab, limited, "cy", "-c8 -t 4:00:00")
    lab.finish(lab.occupy("di", "-c8 -t 2"))
    lab.label(limited, "limit", "AssocGrpCpuLimit", "genomics")
    lab.sleep(35)
    with lab.freeing(limited, job):
        lab.finish(holder)


def until_it_is_cancelled(lab: Lab) -> None:
    lab.occupy("bo", "-p serial --mem=60G -c16 -t 8:00:00")
    limited = lab.submit("bo", "-p serial --mem=60G -c16 -t 8:00:00")
    lab.label(limited, "limit", "AssocGrpMemLimit", "imaging")
    lab.occupy("di", "-p serial -c16 -t 8:00:00")
    job = behind(lab, limited, "cy", "-p serial -c4 -t 4:00:00")
    lab.sleep(35)
    lab.unlabel(limited)
    with lab.freeing(job):
        lab.admin(f"scancel {limited}")


def job_count_stops_nobody(lab: Lab) -> None:
    lab.occupy("flo", "-p class -c8 -t 8:00:00")
    lab.label(lab.submit("flo", "-p class -c4 -t 8:00:00"), "limit", "AssocGrpJobsLimit", "students")
    lab.sleep(10)
    lab.finish(lab.occupy("cy", "-p class -c2 -t 4:00:00"))


def play(lab: Lab) -> None:
    lab.together(until_the_limit_lifts, until_it_is_cancelled)
    job_count_stops_nobody(lab)
    lab.occupy("ed", "-p long -q single -c24 -t 3-0")
    limited = lab.submit("ed", "-p long -q single -c24 -t 3-0")
    lab.label(limited, "limit", "QOSMaxCpuPerUserLimit", "single")
    job = behind(lab, limited, "di", "-p long -c2 -t 1-0")
    lab.sleep(22)
    lab.snapshot()
    with lab.freeing(job):
        lab.admin(f"scontrol hold {limited}")
