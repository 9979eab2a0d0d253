"""swhy's verdicts against what real controllers did. tests/score defines the figures."""

import subprocess
import sys

import pytest

from harness import ALL_RECORDINGS, COMPLAINTS, RECORDINGS, ROOT, SWHY, environment

SCRIPTED = [name for name in ALL_RECORDINGS if (RECORDINGS / name / "truth.csv").exists()]
# The goals for the total are set on these. Every other scripted recording has a goal of its own.
CORE = [
    *COMPLAINTS,
    "backfill-depth",
    "maintenance",
    *(name for name in SCRIPTED if name.startswith(("limits", "odd-jobs"))),
]
SNAPSHOTS = ROOT / "tests/snapshot-recording"
RANDOM_WORKLOADS = ["mixed", "mixed-26.05", "mixed-grown"]


def require(goals, names, source="database", *options):
    command = [sys.executable, ROOT / "tests/score", "--swhy", SWHY, "--source", source, "--misses", "--require", goals]
    command += options
    done = subprocess.run(
        command + [RECORDINGS / name for name in names], env=environment(), capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("source", ["database", "bundle"])
def test_five_common_complaints_are_answered(source):
    require("cause=97,weakest=95,exact=95,fits=97,nodes=99,waiting=99.5,phantom=0.3", COMPLAINTS, source)


def test_every_cause_is_right_and_certainty_is_earned():
    require("cause=99,finding=99,weakest=95,exact=98,fits=99.5,certain=85,misled=0.1,unexplained=1", CORE)


def test_random_workloads_agree_with_the_controller():
    require("fits=99.3,nodes=99,waiting=99.9,phantom=0.3,limits=82,limited=93,unexplained=1", RANDOM_WORKLOADS)


@pytest.mark.parametrize("name", [name for name in SCRIPTED if name not in CORE])
def test_other_kinds_of_cluster(name):
    require("cause=95,misled=0.1", [name])


def test_saved_command_output_is_nearly_as_good():
    require("cause=85,fits=95,misled=0.5,waiting=99", CORE, "sacct")


def test_what_only_snapshots_can_explain_is_never_wrong_and_certain_without_them():
    require("misled=0", [SNAPSHOTS])


@pytest.mark.parametrize("source", ["database", "bundle"])
def test_snapshots_settle_what_the_database_forgets(source):
    require("exact=100,certain=75,misled=0", [SNAPSHOTS], source, "--snapshots")
