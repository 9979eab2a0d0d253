"""In separate partitions: long jobs wait ahead of a maintenance reservation (one is deleted before
it begins, one is still ahead at the dump), a job waits outside another user's reservation, a job
needs a drained and a down node, and a partition is down. Then the controller is stopped for 20 s,
during which one job's begin time passes and a running job exits."""

from slurmlab import Cluster, Lab, Nodes

CLUSTER = Cluster(
    name="ginkgo",
    nodes=[Nodes(prefix, 3 if prefix == "d" else 2, cpus=16, mem_gb=64) for prefix in "abcde"],
    partitions={"north": "a", "south": "b", "course": "c", "aging": "d", "annex": "e"},
    users=dict.fromkeys(["ana", "bo", "cy", "di", "ed", "tutor"], "campus"),
)

MAINTENANCE = "StartTime=now+2hours Duration=4:00:00 Users=root Flags=MAINT"
RESERVED = "ReqNodeNotAvail"


def maintenance_called_off(lab: Lab) -> None:
    lab.admin(f"scontrol create reservation Reservation=firmware Nodes=a[01-02] {MAINTENANCE}")
    job = lab.submit("ana", "-p north -c8 -t 1-0")
    lab.label(job, "reservation", "maintenance", "firmware", reason=RESERVED)
    lab.finish(lab.occupy("ana", "-p north -c8 -t 30"))
    lab.sleep(25)
    with lab.freeing(job):
        lab.admin("scontrol delete Reservation=firmware")


def maintenance_ahead(lab: Lab) -> None:
    lab.admin(f"scontrol create reservation Reservation=cooling Nodes=b[01-02] {MAINTENANCE}")
    shortened, left = [lab.submit("bo", "-p south -c8 -t 12:00:00") for _ in range(2)]
    for job in (shortened, left):
        lab.label(job, "reservation", "maintenance", "cooling", reason=RESERVED)
    lab.sleep(25)
    with lab.freeing(shortened):
        lab.update(shortened, "TimeLimit=60", "-t 60")


def reserved_for_a_class(lab: Lab) -> None:
    lab.admin(
        "scontrol create reservation Reservation=workshop Nodes=c[01-02] StartTime=now Duration=3:00:00 Users=tutor"
    )
    lab.sleep(2)
    inside = lab.occupy("tutor", "-p course --reservation=workshop -c4 -t 30")
    job = lab.submit("cy", "-p course -c4 -t 30")
    lab.label(job, "reservation", "advance", "workshop", reason=f"{RESERVED}|Resources")
    lab.sleep(25)
    lab.finish(inside)
    with lab.freeing(job):
        lab.admin("scontrol delete Reservation=workshop")


def nodes_out(lab: Lab) -> None:
    lab.admin("scontrol update NodeName=d02 State=DRAIN Reason='disk errors'")
    lab.admin("scontrol update NodeName=d03 State=DOWN Reason='power supply'")
    two = lab.submit("di", "-p aging -N2 --ntasks-per-node=4 -t 60")
    three = lab.submit("di", "-p aging -N3 --ntasks-per-node=4 -t 60")
    for job in (two, three):
        lab.label(job, "resources", "nodes_down", reason="Resources|Priority|Nodes required|ReqNode")
    lab.sleep(25)
    with lab.freeing(two):
        lab.admin("scontrol update NodeName=d02 State=RESUME")


def partition_down(lab: Lab) -> None:
    lab.admin("scontrol update PartitionName=annex State=DOWN")
    job = lab.submit("ed", "-p annex -c4 -t 60")
    lab.label(job, "scheduler", "partition_down", reason="PartitionDown")
    lab.sleep(25)
    with lab.freeing(job):
        lab.admin("scontrol update PartitionName=annex State=UP")
    lab.finish(job)


def controller_down(lab: Lab) -> None:
    lab.running(lab.submit("ed", "-p annex -c4 -t 60", seconds=20))
    job = lab.submit("ed", "-p annex -c4 -t 60 --begin=now+14")
    lab.label(job, "not_eligible", "begin_time", reason="BeginTime")
    lab.sleep(11)
    lab.unlabel(job)
    with lab.controller_stopped():
        lab.sleep(3)
        lab.label(job, "scheduler", "controller_down", reason="BeginTime")
        lab.sleep(17)
        lab.unlabel(job)
    lab.running(job)


def play(lab: Lab) -> None:
    lab.together(maintenance_called_off, maintenance_ahead, reserved_for_a_class, nodes_out, partition_down)
    controller_down(lab)
    lab.sleep(15)
