"""Both ledgers on real recordings: their classes, their sums, and what may not change them."""

import subprocess
import sys
from collections import Counter

import pytest

from harness import ALL_RECORDINGS, BUILD, ROOT, SWHY, contents, environment
from recording import rows, stamp


def description(recording):
    return ["-M", recording.cluster, "--slurm-conf", recording.folder / "etc/slurm.conf"]


@pytest.mark.parametrize(
    ("name", "moment", "expected"),
    [
        ("idle-cpus-no-memory", "07:31:10", {"stranded": 114}),
        ("one-switch", "07:31:30", {"topology": 60}),
        ("impossible-memory", "07:31:30", {"priority_reservation": 14, "resources": 202}),
    ],
)
def test_idle_cpus_fall_into_their_classes(swhy, served, tmp_path, name, moment, expected):
    source = served(name)
    recording = source.recording
    second = next(t for t in range(recording.start, recording.end) if stamp(t).endswith(moment))

    def cpu_seconds_until(end):
        window = ["-S", stamp(recording.start), "-E", stamp(end)]
        swhy("report", *source.source, *description(recording), *window, "--out", tmp_path / str(end))
        totals = Counter()
        for row in rows(tmp_path / str(end) / "capacity.csv"):
            totals[row["class"]] += int(row["seconds"]) if row["resource"] == "cpu" else 0
        return totals

    classes = cpu_seconds_until(second + 1) - cpu_seconds_until(second)
    assert {name: classes[name] for name in expected} == expected


@pytest.mark.parametrize(
    "name", ["odd-jobs", "limits", "maintenance", "preemptible", "mixed", "mixed-26.05", "mixed-wide"]
)
def test_adjacent_windows_add_up(served, name):
    source = served(name)
    window = ["--from", source.recording.start, "--to", source.recording.end, "--samples", 10000]
    command = [sys.executable, ROOT / "tests/adjacent-windows", "--swhy", SWHY, *window, "--"]
    command += source.source + description(source.recording)
    done = subprocess.run(list(map(str, command)), env=environment(), capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("name", ALL_RECORDINGS)
def test_the_replay_of_a_recording_is_the_plain_one(bundle, name):
    command = [BUILD / "tests/compare_plain", "--seconds", "150", "--input", bundle(name)]
    done = subprocess.run(command, env=environment(), capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(done.stdout.split()[0]) > 0


def test_threads_change_no_table(swhy, tmp_path):
    """The generated week has enough starts to be cut into slices."""
    subprocess.run([BUILD / "swhy-generate", "week", tmp_path / "week"], check=True, capture_output=True)
    tables = []
    for threads in (1, 2, 7):
        out = tmp_path / str(threads)
        swhy("report", "--input", tmp_path / "week/bundle", "--nodes", "--threads", threads, "--out", out)
        tables.append({name: text for name, text in contents(out).items() if name.endswith(".csv")})
    assert len(tables[0]) >= 6
    assert tables[0] == tables[1] == tables[2]


@pytest.mark.parametrize(("day", "hours"), [("2026-03-29", 23), ("2026-10-25", 25)])
def test_a_day_on_which_clocks_change_has_each_of_its_hours_once(swhy, tmp_path, day, hours):
    submit = "2026-03-01T00:00:00"
    (tmp_path / "sacct.txt").write_text(
        "JobID|User|Partition|State|Submit|Eligible|Start|End|Timelimit|ReqTRES|AllocTRES|NodeList\n"
        f"1|ann|p|PENDING|{submit}|{submit}|Unknown|Unknown|10:00|cpu=16||None assigned\n"
    )
    (tmp_path / "slurm.conf").write_text("NodeName=n1 CPUs=8\nPartitionName=p Nodes=n1\n")
    source = ["--sacct", tmp_path / "sacct.txt", "--slurm-conf", tmp_path / "slurm.conf"]
    window = ["-S", day, "-E", f"{day[:-2]}{int(day[-2:]) + 1}"]
    swhy("report", *source, *window, "--out", tmp_path / "out", env={"TZ": "Europe/Berlin"})
    waiting = rows(tmp_path / "out/waiting.csv")
    assert [row["seconds"] for row in waiting] == ["3600"] * hours
    assert len({row["start"] for row in waiting}) == hours
    capacity = rows(tmp_path / "out/capacity.csv")
    assert sum(int(row["seconds"]) for row in capacity if row["resource"] == "cpu") == 8 * 3600 * hours
