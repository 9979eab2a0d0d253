"""A random workload of about 190 jobs over eight minutes on 24 hyperthreaded nodes under four leaf switches. Most of
the machine goes to whole-node and multi-node jobs, some of which ask for one switch; 85% of requests are made in
#SBATCH lines, which are not stored. Larger jobs have higher priority. There is no truth.csv."""

from slurmlab import Cluster, Lab, Nodes
from slurmlab.workload import Kind, play_workload

CLUSTER = Cluster(
    name="yew",
    nodes=[Nodes("n", 20, cpus=48, mem_gb=192, threads=2), Nodes("m", 4, cpus=48, mem_gb=768, threads=2)],
    partitions={"mpi": "n,m MaxTime=60", "shared": "m MaxTime=60", "debug": "n,m MaxTime=30 MaxNodes=2 QOS=debug"},
    qos={"debug": "MaxJobsPerUser=1", "capability": "Priority=10 MaxJobsPerAccount=1"},
    accounts={"climate": "Fairshare=50", "plasma": "Fairshare=30 GrpTRES=node=10", "materials": "Fairshare=20"},
    users={
        **dict.fromkeys(["ana", "bo", "cy"], "climate"),
        **dict.fromkeys(["di", "ed"], "plasma"),
        **dict.fromkeys(["flo", "gus", "hal"], "materials"),
    },
    topology=[
        *(f"SwitchName=leaf{i + 1} Nodes=n[{6 * i + 1:02d}-{6 * i + 6:02d}]" for i in range(3)),
        "SwitchName=leaf4 Nodes=n[19-20],m[01-04]",
        "SwitchName=spine Switches=leaf[1-4]",
    ],
    conf={
        "DefMemPerCPU": "3072",
        "SchedulerParameters": "bf_interval=15,bf_resolution=20,bf_continue,sched_interval=30",
        "PriorityWeightAge": "3000",
        "PriorityWeightFairshare": "2000",
        "PriorityWeightJobSize": "6000",
        "PriorityWeightQOS": "2000",
        "PriorityMaxAge": "15",
        "PriorityCalcPeriod": "1",
        "PriorityDecayHalfLife": "20",
    },
)

KINDS = [
    Kind("ana bo cy di ed flo", [f"-N{n} --exclusive" for n in (1, 1, 2, 2, 3, 4)], 17, 40),
    Kind("ana bo di ed gus", [f"-N{n} --ntasks-per-node=24 -c2" for n in (1, 2, 2, 4)], 14, 40),
    Kind("cy ed flo", ["-n96", "-n72 -c2", "-n60", "-n12 -c8"], 9, 40),
    Kind("ana di", [f"-N{n} --exclusive --switches=1@1:00" for n in (3, 4, 6)], 4, 40),
    Kind("ana bo gus", [f"-q capability -N{n} --ntasks-per-node=48" for n in (8, 12)], 2, 35),
    Kind("flo gus hal cy", [f"-p shared {shape}" for shape in ("-c1", "-c3", "-c8", "-n5", "-c6 --mem=300G")], 40, 35),
    Kind("bo ed hal", ["-p debug -N1 --exclusive", "-p debug -N2 --ntasks-per-node=4", "-p debug -c7"], 14, 15),
]


def play(lab: Lab) -> None:
    play_workload(lab, KINDS, jobs=190, span=480, in_scripts=0.85)
