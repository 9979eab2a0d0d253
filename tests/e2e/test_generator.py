"""The benchmark's histories must be repeatable, lawful, and the same in every form."""

import json

import pytest

from harness import BUILD, contents
from history import SOURCES, History

GENERATOR = BUILD / "swhy-generate"


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    return History(GENERATOR, "week", tmp_path_factory.mktemp("week"))


def test_the_seed_alone_decides_the_files(week, tmp_path):
    assert contents(History(GENERATOR, "week", tmp_path / "same").folder) == contents(week.folder)
    other = History(GENERATOR, "week", tmp_path / "other", seed=2)
    assert (other.folder / "sacct.txt").read_bytes() != (week.folder / "sacct.txt").read_bytes()


def test_every_form_holds_the_same_jobs_and_passes_the_self_audit(week, server, swhy):
    week.load(server, "generated")
    checks = [
        json.loads(swhy("check", "--json", *week.options(source, server, "generated"), *week.window).stdout)
        for source in SOURCES
    ]
    for check in checks:
        audit = check["self_audit"]
        assert audit["fit_tested"] and audit["starts"] > 20000
        # How a job's CPUs were split over its nodes is not on record, and swhy may guess it wrongly.
        assert audit["failures"] <= audit["starts"] / 2000
        assert {fault["fault"] for fault in audit["faults"]} <= {"node_overfilled"}
        assert audit["starts"] == checks[0]["self_audit"]["starts"]
        assert check["limits"] == checks[0]["limits"]
    # sacct does not list an array's first task if that ended before the window; the other two keep it.
    assert checks[SOURCES.index("bundle")]["jobs"] == checks[SOURCES.index("database")]["jobs"]
