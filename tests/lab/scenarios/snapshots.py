"""Three waits that the database cannot explain, with `swhy snapshot` run every three seconds into
snapshots/: a job needs the free cores of a node that is draining, a job is cancelled while its
partition is down, and a job is held in the middle of its wait. A fourth job is held throughout."""

from slurmlab import Cluster, Lab, Nodes

CLUSTER = Cluster(
    name="larch",
    nodes=[Nodes(prefix, 1, cpus=16, mem_gb=64) for prefix in "abc"],
    partitions={"aging": "a", "annex": "b", "busy": "c"},
    users=dict.fromkeys(["ana", "bo", "cy"], "campus"),
)


def draining_node(lab: Lab) -> None:
    lab.occupy("ana", "-p aging -c4 -t 60")
    lab.admin("scontrol update NodeName=a01 State=DRAIN Reason='disk errors'")
    job = lab.submit("bo", "-p aging -n2 -c2 -t 60")
    lab.label(job, "resources", "nodes_down", reason="Resources|Priority|Nodes required|ReqNode")
    lab.sleep(30)
    with lab.freeing(job):
        lab.admin("scontrol update NodeName=a01 State=RESUME")


def partition_down(lab: Lab) -> None:
    lab.admin("scontrol update PartitionName=annex State=DOWN")
    lab.sleep(4)
    job = lab.submit("cy", "-p annex -c4 -t 60")
    lab.label(job, "scheduler", "partition_down", reason="PartitionDown")
    lab.sleep(30)
    lab.unlabel(job)
    lab.admin(f"scancel {job}")
    lab.admin("scontrol update PartitionName=annex State=UP")


def held_in_mid_wait(lab: Lab) -> None:
    holder = lab.occupy("ana", "-p busy -c16 -t 60")
    job = lab.submit("bo", "-p busy -c8 -t 60")
    lab.label(job, "resources", "cpu", reason="Resources|Priority")
    lab.sleep(20)
    lab.unlabel(job)
    lab.admin(f"scontrol hold {job}")
    lab.sleep(2)
    lab.label(job, "not_eligible", "held", reason="JobHeldAdmin", fits=False)
    lab.sleep(20)
    lab.unlabel(job)
    lab.admin(f"scontrol release {job}")
    lab.finish(holder)
    lab.running(job)


def held_throughout(lab: Lab) -> None:
    job = lab.submit("cy", "-p annex -c1 -t 60 --hold")
    lab.label(job, "not_eligible", "held", reason="JobHeldUser")


def play(lab: Lab) -> None:
    with lab.repeating(3, lab.swhy, "snapshot", "--out", "snapshots"):
        lab.together(draining_node, partition_down, held_in_mid_wait, held_throughout)
        lab.sleep(4)
        lab.snapshot()
