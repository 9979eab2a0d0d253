"""Who holds idle nodes, with the default 30 s backfill interval and bf_window=120. A wide job in a higher PriorityTier
holds them against an older job of higher priority. A wide job holds none if its QOS has NoReserve or if it would start
beyond the window, so small jobs only wait for the next cycle; so does a long job with --time-min, while its twin
without it is held. A partition spans two switch trees that are not joined, and a job fits only across both."""

from slurmlab import Cluster, Lab, Nodes

PAIRS = ("own", "nores", "far", "gap")

CLUSTER = Cluster(
    name="viburnum",
    nodes=[
        *(Nodes(name, 2, cpus=16, mem_gb=64) for name in PAIRS),
        *(Nodes(name, 3, cpus=16, mem_gb=64) for name in ("east", "west")),
    ],
    partitions={"public": "own", "owners": "own PriorityTier=5", **{p: p for p in PAIRS[1:]}, "mpi": "east,west"},
    qos={"high": "Priority=10", "filler": "Flags=NoReserve"},
    users={"ana": "geology", "bo": "geology", "cy": "economics", "di": "economics"},
    topology=[
        "SwitchName=e1 Nodes=east[01-03]",
        "SwitchName=e2 Nodes=own[01-02],nores[01-02]",
        "SwitchName=eastcore Switches=e[1-2]",
        "SwitchName=w1 Nodes=west[01-03]",
        "SwitchName=w2 Nodes=far[01-02],gap[01-02]",
        "SwitchName=westcore Switches=w[1-2]",
    ],
    conf={"SchedulerParameters": "sched_interval=3,batch_sched_delay=1,bf_window=120"},
)

WIDE = "-N2 --ntasks-per-node=16 -t 60"


def play(lab: Lab) -> None:
    holders = {"owners": 60, "nores": 60, "far": 600, "gap": 60}
    lab.running(*(lab.submit("ana", f"-p {partition} -c16 -t {minutes}") for partition, minutes in holders.items()))
    east = lab.occupy("ana", "-p mpi -w east01 -c16 -t 60")
    lab.occupy("ana", "-p mpi -w west01 -c16 -t 60")
    split = lab.submit("bo", "-p mpi -N3 --ntasks-per-node=16 -t 60")
    lab.label(split, "topology", "tree", reason="Resources")
    outranked = lab.submit("cy", "-p public -q high -c4 -t 90 --begin=now+3")
    owner, filler, far, wide = (
        lab.submit("bo", f"{options} {WIDE}") for options in ("-p owners", "-p nores -q filler", "-p far", "-p gap")
    )
    for job in (owner, filler, far, wide):
        lab.label(job, "resources", "cpu")
    lab.sleep(3)
    lab.label(outranked, "priority_reservation", blocker=owner, reason="Priority|Resources|Nodes required")

    lab.await_backfill_cycle()
    rigid = lab.submit("di", "-p gap -c4 -t 90")
    lab.label(rigid, "priority_reservation", blocker=wide, reason="Priority")
    quick = [lab.submit("di", f"{p} -c4") for p in ("-p nores -t 90", "-p far -t 900", "-p gap -t 90 --time-min=10")]
    for job in quick:
        lab.label(job, "scheduler", "cycle", reason="Priority")
    lab.sleep(25)
    with lab.freeing(*quick):
        lab.await_backfill_cycle()
    lab.sleep(10)
    with lab.freeing(split):
        lab.finish(east)
    lab.snapshot()
    with lab.freeing(outranked, rigid):
        lab.admin(f"scancel {owner} {wide}")
