"""Idle nodes are switched off after 20 s and take 30 s to boot; cloud nodes begin switched off. Jobs wait for one
node, for the sleeping half of their nodes, and for cloud nodes to power up. Beside powered-down nodes, others wait
for an account limit, for a drained node, and for CPUs in a partition that never sleeps."""

from slurmlab import Cluster, Lab, Nodes

CLUSTER = Cluster(
    name="quince",
    nodes=[
        Nodes("on", 1, cpus=16, mem_gb=64),
        Nodes("eco", 2, cpus=32, mem_gb=128),
        Nodes("mpi", 2, cpus=32, mem_gb=128),
        Nodes("lab", 2, cpus=16, mem_gb=64),
        Nodes("old", 2, cpus=16, mem_gb=64),
        Nodes("sky", 3, cpus=8, mem_gb=32, cloud=True),
    ],
    partitions={"login": "on", "eco": "eco", "mpi": "mpi", "lab": "lab", "old": "old", "cloud": "sky"},
    accounts={"thrifty": "GrpTRES=cpu=16"},
    users={"ana": "solar", "bo": "solar", "cy": "thrifty", "di": "wind", "ed": "wind"},
    boot_seconds=30,
    conf={
        "SuspendTime": "20",
        "SuspendTimeout": "5",
        "ResumeTimeout": "120",
        "SuspendExcNodes": "on01",
        "PrivateData": "cloud",  # despite its name, this shows cloud nodes while they are off
    },
)


def boots(lab: Lab, job: str) -> None:
    lab.pending(job, "Configuring")
    lab.label(job, "scheduler", "powering_up", reason="Configuring")
    lab.running(job, within=90)  # the controller looks for booted jobs only twice a minute
    lab.unlabel(job)


def one_node_wakes(lab: Lab) -> None:
    lab.powered_down("eco01", "eco02")
    boots(lab, lab.submit("ana", "-p eco -c8 -t 60"))
    lab.occupy("bo", "-p eco -c8 -t 60")  # the node is awake now


def half_asleep(lab: Lab) -> None:
    holder = lab.occupy("di", "-p mpi -w mpi01 -c32 -t 60")
    lab.powered_down("mpi02")
    job = lab.submit("ed", "-p mpi -N2 --ntasks-per-node=32 -t 60")
    lab.label(job, "resources", "cpu")
    lab.sleep(25)
    lab.unlabel(job)
    lab.finish(holder)
    boots(lab, job)


def cloud_burst(lab: Lab) -> None:
    lab.sleep(10)
    boots(lab, lab.submit("bo", "-p cloud -N2 --ntasks-per-node=8 -t 60"))
    lab.label(lab.submit("ana", "-p cloud -N2 --ntasks-per-node=8 -t 60"), "resources", "cpu")


def limit_beside_a_sleeping_node(lab: Lab) -> None:
    lab.occupy("cy", "-p lab -w lab01 -c16 -t 60")
    lab.powered_down("lab02")
    job = lab.submit("cy", "-p lab -c8 -t 60")
    lab.label(job, "limit", "AssocGrpCpuLimit", "thrifty")
    lab.sleep(25)
    lab.unlabel(job)
    lab.admin("sacctmgr -i modify account thrifty set GrpTRES=cpu=32")
    boots(lab, job)


def drained_is_not_asleep(lab: Lab) -> None:
    lab.admin("scontrol update NodeName=old02 State=DRAIN Reason='fan failure'")
    lab.powered_down("old01")
    job = lab.submit("di", "-p old -N2 -t 60")
    lab.label(job, "resources", "nodes_down", reason="Resources|Nodes required|ReqNode")


def never_sleeps(lab: Lab) -> None:
    holder = lab.occupy("ed", "-c16 -t 60")
    job = lab.submit("ana", "-c4 -t 60")
    lab.label(job, "resources", "cpu")
    lab.sleep(50)
    with lab.freeing(job):
        lab.finish(holder)


def play(lab: Lab) -> None:
    lab.together(
        one_node_wakes, half_asleep, cloud_burst, limit_beside_a_sleeping_node, drained_is_not_asleep, never_sleeps
    )
