"""A short job could be backfilled onto an idle node, but backfill never reaches it. First its
owner's three wide jobs use up bf_max_job_user=3 (the same job from another user starts at once);
then, twice, twelve wide jobs from four users use up bf_max_job_test=10. Cancelling wide jobs lets
it start; the last one is still waiting at the dump."""

from slurmlab import Cluster, Lab, Nodes

CLUSTER = Cluster(
    name="hazel",
    nodes=[Nodes("q", 3, cpus=32, mem_gb=128)],
    partitions={"main": "q MaxTime=2-0"},
    users=dict.fromkeys(["ana", "bo", "cy", "di", "ed", "flo"], "materials"),
    conf={
        "SchedulerParameters": "bf_interval=3,sched_interval=3,batch_sched_delay=1,bf_max_job_test=10,bf_max_job_user=3"
    },
)

SHORT = "-c4 -t 10"


def queue_wide_jobs(lab: Lab, *users: str) -> list[str]:
    jobs = [lab.submit(user, "-N3 --ntasks-per-node=32 -t 60") for user in users for _ in range(3)]
    for job in jobs:
        lab.label(job, "resources", "cpu")
    return jobs


def unreached(lab: Lab, user: str) -> str:
    job = lab.submit(user, SHORT)
    lab.label(job, "scheduler", "depth", reason="Priority")
    lab.sleep(25)
    return job


def cancel_to_reach(lab: Lab, job: str, wide: list[str]) -> None:
    lab.unlabel(*wide)
    with lab.freeing(job):
        lab.admin(f"scancel {' '.join(wide)}")
    lab.finish(job)


def play(lab: Lab) -> None:
    lab.occupy("flo", "-c32 -t 4:00:00")
    wide = queue_wide_jobs(lab, "ana")
    job = unreached(lab, "ana")
    lab.finish(lab.occupy("ed", SHORT))
    cancel_to_reach(lab, job, wide)

    wide = queue_wide_jobs(lab, "ana", "bo", "cy", "di")
    cancel_to_reach(lab, unreached(lab, "ed"), wide[-6:])

    wide = queue_wide_jobs(lab, "cy", "di")
    job = unreached(lab, "ed")
    lab.snapshot()
    cancel_to_reach(lab, job, wide)
