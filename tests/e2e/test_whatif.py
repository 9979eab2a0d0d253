"""swhy whatif, against what real controllers did with the same workloads."""

import json
import re

import pytest

from harness import ALL_RECORDINGS, RECORDINGS, contents, error_of, run_swhy
from recording import Recording, rows

RAISED = "account=genomics GrpTRES=cpu=320"


@pytest.fixture
def whatif(swhy, bundle, tmp_path):
    """whatif("mixed", ...) gives the text, and whatif.csv's rows by scenario and partition."""

    def run(name, *options):
        done = swhy("whatif", "--input", bundle(name), "--out", tmp_path / "out", *options)
        table = {(row["scenario"], row["partition"]): row for row in rows(tmp_path / "out/whatif.csv")}
        return " ".join(done.stdout.split()), table

    return run


def waiting(table, scenario):
    return int(table[scenario, "all"]["wait_seconds"])


def report_on(bundle, tmp_path):
    run_swhy("report", "--input", bundle, "--out", tmp_path / "report")
    return json.loads((tmp_path / "report/report.json").read_text())


def edited_conf(tmp_path, name, old, new):
    text = (RECORDINGS / name / "etc/slurm.conf").read_text()
    assert old in text
    (tmp_path / "slurm.conf").write_text(text.replace(old, new))
    return tmp_path / "slurm.conf"


@pytest.mark.parametrize("name", ["mixed", "mixed-26.05", "mixed-grown", "mixed-wide", "capped", "capped-raised"])
def test_the_baseline_is_within_a_tenth_of_what_was_recorded(whatif, name):
    _, table = whatif(name)
    assert waiting(table, "baseline") == pytest.approx(waiting(table, "recorded"), rel=0.10)


@pytest.mark.parametrize(
    ("name", "change", "played"),
    [
        ("mixed", ["--with-conf", RECORDINGS / "mixed-grown/etc/slurm.conf"], "mixed-grown"),
        ("mixed-grown", ["--with-conf", RECORDINGS / "mixed/etc/slurm.conf"], "mixed"),
        ("capped", ["--with-limit", RAISED], "capped-raised"),
        ("capped-raised", ["--with-limit", "account=genomics GrpTRES=cpu=160"], "capped"),
    ],
)
def test_a_change_is_predicted_as_a_real_controller_played_it(whatif, name, change, played):
    predicted = waiting(whatif(name, *change)[1], "changed")
    assert predicted == pytest.approx(waiting(whatif(played)[1], "recorded"), rel=0.15)


def test_recorded_waiting_is_the_reports(whatif, bundle, tmp_path):
    _, table = whatif("mixed")
    assert waiting(table, "recorded") == report_on(bundle("mixed"), tmp_path)["totals"]["all"]
    for scenario in ("recorded", "baseline", "changed"):
        parts = [row for (own, partition), row in table.items() if own == scenario and partition != "all"]
        assert sum(int(row["wait_seconds"]) for row in parts) == waiting(table, scenario)


@pytest.mark.parametrize("late", [0, 150])
def test_the_baseline_owes_nothing_to_start_times_in_the_window(swhy, served_copy, tmp_path, late):
    database = served_copy("mixed")
    start = database.recording.start + late

    def run():
        options = [*database.options, "-S", start, "--out", tmp_path / "out", "--schedule", tmp_path / "plan"]
        swhy("whatif", *options)
        table = rows(tmp_path / "out/whatif.csv")
        jobs = sorted(tuple(job.values()) for job in rows(tmp_path / "plan/jobs.csv"))
        return table[0], [row for row in table if row["scenario"] == "baseline"], jobs

    before = run()
    database.sql(
        "UPDATE juniper_job_table SET time_end = IF(time_end, time_end + id_job * 37 % 90, 0),"
        f" time_start = time_start + id_job * 37 % 90 WHERE time_start >= {start}"
    )
    after = run()
    assert after[0] != before[0]
    assert after[1:] == before[1:]


@pytest.mark.parametrize("name", ALL_RECORDINGS)
def test_a_simulated_schedule_passes_the_self_audit(whatif, tmp_path, name):
    _, table = whatif(name, "--with-time-limits", "2", "--runs", "1", "--schedule", tmp_path / "plan")
    audit = report_on(tmp_path / "plan", tmp_path)
    assert audit["totals"]["all"] == waiting(table, "changed")
    assert audit["starts"] > 0 and audit["failed_starts"] == 0


def test_added_nodes_are_the_same_as_an_edited_conf(whatif):
    added = "--add-nodes 4 --like std01 --add-nodes 1 --like fat02 --add-nodes 1 --like ga01".split()
    assert whatif("mixed", *added)[1] == whatif("mixed", "--with-conf", RECORDINGS / "mixed-grown/etc/slurm.conf")[1]


def test_the_same_conf_changes_nothing_and_says_so(whatif):
    text, table = whatif("mixed", "--with-conf", RECORDINGS / "mixed/etc/slurm.conf")
    assert waiting(table, "changed") == waiting(table, "baseline")
    assert "no larger than the model's error" in text


def test_the_error_comes_first_and_the_assumptions_are_stated(whatif, tmp_path):
    text, _ = whatif("capped", "--with-limit", RAISED)
    page = (tmp_path / "out/whatif.html").read_text()
    for said in (text, page):
        assert said.index("Model error") < said.index("Total waiting falls")
        assert "Users would have submitted the same jobs" in said
        assert re.search(r"\d+ of the \d+ jobs that start \(\d+% of the CPU time\) had no run time", said)
    assert "do not rely on it" not in text
    gains = {
        (row["scenario"], row["name"]): int(row["wait_seconds"]) for row in rows(tmp_path / "out/whatif-groups.csv")
    }
    assert gains["changed", "genomics"] < gains["baseline", "genomics"]
    assert gains["changed", "fluids"] > gains["baseline", "fluids"]


def test_threads_do_not_change_the_result(whatif, tmp_path):
    whatif("capped", "--with-limit", RAISED, "--threads", "1")
    alone = contents(tmp_path / "out")
    whatif("capped", "--with-limit", RAISED, "--threads", "4")
    assert contents(tmp_path / "out") == alone


def test_jobs_that_a_limit_makes_impossible_are_counted_and_listed(whatif, tmp_path):
    text, _ = whatif("capped", "--with-limit", "account=genomics GrpTRES=cpu=16")
    listed = rows(tmp_path / "out/whatif-impossible.csv")
    assert listed and {(job["account"], job["detail"]) for job in listed} == {("genomics", "limit")}
    assert f"The change makes {len(listed)} jobs impossible" in text
    assert "Jobs that the change makes impossible" in (tmp_path / "out/whatif.html").read_text()


def test_jobs_of_a_removed_partition_are_impossible(whatif, tmp_path):
    conf = edited_conf(tmp_path, "mixed", "PartitionName=gpu", "#PartitionName=gpu")
    _, table = whatif("mixed", "--with-conf", conf)
    listed = rows(tmp_path / "out/whatif-impossible.csv")
    assert [job["partition"] for job in listed] == ["gpu"] * int(table["changed", "gpu"]["jobs"])


def test_a_new_default_memory_applies_to_the_jobs_that_set_none(whatif, tmp_path):
    conf = edited_conf(tmp_path, "capped", "DefMemPerCPU=2048", "DefMemPerCPU=1000")
    whatif("capped", "--with-conf", conf, "--schedule", tmp_path / "plan")
    asked = {job["mem_req"] for job in rows(tmp_path / "plan/jobs.csv")}
    assert {"1000/cpu", "6144/cpu"} <= asked and "2048/cpu" not in asked


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--add-nodes", "2", "--like", "std99"], "--like 'std99': .* has no such node"),
        (["--add-nodes", "2"], "needs one --like"),
        (["--add-nodes", "-1", "--like", "std01"], "expected a whole number"),
        (["--with-limit", "account=nobody GrpJobs=1"], "there is no account nobody"),
        (["--with-limit", "user=nobody MaxJobs=1"], "there is no user nobody"),
        (["--with-limit", "user=ana account=biology MaxJobs=1"], "no user ana in account biology"),
        (["--with-limit", "qos=nothing MaxJobsPU=1"], "there is no QOS nothing"),
        (["--with-limit", "account=biology GrpCake=1"], "GrpCake is not a limit .* GrpTRES"),
        (["--with-limit", "account=biology MaxTRESPerUser=cpu=1"], "not a limit .* an account or user"),
        (["--with-limit", "account=biology GrpTRES=gpu=1"], "gpu is not a TRES .* gres/gpu"),
        (["--with-limit", "account=biology GrpTRES=mem=lots"], "'lots' is not an amount of mem"),
        (["--with-limit", "account=biology GrpJobs="], "not a value for GrpJobs"),
        (["--with-limit", "GrpJobs=3"], "name an account, a user or a QOS"),
        (["--with-time-limits", "0.5"], "expected a number from 1"),
        (["--with-time-limits", "nan"], "expected a number from 1"),
    ],
)
def test_a_change_that_makes_no_sense_is_refused(bundle, options, words):
    assert re.search(words, error_of("whatif", "--input", bundle("mixed"), *options, status=2))


def test_a_conf_of_only_the_new_lines_is_refused(bundle, tmp_path):
    (tmp_path / "slurm.conf").write_text("NodeName=std[11-14] CPUs=32\n")
    done = run_swhy("whatif", "--input", bundle("mixed"), "--with-conf", tmp_path / "slurm.conf", status=2)
    assert "edit a copy of the whole slurm.conf" in done.stderr


def test_a_removed_node_sees_out_its_jobs_and_gets_no_more(whatif, tmp_path):
    conf = edited_conf(tmp_path, "capped", "std[01-12]", "std[01-08]")
    conf.write_text(re.sub(r"Port=\S+", "", conf.read_text()))
    start = Recording(RECORDINGS / "capped").start + 200
    _, table = whatif("capped", "-S", start, "--with-conf", conf, "--schedule", tmp_path / "plan")
    there = [job for job in rows(tmp_path / "plan/jobs.csv") if re.search("std.*(09|1[0-2])", job["nodelist"])]
    assert there and all(int(job["start"]) < start for job in there)
    assert waiting(table, "changed") > waiting(table, "baseline")
    assert report_on(tmp_path / "plan", tmp_path)["failed_starts"] == 0
