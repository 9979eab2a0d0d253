"""examples/store/audit-array.sbatch audits another cluster's history, one day in each task and two
tasks at a time, into one PostgreSQL. The stored sums are then compared with one run over the whole
window, and the result is left in comparison.txt."""

import os
import shlex
import sys
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

from slurmlab import Cluster, Lab, Nodes
from slurmlab.lab import Submission
from slurmlab.site import LabError, wait_for

ROOT = Path(__file__).resolve().parents[3]
sys.path.append(str(ROOT / "tests"))

from postgres import Store, postgres  # noqa: E402
from recording import rows  # noqa: E402

CLUSTER = Cluster(
    name="auditor",
    nodes=[Nodes("n", 4, cpus=2, mem_gb=8)],
    partitions={"main": "n"},
    users={"ana": "campus"},
)
AT_A_TIME = 2
TOLERANCE = 0.005  # of all waiting, for each cause


def history(lab: Lab) -> tuple[date, int, list[str]]:
    """SWHY_LAB_HISTORY is "FIRST_DAY DAYS OPTION..."; by default, the benchmark's week."""
    if given := os.environ.get("SWHY_LAB_HISTORY"):
        first, days, *options = shlex.split(given)
        return date.fromisoformat(first), int(days), options
    lab.run(lab.swhy.with_name("swhy-generate"), "week", "/tmp/lab/week")
    return date(2026, 3, 2), 7, ["--input", "/tmp/lab/week/bundle"]


def run_array(lab: Lab, days: int, *arguments: object) -> None:
    array = f"--array=0-{days - 1}%{AT_A_TIME}"
    script = ROOT / "examples/store/audit-array.sbatch"
    job = lab.run("env", f"SWHY={lab.swhy}", "sbatch", "--parsable", array, script, *arguments).strip()
    lab.submissions.append(Submission(job, "root", array, "-c2 --mem=4G -t 30"))

    def states() -> list[str]:
        return lab.run("squeue", "-hr", "-t", "all", "-j", job, "-o", "%T").split()

    wait_for("the array", lambda: not {"PENDING", "RUNNING", "COMPLETING"} & set(states()), 600)
    if states() != ["COMPLETED"] * days:
        raise LabError(f"{states()}: " + "".join(path.read_text() for path in lab.folder.glob("slurm-*.out")))


def compare(store: Store, whole: Path) -> list[tuple[str, int, int, float]]:
    """Each sum's name, its value from the slices and from one run, and how far they may differ."""
    waiting: Counter[str] = Counter()
    capacity: Counter[str] = Counter()
    for row in rows(whole / "waiting.csv"):
        waiting[row["cause"]] += int(row["seconds"])
    for row in rows(whole / "capacity.csv"):
        capacity[f"{row['resource']} {row['class']}"] += int(row["seconds"])
    stored = Counter(
        {
            name: int(seconds)
            for name, seconds in store.sql(
                "SELECT cause, sum(seconds) FROM swhy.waiting GROUP BY 1;"
                "SELECT 'all waiting', sum(seconds) FROM swhy.waiting;"
                "SELECT resource || ' ' || class, sum(seconds) FROM swhy.capacity GROUP BY 1;"
            )
        }
    )
    total = sum(waiting.values())
    exact = [f"{resource} {state}" for resource in ("cpu", "mem", "gpu") for state in ("allocated", "down")]
    return [
        ("all waiting", stored["all waiting"], total, 0),
        *((name, stored[name], capacity[name], 0) for name in exact),
        *((cause, stored[cause], waiting[cause], TOLERANCE * total) for cause in sorted(waiting)),
    ]


def play(lab: Lab) -> None:
    first, days, source = history(lab)
    whole = Path("/tmp/lab/whole")
    with postgres() as store:
        run_array(lab, days, first, "day", *source, "--store", store.conninfo, "--out", "/tmp/lab/days/%F")
        lab.run(lab.swhy, "report", *source, "-S", first, "-E", first + timedelta(days), "--out", whole)
        sums = compare(store, whole)
    table = "".join(f"{name:22} slices {sliced:>17} one run {once:>17}\n" for name, sliced, once, _ in sums)
    (lab.folder / "comparison.txt").write_text(table)
    if any(abs(sliced - once) > allowed for _, sliced, once, allowed in sums):
        raise LabError(f"the slices do not sum to one run:\n{table}")
