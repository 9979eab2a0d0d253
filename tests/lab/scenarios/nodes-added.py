"""A full cluster grows twice: slurm.conf is edited and every daemon restarted. First two CPU nodes arrive, which starts
waiting jobs and makes a five-node job possible; then a second GPU node. etc/ holds only the final configuration, in
which the earlier waits look like waits beside idle nodes. One job waits on an account limit throughout."""

from slurmlab import Cluster, Lab, Nodes

CLUSTER = Cluster(
    name="rowan",
    nodes=[Nodes("c", 3, cpus=32, mem_gb=128), Nodes("g", 1, cpus=32, mem_gb=256, gpus=4, gpu_type="a100")],
    partitions={"cpu": "c MaxTime=2-0", "gpu": "g MaxTime=2-0"},
    accounts={"students": "GrpJobs=1"},
    users={"ana": "physics", "bo": "physics", "cy": "vision", "di": "students"},
)


def play(lab: Lab) -> None:
    holders = [lab.occupy("ana", "-c32 -t 8:00:00") for _ in range(3)]
    lab.occupy("cy", "-p gpu -c8 --gres=gpu:3 -t 8:00:00")
    lab.occupy("di", "-p gpu -c2 --gres=gpu:1 -t 8:00:00")
    first, second = (lab.submit("bo", "-c32 -t 60") for _ in range(2))
    wide = lab.submit("ana", "-N5 --ntasks-per-node=32 -t 60")
    gpu = lab.submit("cy", "-p gpu -c8 --gres=gpu:2 -t 60")
    capped = lab.submit("di", "-p gpu -c2 --gres=gpu:1 -t 60")

    def still_capped(fits: bool) -> None:
        lab.label(capped, "limit", "AssocGrpJobsLimit", "students", fits=fits)

    for job in (first, second):
        lab.label(job, "resources", "cpu")
    lab.label(wide, "impossible_request", "nodes", reason="PartitionNodeLimit|PartitionConfig", fits=False)
    lab.label(gpu, "resources", "gres")
    still_capped(fits=False)
    lab.sleep(32)

    lab.unlabel(wide, gpu, capped)
    with lab.freeing(first, second, within=40):
        lab.reconfigure(CLUSTER.grown(c=2))
    lab.label(wide, "resources", "cpu")
    lab.label(gpu, "resources", "gres")
    still_capped(fits=False)
    lab.sleep(30)

    lab.unlabel(wide, capped)
    with lab.freeing(gpu, within=40):
        lab.reconfigure(CLUSTER.grown(c=2, g=1))
    lab.label(wide, "resources", "cpu")
    still_capped(fits=True)
    lab.sleep(26)
    with lab.freeing(wide):
        lab.finish(*holders, first, second)
