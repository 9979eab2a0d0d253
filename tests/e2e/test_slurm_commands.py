"""swhy snapshot and --from-commands, with stand-ins that print what real commands printed."""

import csv
import gzip
import os
import shutil
import stat
import tempfile
import time
from pathlib import Path

import pytest

from harness import RECORDINGS, ROOT, SWHY, contents, error_of, run_swhy
from recording import Recording


class Slurm:
    def __init__(self, folder):
        self.saved = shutil.copytree(ROOT / "tests/e2e/commands", folder / "saved")
        for name in ("sacct", "sacctmgr", "scontrol", "sdiag", "squeue"):
            (self.saved / name).symlink_to("stand-in")
        self.env = {"PATH": f"{self.saved}:{os.environ['PATH']}", "SAVED": self.saved}
        # swhy cuts a window off at the present, so the saved times are moved back a few years.
        for path in self.saved.glob("*.txt"):
            path.write_text(path.read_text().replace("17988", "16988").replace("17989", "16989"))

    def script(self, name, text):
        (self.saved / f"{name}.sh").write_text(text)

    def edit(self, name, old, new):
        path = self.saved / f"{name}.txt"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def calls(self):
        return (self.saved / "calls").read_text()


@pytest.fixture
def slurm(tmp_path):
    return Slurm(tmp_path)


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def export(slurm, out, **options):
    window = ["-S", "2023-11-02T00:36:00", "-E", "2023-11-02T00:38:00"]
    return run_swhy("export", "--from-commands", *window, "--out", out, **{"env": slurm.env} | options)


def test_a_snapshot_is_private_and_holds_no_free_text(slurm, tmp_path):
    slurm.edit("scontrol-config", "AuthInfo ", "AccountingStoragePass = hunter2\nAuthInfo ")
    done = run_swhy("snapshot", "--out", tmp_path / "s", env=slurm.env)
    assert done.stdout == done.stderr == ""
    text = "".join(gzip.decompress(path.read_bytes()).decode() for path in (tmp_path / "s").rglob("*.gz"))
    assert "--cpus-per-task=2 --constraint=x|y" in text and "node a02 512" in text
    assert not any(word in text for word in ("hunter2", "secret", "ana", "afterok"))
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (tmp_path / "s").rglob("*"))


def test_a_change_of_use_alone_stores_nothing_new(slurm, tmp_path):
    run_swhy("snapshot", "--out", tmp_path / "s", env=slurm.env)
    parts = {path.name for path in (tmp_path / "s").rglob("*.gz")}
    slurm.edit("scontrol-node", "CPUAlloc=16", "CPUAlloc=2")
    run_swhy("snapshot", "--out", tmp_path / "s", env=slurm.env)
    assert {path.name for path in (tmp_path / "s").rglob("*.gz")} == parts
    assert sum(len(index.read_text().splitlines()) - 1 for index in (tmp_path / "s").rglob("index")) == 2


def test_a_hung_controller_leaves_the_folder_as_it_was(slurm, tmp_path):
    run_swhy("snapshot", "--out", tmp_path / "s", env=slurm.env)
    before = contents(tmp_path / "s")
    slurm.script("scontrol-node", "sleep 600")
    assert "scontrol gave no answer" in error_of("snapshot", "--out", tmp_path / "s", "--timeout", 2, env=slurm.env)
    assert contents(tmp_path / "s") == before


def test_a_snapshot_without_sdiag_is_partly_done(slurm, tmp_path):
    slurm.script("sdiag", "echo 'Access denied' >&2; exit 1")
    assert "sdiag failed: Access denied" in error_of("snapshot", "--out", tmp_path / "s", status=4, env=slurm.env)
    assert list((tmp_path / "s").rglob("index"))


def test_mistakes_are_named(tmp_path):
    assert "scontrol is not on PATH" in error_of("snapshot", "--out", tmp_path / "s", env={"PATH": tmp_path})
    assert "at least a day" in error_of("snapshot", "--out", tmp_path / "s", "--keep", 30, status=2)
    assert "--out" in error_of("snapshot", status=2)


def test_an_export_from_commands_has_the_jobs_that_sacct_omits(slurm, tmp_path):
    done = export(slurm, tmp_path / "b")
    assert done.stderr == ""
    assert sorted(int(row["job_id"]) for row in rows(tmp_path / "b/jobs.csv")) == list(range(1, 10))
    assert "--jobs=2,6,8" in slurm.calls()
    run_swhy("export", "--input", tmp_path / "b", "--out", tmp_path / "again")


@pytest.mark.parametrize(
    ("release", "has", "lacks"), [("20.11.9", "Constraints", "SubmitLine"), ("23.02.1", "Licenses", "Segment")]
)
def test_columns_suit_the_release(slurm, tmp_path, release, has, lacks):
    slurm.edit("scontrol-version", "22.05.8", release)
    export(slurm, tmp_path / "b")
    assert has in slurm.calls() and lacks not in slurm.calls()


@pytest.mark.parametrize(("level", "hidden"), [("None", True), ("Operator", False)])
def test_private_data_is_warned_of(level, hidden):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        slurm = Slurm(folder)
        slurm.script("sacctmgr-config", "printf 'SlurmDBD configuration:\\nPrivateData = jobs,usage\\n'")
        slurm.script("sacctmgr-user", f"echo {level}")
        program = shutil.copy(SWHY, folder)
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o777)
        # Nothing is hidden from root.
        user = {"user": "nobody"} if os.geteuid() == 0 else {}
        notes = export(slurm, folder / "b", executable=program, cwd=folder, **user).stderr
        assert ("PrivateData hides" in notes) == hidden


@pytest.mark.parametrize(
    "name", ["limits-20.11", "mixed-26.05", "gpu-shapes", "one-switch", "power-saving", "precedence"]
)
def test_a_snapshot_describes_the_cluster_as_scontrols_whole_output_does(slurm, tmp_path, name):
    exports = RECORDINGS / name / "exports"
    shown = sorted(exports.glob("scontrol-*.txt"))
    for path in shown:
        shutil.copy(path, slurm.saved)
    run_swhy("snapshot", "--out", tmp_path / "s", env=slurm.env)
    cluster = Recording(RECORDINGS / name).cluster
    header = "JobID|Cluster|Partition|Submit|Eligible|Start|End|NodeList|NCPUS"
    (tmp_path / "jobs").write_text(f"{header}\n1|{cluster}|p|{int(time.time()) - 60}|||||1\n")
    source = ["export", "--sacct", tmp_path / "jobs", "--out"]
    run_swhy(*source, tmp_path / "a", "--snapshots", tmp_path / "s")
    run_swhy(*source, tmp_path / "b", *(word for path in shown for word in ("--scontrol", path)))
    for table in ("descriptions", "nodes", "partitions"):
        kept, whole = ([row | {"source": ""} for row in rows(tmp_path / side / f"{table}.csv")] for side in "ab")
        assert kept == whole != []
