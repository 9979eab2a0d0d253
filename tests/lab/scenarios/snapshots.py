"""Waits that the database cannot explain, with `swhy snapshot` run every three seconds into
snapshots/: a job needs the free cores of a node that is draining, a job is cancelled while its
partition is down, a job is held in the middle of its wait, a job's unstored script names a busy node,
and a job's time limit is edited in the middle of its wait. Another job is held throughout."""

import csv
import tempfile
from datetime import datetime, timezone
from pathlib import Path

from slurmlab import Cluster, Lab, Nodes

CLUSTER = Cluster(
    name="larch",
    nodes=[Nodes(prefix, 1, cpus=16, mem_gb=64) for prefix in "abcdef"],
    partitions={"aging": "a", "annex": "b", "busy": "c", "pair": "d,e", "brief": "f MaxTime=60"},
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


def node_named_in_script(lab: Lab) -> None:
    holder = lab.occupy("ana", "-p pair -c16 -t 60 -w d01")
    job = lab.submit("bo", "-p pair -c8 -t 60", script="-w d01")
    lab.label(job, "resources", "cpu")
    lab.sleep(30)
    with lab.freeing(job):
        lab.finish(holder)


def edited_in_mid_wait(lab: Lab) -> None:
    holder = lab.occupy("ana", "-p brief -c16 -t 60")
    job = lab.submit("bo", "-p brief -c8 -t 120")
    lab.label(job, "impossible_request", "time_limit", reason="PartitionTimeLimit", fits=False)
    lab.sleep(20)
    lab.unlabel(job)
    lab.update(job, "TimeLimit=30", "-t 30")
    lab.sleep(4)
    lab.label(job, "resources", "cpu")
    lab.sleep(16)
    with lab.freeing(job):
        lab.finish(holder)


def causes(lab: Lab, *source: str) -> list[list[str]]:
    start, end = (datetime.fromtimestamp(time, timezone.utc).isoformat() for time in (lab.start, lab.end))
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "report")
        options = ["-S", start, "-E", end, "--all-intervals", "--out", str(out)]
        lab.run(lab.swhy, "report", *source, *options)
        with (out / "intervals.csv").open(newline="") as file:
            names = ["job_id", "start", "end", "fits", "cause", "detail", "blocker"]
            return sorted([row[name] for name in names] for row in csv.DictReader(file))


def compare_sources(lab: Lab) -> None:
    choices: list[list[str]] = [[], ["--snapshots", "snapshots"]]
    for seen in choices:
        from_database, from_commands = causes(lab, *lab.database, *seen), causes(lab, "--from-commands", *seen)
        if not from_database or from_commands != from_database:
            raise RuntimeError(f"{seen}: the database gives {from_database}, but the commands give {from_commands}")


def play(lab: Lab) -> None:
    with lab.repeating(3, lab.swhy, "snapshot", "--out", "snapshots"):
        lab.together(
            draining_node, partition_down, held_in_mid_wait, held_throughout, node_named_in_script, edited_in_mid_wait
        )
        lab.sleep(4)
        lab.snapshot()
    compare_sources(lab)
