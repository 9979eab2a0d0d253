"""Saved sacct and sacctmgr output gives the records that the database gives."""

import csv
import gzip

import pytest

from harness import ALL_RECORDINGS, RECORDINGS, contents, error_of, run_swhy
from recording import Recording


def saved(name):
    exports = RECORDINGS / name / "exports"
    listings = [word for path in sorted(exports.glob("sacctmgr-*")) for word in ("--sacctmgr", path)]
    return ["--sacct", exports / "sacct.txt", *listings]


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", ["limits-20.11", "limits-26.05", "odd-jobs", "gpu-shapes"])
def test_jobs_are_as_in_the_database(name, bundle, served, tmp_path):
    run_swhy("export", *saved(name), *served(name).recording.scope, "--out", tmp_path / "b")
    stored = {(row["job_id"], row["submit"]): row for row in rows(bundle(name) / "jobs.csv")}
    read = rows(tmp_path / "b/jobs.csv")
    assert len(read) >= len(stored) - 3  # sacct omits jobs that were never eligible
    not_printed = {"modified", "flags", "mem_req", "mem_per_cpu", "script_options"}
    for row in read:
        expected = stored[row["job_id"], row["submit"]]
        assert {key for key in row if row[key] != expected[key]} <= not_printed


@pytest.mark.parametrize("name", ALL_RECORDINGS)
def test_a_whole_export_raises_no_alarm(name, tmp_path):
    notes = run_swhy("export", *saved(name), "--out", tmp_path / "b").stderr
    assert "freer" not in notes and "left out" not in notes and "lacks the jobs" not in notes


def test_gzip_and_standard_input_read_alike(tmp_path):
    text = (RECORDINGS / "limits/exports/sacct.txt").read_text()
    packed = gzip.compress(text.encode())
    (tmp_path / "jobs.gz").write_bytes(packed)
    run_swhy("export", "--sacct", tmp_path / "jobs.gz", "--out", tmp_path / "a")
    run_swhy("export", "--sacct", "-", "--out", tmp_path / "b", input=text)
    assert rows(tmp_path / "a/jobs.csv") == rows(tmp_path / "b/jobs.csv") != []

    before = contents(tmp_path / "a")
    (tmp_path / "jobs.gz").write_bytes(packed[:-200])
    assert "cut or damaged" in error_of("export", "--sacct", tmp_path / "jobs.gz", "--out", tmp_path / "a")
    assert contents(tmp_path / "a") == before


def test_a_partition_that_is_not_described_is_named(swhy, tmp_path):
    recording = Recording(RECORDINGS / "group-memory-limit")
    jobs = tmp_path / "sacct.txt"
    jobs.write_text((recording.folder / "exports/sacct.txt").read_text().replace("|compute|", "|COMPUTE|"))
    done = swhy("report", "--sacct", jobs, *recording.scope, "--out", tmp_path / "report")
    assert "a partition that is not described, 'COMPUTE'" in done.stdout
