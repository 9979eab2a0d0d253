"""Requests with a shape, in separate partitions: --gpus over several nodes, --gpus-per-task, --mem-per-gpu, two GPU
types on one node, features joined by |, & and [a|b], a range of nodes, and -n over several nodes. At first scripts are
not stored, and two jobs have their options only there; then AccountingStoreFlags=job_script is switched on."""

from dataclasses import replace

from slurmlab import Cluster, Lab, Nodes
from slurmlab.stories import lacks, limited

GPU_NODES = {"span": 2, "task": 2, "mpg": 1, "quota": 2}

CLUSTER = Cluster(
    name="tamarack",
    nodes=[
        *(Nodes(name, count, cpus=16, mem_gb=256, gpus=4, gpu_type="a100") for name, count in GPU_NODES.items()),
        Nodes("duo", 1, cpus=16, mem_gb=256, gpus=4, gpu_type="a100,t4"),
        Nodes("intel", 2, cpus=8, mem_gb=32, features="intel,ib"),
        Nodes("amd", 2, cpus=8, mem_gb=32, features="amd,ib"),
        Nodes("eth", 1, cpus=8, mem_gb=32, features="arm,eth"),
        Nodes("range", 3, cpus=8, mem_gb=32),
        Nodes("loose", 3, cpus=8, mem_gb=32),
    ],
    partitions={**{name: name for name in (*GPU_NODES, "duo", "range", "loose")}, "feat": "intel,amd,eth"},
    accounts={"speech": "GrpTRES=gres/gpu=7"},
    users={"ana": "vision", "bo": "vision", "cy": "robots", "di": "speech"},
)


def gpus_over_nodes(lab: Lab) -> None:
    holder = lab.occupy("ana", "-p span --gres=gpu:3 -t 60")
    lab.finish(lab.occupy("bo", "-p span --gpus=5 -t 60"))
    lacks(lab, lab.submit("cy", "-p span --gpus=6 -t 60"), "gres", holder)


def gpus_per_task(lab: Lab, in_script: bool) -> None:
    holders = [lab.occupy("ana", f"-p task -w task0{n} --gres=gpu:1 -t 60") for n in (1, 2)]
    options = "-p task -n3 --gpus-per-task=2 -t 60"
    job = lab.submit("cy", script=options) if in_script else lab.submit("cy", options)
    lacks(lab, job, "fragmentation", holders[0])
    lab.finish(job, holders[1])


def memory_per_gpu(lab: Lab) -> None:
    holder = lab.occupy("ana", "-p mpg --gres=gpu:1 --mem-per-gpu=100G -t 60")
    lacks(lab, lab.submit("bo", script="-p mpg --gres=gpu:2 --mem-per-gpu=100G -t 60"), "mem", holder)


def two_types_on_a_node(lab: Lab) -> None:
    holder = lab.occupy("ana", "-p duo --gres=gpu:a100:2 -t 60")
    lab.occupy("bo", "-p duo --gres=gpu:1 -t 60")
    lacks(lab, lab.submit("cy", "-p duo --gres=gpu:a100:1 -t 60"), "gres", holder)
    lab.label(lab.submit("cy", "-p duo --gpus=t4:2 -t 60"), "resources", "gres")


def over_quota(lab: Lab) -> None:
    holder = lab.occupy("di", "-p quota --gpus=2 -t 60")
    limited(lab, lab.submit("di", script="-p quota --gpus=6 -t 60"), "AssocGrpGRES", "speech", holder)


def features(lab: Lab, options: str, detail: str) -> None:
    """One intel node and one amd node are busy, and the arm node is idle."""
    holders = [lab.occupy("ana", f"-p feat -w {node} -c8 -t 60") for node in ("amd01", "intel01")]
    lab.finish(lab.occupy("bo", "-p feat -N2 --ntasks-per-node=8 -C 'intel|amd' -t 60"))
    job = lab.submit("cy", f"-p feat --ntasks-per-node=8 {options} -t 60")
    lacks(lab, job, detail, holders[0])
    lab.finish(job, holders[1])


def feature_expressions(lab: Lab) -> None:
    features(lab, "-N2 -C 'amd&ib'", "cpu")
    features(lab, "-N3 -C 'intel|amd'", "cpu")


def node_range(lab: Lab) -> None:
    holders = [lab.occupy("ana", "-p range -c8 -t 60") for _ in range(2)]
    lacks(lab, lab.submit("bo", "-p range -N2-3 --ntasks-per-node=8 -t 60"), "cpu", holders[0])


def loose_tasks(lab: Lab, script: str, detail: str) -> None:
    """Six CPUs are free on each of three nodes."""
    holders = [lab.occupy("ana", f"-p loose -w loose0{n} -c2 -t 60") for n in (1, 2, 3)]
    lab.finish(lab.occupy("bo", "-p loose -n18 -t 60"))
    job = lab.submit("cy", script=f"-p loose {script} -t 60")
    lacks(lab, job, detail, holders[0])
    lab.finish(job, *holders[1:])


def play(lab: Lab) -> None:
    lab.together(
        gpus_over_nodes,
        memory_per_gpu,
        node_range,
        lambda lab: gpus_per_task(lab, in_script=False),
        lambda lab: loose_tasks(lab, "-n20", "cpu"),
        lambda lab: features(lab, "-N2 -C '[intel|amd]'", "fragmentation"),
    )
    lab.reconfigure(replace(CLUSTER, conf={"AccountingStoreFlags": "job_script"}))
    lab.sleep(3)
    lab.together(
        two_types_on_a_node,
        over_quota,
        feature_expressions,
        lambda lab: gpus_per_task(lab, in_script=True),
        lambda lab: loose_tasks(lab, "-n4 -c4", "fragmentation"),
    )
