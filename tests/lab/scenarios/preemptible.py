"""Four groups own nodes, and a scavenger partition with a lower PriorityTier spans them all (preempt/partition_prio,
requeue, GraceTime=30). Owners' jobs wait out the grace time of the scavengers that they preempt; the victims sit
out the requeue delay and then lack room. Preemption is no help against the owner's own jobs, against an account
limit, or where a partition with PreemptMode=OFF holds the memory."""

from slurmlab import Cluster, Lab, Nodes

CLUSTER = Cluster(
    name="maple",
    nodes=[
        Nodes("chem", 2, cpus=32, mem_gb=128),
        Nodes("astro", 1, cpus=32, mem_gb=256, gpus=4, gpu_type="a100"),
        Nodes("bio", 1, cpus=32, mem_gb=128),
        Nodes("geo", 1, cpus=32, mem_gb=128),
    ],
    partitions={
        "scavenge": "chem,astro,bio,geo PriorityTier=1 GraceTime=30 MaxTime=1-0",
        "service": "geo PriorityTier=1 PreemptMode=OFF",
        **{
            name: f"{name} PriorityTier=10 PreemptMode=OFF AllowAccounts={name}"
            for name in ("chem", "astro", "bio", "geo")
        },
    },
    accounts={"bio": "GrpTRES=cpu=16"},
    users={"ana": "chem", "bo": "astro", "cy": "bio", "di": "geo", "ed": "guests", "flo": "guests"},
    conf={
        "PreemptType": "preempt/partition_prio",
        "PreemptMode": "REQUEUE",
        "AuthInfo": "cred_expire=30",  # also how long a requeued job is kept back
    },
)


def preempts(lab: Lab, job: str) -> None:
    lab.label(job, "scheduler", "preempting", reason="Resources")
    lab.sleep(27)
    with lab.freeing(job, within=50):
        pass


def owner_takes_nodes_back(lab: Lab) -> None:
    victim = lab.occupy("ed", "-w chem01 -c32 -t 8:00:00")
    own = lab.occupy("ana", "-p chem -c32 -t 8:00:00")
    wide = lab.submit("ana", "-p chem -N2 --ntasks-per-node=32 -t 60")
    lab.label(wide, "resources", "cpu")
    lab.sleep(26)
    lab.unlabel(wide)
    lab.finish(own)
    preempts(lab, wide)
    lab.label(victim, "not_eligible", "begin_time", reason="BeginTime", fits=False)
    lab.sleep(22)
    lab.unlabel(victim)
    lab.pending(victim, "Resources", within=45)
    lab.label(victim, "resources", "cpu")
    lab.sleep(24)
    with lab.freeing(victim):
        lab.finish(wide)


def gpus_taken_back(lab: Lab) -> None:
    lab.occupy("flo", "-c8 --gres=gpu:3 -t 8:00:00")
    lab.occupy("bo", "-p astro -c4 --gres=gpu:1 -t 60")  # fits beside the scavenger
    preempts(lab, lab.submit("bo", "-p astro -c8 --gres=gpu:2 -t 60"))
    lab.label(lab.submit("bo", "-p astro -c8 --gres=gpu:2 -t 60"), "resources", "gres")


def limit_comes_first(lab: Lab) -> None:
    lab.occupy("ed", "-w bio01 -c20 -t 8:00:00 --no-requeue")
    own = lab.occupy("cy", "-p bio -c12 -t 60")
    job = lab.submit("cy", "-p bio -c16 -t 60")
    lab.label(job, "limit", "AssocGrpCpuLimit", "bio")
    lab.sleep(26)
    lab.unlabel(job)
    lab.finish(own)
    preempts(lab, job)


def memory_is_not_preemptible(lab: Lab) -> None:
    service = lab.occupy("flo", "-p service -c2 --mem=100G -t 8:00:00")
    lab.occupy("flo", "-w geo01 -c24 --mem=24G -t 8:00:00 --no-requeue")
    job = lab.submit("di", "-p geo -c16 --mem=64G -t 60")
    lab.label(job, "resources", "mem")
    lab.sleep(30)
    lab.unlabel(job)
    lab.finish(service)
    preempts(lab, job)


def play(lab: Lab) -> None:
    lab.together(owner_takes_nodes_back, gpus_taken_back, limit_comes_first, memory_is_not_preemptible)
