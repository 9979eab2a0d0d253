"""A random workload of about 300 jobs over eight minutes on 14 nodes. The genomics account asks for far more
than its GrpTRES=cpu=160, so its jobs queue beside idle nodes. Nothing is changed in mid-run. `capped-raised`
is the same workload with --with-limit 'account=genomics GrpTRES=cpu=320'. There is no truth.csv."""

from slurmlab import Cluster, Lab, Nodes
from slurmlab.workload import Kind, play_workload

CLUSTER = Cluster(
    name="larch",
    nodes=[Nodes("std", 12, cpus=32, mem_gb=128), Nodes("big", 2, cpus=64, mem_gb=512)],
    partitions={"cpu": "std,big MaxTime=60"},
    accounts={"genomics": "Fairshare=40 GrpTRES=cpu=160", "fluids": "Fairshare=40", "teaching": "Fairshare=20"},
    users={
        **dict.fromkeys(["ana", "bo", "cy"], "genomics"),
        **dict.fromkeys(["di", "ed"], "fluids"),
        **dict.fromkeys(["flo", "gus", "hal"], "teaching"),
    },
    conf={
        "DefMemPerCPU": "2048",
        "SchedulerParameters": "bf_interval=10,bf_resolution=10,bf_continue,sched_interval=20",
        "PriorityWeightAge": "2000",
        "PriorityWeightFairshare": "3000",
        "PriorityWeightJobSize": "2000",
        "PriorityMaxAge": "10",
        "PriorityCalcPeriod": "1",
        "PriorityDecayHalfLife": "10",
    },
)

KINDS = [
    Kind("ana bo cy", ["-c8", "-c16", "-c16 --mem=60G", "-c32", "-c12 --mem-per-cpu=6G"], 44, 45),
    Kind("di ed", ["-N2 --ntasks-per-node=32", "-N3 --ntasks-per-node=32", "-n48", "-c32", "-c16"], 17, 45),
    Kind("flo gus hal", ["-c1", "-c2", "-c4 --mem=16G", "-c8", "-c4 --mem=200G"], 39, 40),
]


def play(lab: Lab) -> None:
    play_workload(lab, KINDS, jobs=300, span=480)
