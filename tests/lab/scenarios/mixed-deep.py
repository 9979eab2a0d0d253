"""A random workload of about 2,400 jobs over seven minutes on 80 nodes, far more than they can run, so that the queue
grows past the 500 jobs that a backfill pass looks at. Few limits hold jobs back, and backfill's plan is deep. There
is no truth.csv."""

from slurmlab import Cluster, Lab, Nodes
from slurmlab.workload import Kind, play_workload

CLUSTER = Cluster(
    name="larch",
    nodes=[
        Nodes("std", 64, cpus=32, mem_gb=128),
        Nodes("fat", 6, cpus=48, mem_gb=1024),
        Nodes("gpu", 10, cpus=32, mem_gb=256, gpus=4, gpu_type="a100"),
    ],
    partitions={"cpu": "std,fat MaxTime=60", "himem": "fat MaxTime=60", "gpu": "gpu MaxTime=60"},
    accounts={
        "fluids": "Fairshare=40",
        "solids": "Fairshare=20 GrpTRES=cpu=640",
        "biology": "Fairshare=30",
        "learning": "Fairshare=20",
    },
    users={
        **dict.fromkeys(["ana", "bo"], "fluids"),
        **dict.fromkeys(["cy", "di"], "solids"),
        **dict.fromkeys(["ed", "flo", "gus"], "biology"),
        **dict.fromkeys(["hal", "ida"], "learning"),
    },
    conf={
        "DefMemPerCPU": "2048",
        "SchedulerParameters": "bf_interval=10,bf_resolution=10,bf_continue,sched_interval=20",
        "PriorityWeightAge": "4000",
        "PriorityWeightFairshare": "2000",
        "PriorityWeightJobSize": "3000",
        "PriorityMaxAge": "10",
        "PriorityCalcPeriod": "1",
        "PriorityDecayHalfLife": "10",
    },
)

KINDS = [
    Kind("ana bo cy", [f"-N{n} --ntasks-per-node=32" for n in (1, 2, 2, 3, 4, 8, 16)], 10, 50),
    Kind("ana bo cy di", ["-n48", "-n96", "-N1 --exclusive", "-n8 -c4"], 6, 45),
    Kind("cy di ed flo", ["-c8", "-c12", "-c16", "-c24", "-c16 --mem=100G", "-c4 --mem-per-cpu=12G"], 35, 50),
    Kind("ed flo gus", ["-c1", "-c2", "-c4 --mem=16G", "-c6"], 15, 45),
    Kind("flo gus", ["-c4", "-c8 --mem=24G"], 1, 30, array=30),
    Kind("ed flo gus cy", [f"-p himem -c8 --mem={gb}G" for gb in (200, 350, 500, 900)], 5, 45),
    Kind("hal ida ana", [f"-p gpu -c6 --mem=40G --gres=gpu:{gpus}" for gpus in (1, 1, 2, 4)], 18, 45),
]


def play(lab: Lab) -> None:
    play_workload(lab, KINDS, jobs=2400, span=420)
