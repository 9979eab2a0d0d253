"""swhy at, against what the controller showed in that second."""

import json
import re
from datetime import datetime

import pytest

from harness import ALL_RECORDINGS, error_of, run_swhy
from recording import rows, stamp

VERDICT = ["fits", "cause", "detail", "blocker", "confidence"]


def look(database, time, *words):
    return json.loads(run_swhy("at", time, "--json", *words, *database.options).stdout)


def states(overview):
    return {(row["state"], row["nodes"]["names"]): row for row in overview["nodes"]}


@pytest.mark.parametrize("name", ALL_RECORDINGS)
def test_the_queue_has_the_verdicts_of_the_report(served, tmp_path, name):
    database = served(name)
    time = (database.recording.start + 2 * database.recording.end) // 3
    run_swhy("report", *database.options, "--all-intervals", "--out", tmp_path / "report")

    def verdicts(jobs):
        return {(re.sub("_.*", "", job["job_id"]), *(job[key] for key in VERDICT)) for job in jobs}

    def holds(row):
        return datetime.fromisoformat(row["start"]).timestamp() <= time < datetime.fromisoformat(row["end"]).timestamp()

    overview = look(database, stamp(time))
    assert verdicts(overview["queue"]) == verdicts(filter(holds, rows(tmp_path / "report/intervals.csv")))
    places = [job["place"] for job in overview["queue"] if job["place"]]
    assert places == sorted(set(places))
    assert max(map(len, run_swhy("at", stamp(time), "--full", *database.options).stdout.splitlines())) <= 100


def test_nodes_kept_for_a_wide_job(served):
    overview = look(served("impossible-memory"), "2027-01-02T07:32:30")
    assert states(overview)["kept", "b[02-04]"]["kept_for"] == "11"
    assert [job["job_id"] for job in overview["queue"]] == ["2", "3", "11", "12", "13", "14"]
    assert sum(amounts["cpus"] for amounts in overview["capacity"].values()) == 4 * 72 + 96
    assert overview["capacity"]["allocated"]["cpus"] == 72 + 96


def test_stranded_cpus_and_the_partition_filter(served):
    database = served("idle-cpus-no-memory")
    overview = look(database, "2027-01-02T07:31:10")
    assert states(overview)["stranded", "w[01-06]"]["free"]["cpus"] == overview["capacity"]["stranded"]["cpus"] == 114
    assert ("free", "io[01-03]") in states(overview)
    assert list(states(look(database, "2027-01-02T07:31:10", "-r", "work"))) == [("stranded", "w[01-06]")]


def test_limits_near_their_cap(served):
    limits = look(served("group-memory-limit"), "2027-01-02T07:31:20")["limits"]
    memory = next(each for each in limits if each["limit"] == "GrpTRES mem=3360G on account genomics")
    assert round(memory["in_use"] / 1024) == 2897
    assert memory["jobs_stopped"] >= 1


def test_down_and_reserved_nodes(served):
    found = states(look(served("maintenance"), "2027-01-02T07:31:30"))
    assert found["reserved", "c[01-02]"]["detail"].startswith("workshop until")
    assert [found["down", node]["detail"] for node in ("d02", "d03")] == ["disk errors", "power supply"]


@pytest.mark.parametrize(("name", "time"), [("limits", "08:34:00"), ("maintenance", "07:31:30")])
def test_a_filter_names_no_one_else(served, name, time):
    database = served(name)
    cluster = database.recording.cluster
    users = {user for (user,) in database.sql(f"SELECT user FROM {cluster}_assoc_table WHERE user NOT IN ('', 'root')")}
    for user in users:
        shown = "".join(
            run_swhy("at", "2027-01-02", time, "-u", user, form, *database.options).stdout
            for form in ("--full", "--json")
        )
        assert not set(re.findall(r"\w+", shown)) & (users - {user} | {"workshop"})


def test_without_a_description_it_shows_the_queue_and_says_what_is_missing(served):
    text = run_swhy("at", "2027-01-02T07:31:20", *served("group-memory-limit").source).stdout
    assert "--slurm-conf" in text
    assert "AssocGrpMemLimit" in text


@pytest.mark.parametrize(("time", "fault"), [("2020-01-01", "outside the records"), ("2090-01-01", "in the future")])
def test_a_time_outside_the_records_says_what_the_source_covers(served, bundle, time, fault):
    for source, name in ((served("one-switch").source, "database"), (["--input", bundle("one-switch")], "bundle")):
        assert re.search(rf"is {fault}; the {name} covers 2027-01-02T\S+ to ", error_of("at", time, *source))


@pytest.mark.parametrize("words", [[], ["someday"]])
def test_a_malformed_time_is_wrong_usage(words):
    assert "YYYY-MM-DD" in error_of("at", *words, status=2)
