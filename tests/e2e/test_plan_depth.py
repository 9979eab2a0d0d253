"""The depth of backfill's plan, on a real controller whose queue outgrew bf_max_job_test."""

import shutil

import pytest

from harness import ROOT, contents, run_swhy
from recording import rows

NOTE = "backfill's plan was followed for at most"


@pytest.fixture(scope="module")
def deep(served_copy):
    return served_copy(ROOT / "tests/deep-recording")


def audit(deep, out, *options):
    """The digest, and each cause's percentage of the waiting."""
    digest = run_swhy("report", *deep.options, "--out", out, *options).stdout
    seconds = {row["cause"]: int(row["seconds"]) for row in rows(out / "causes.csv") if row["cause"] != "not_eligible"}
    return digest, {cause: 100 * part / sum(seconds.values()) for cause, part in seconds.items()}


def test_by_default_the_plan_is_as_deep_as_slurms(deep, tmp_path):
    digest, shares = audit(deep, tmp_path / "default")
    audit(deep, tmp_path / "full", "--plan-depth", "0")
    assert contents(tmp_path / "default")["jobs.csv"] == contents(tmp_path / "full")["jobs.csv"]
    assert shares["unexplained"] < 1.5 and NOTE not in digest


def test_a_bound_explains_less_and_the_digest_says_so(deep, tmp_path):
    _, full = audit(deep, tmp_path / "full")
    digest, bounded = audit(deep, tmp_path / "bounded", "--plan-depth", "32")
    assert f"{NOTE} 32 jobs" in digest
    assert bounded["priority_reservation"] < full["priority_reservation"]
    assert all(bounded[cause] == pytest.approx(full[cause]) for cause in ("limit", "resources"))


def test_a_small_cluster_that_tests_any_number_of_jobs_gets_a_deep_bound(deep, tmp_path):
    conf = shutil.copytree(deep.recording.folder / "etc", tmp_path / "etc") / "slurm.conf"
    conf.write_text(conf.read_text().replace("bf_continue", "bf_continue,bf_max_job_test=1000000"))
    digest, _ = audit(deep, tmp_path / "out", "--slurm-conf", conf)
    assert f"{NOTE} 400 jobs" in digest
