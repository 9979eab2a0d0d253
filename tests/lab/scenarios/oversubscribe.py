"""Ways of sharing a node, in separate partitions, under CR_CPU_Memory: OverSubscribe=FORCE:2 (two jobs to a core, but
memory is not shared), an EXCLUSIVE partition, --exclusive=user from both sides, hyperthreads, MaxMemPerCPU raising a
job's CPUs, and MaxCPUsPerNode keeping half of a GPU node for GPU jobs."""

from slurmlab import Cluster, Lab, Nodes
from slurmlab.stories import lacks, limited

CLUSTER = Cluster(
    name="spruce",
    nodes=[
        *(Nodes(name, 1, cpus=8, mem_gb=32) for name in ("ova", "ovb", "ovc", "mine", "ours")),
        Nodes("whole", 2, cpus=16, mem_gb=64),
        Nodes("smt", 1, cpus=8, mem_gb=32, threads=2),
        Nodes("ratio", 1, cpus=16, mem_gb=128),
        Nodes("gpu", 1, cpus=16, mem_gb=128, gpus=2, gpu_type="t4"),
    ],
    partitions={
        **{name: f"{name} OverSubscribe=FORCE:2" for name in ("ova", "ovb", "ovc")},
        **{name: name for name in ("mine", "ours", "smt", "gpu")},
        "whole": "whole OverSubscribe=EXCLUSIVE",
        "ratio": "ratio MaxMemPerCPU=4096",
        "spill": "gpu MaxCPUsPerNode=8",
    },
    accounts={"students": "GrpJobs=1"},
    users={"ana": "stats", "bo": "stats", "cy": "law", "di": "students"},
    conf={"SelectTypeParameters": "CR_CPU_Memory"},
)


def two_to_a_core(lab: Lab) -> None:
    holders = [lab.occupy(user, "-p ova -c8 -t 60") for user in ("ana", "bo")]
    lacks(lab, lab.submit("cy", "-p ova -c4 -t 60"), "cpu", holders[0])


def memory_is_not_shared(lab: Lab) -> None:
    holder = lab.occupy("ana", "-p ovb -c8 --mem=24G -t 60")
    lab.finish(lab.occupy("bo", "-p ovb -c8 --mem=4G -t 60"))
    lacks(lab, lab.submit("cy", "-p ovb -c4 --mem=16G -t 60"), "mem", holder)


def fits_on_a_full_node(lab: Lab) -> None:
    holder = lab.occupy("di", "-p ovc -c8 -t 60")
    limited(lab, lab.submit("di", "-p ovc -c8 -t 60"), "AssocGrpJobsLimit", "students", holder)


def exclusive_partition(lab: Lab) -> None:
    holders = [lab.occupy("ana", "-p whole -t 60") for _ in range(2)]
    lacks(lab, lab.submit("bo", "-p whole -t 60"), "cpu", holders[0])


def node_kept_by_its_user(lab: Lab) -> None:
    holder = lab.occupy("ana", "-p mine --exclusive=user -c2 -t 60")
    lab.finish(lab.occupy("ana", "-p mine -c2 -t 60"))
    lacks(lab, lab.submit("bo", "-p mine -c2 -t 60"), "fragmentation", holder)


def wants_no_strangers(lab: Lab) -> None:
    lab.occupy("cy", "-p ours -c2 -t 60")
    stranger = lab.occupy("bo", "-p ours -c2 -t 60")
    lacks(lab, lab.submit("cy", "-p ours --exclusive=user -c2 -t 60"), "fragmentation", stranger)


def hyperthreads(lab: Lab) -> None:
    """Even under CR_CPU, two jobs never share a core that slurm.conf describes."""
    holders = [lab.occupy("bo", "-p smt -c3 -t 60") for _ in range(2)]
    lacks(lab, lab.submit("cy", "-p smt -c1 -t 60"), "cpu", holders[0])


def memory_raises_cpus(lab: Lab) -> None:
    holder = lab.occupy("ana", "-p ratio -c10 -t 60")
    lab.finish(lab.occupy("bo", "-p ratio -c1 --mem=16G -t 60"))
    job = lab.submit("bo", "-p ratio -c1 --mem=32G -t 60")
    lacks(lab, job, "cpu", holder)
    lacks(lab, lab.submit("cy", "-p ratio -c3 --mem-per-cpu=16G -t 60"), "cpu", job)


def half_kept_for_gpu_jobs(lab: Lab) -> None:
    holder = lab.occupy("ana", "-p spill -c8 -t 60")
    lab.occupy("cy", "-p gpu -c4 --gres=gpu:1 -t 60")
    lacks(lab, lab.submit("bo", "-p spill -c2 -t 60"), "cpu", holder)


def play(lab: Lab) -> None:
    lab.together(
        two_to_a_core,
        memory_is_not_shared,
        fits_on_a_full_node,
        exclusive_partition,
        node_kept_by_its_user,
        wants_no_strangers,
        hyperthreads,
        memory_raises_cpus,
        half_kept_for_gpu_jobs,
    )
