"""swhy job, on recordings of real controllers."""

import collections
import json
import os
import pty
import re
import stat

import pytest

from harness import ALL_RECORDINGS, error_of, run_swhy
from recording import rows

GIB = 1024
VERDICT = ["fits", "cause", "detail", "blocker", "confidence"]


def ask(database, *words):
    return json.loads(run_swhy("job", *words, "--json", *database.options).stdout)["jobs"]


def attempt_of(database, job):
    (attempt,) = ask(database, job)[0]["attempts"]
    return attempt


def told(database, *words):
    """The text, on one line."""
    return " ".join(run_swhy("job", *words, *database.options).stdout.split())


def without_window(database):
    return database.options[: database.options.index("-S")]


def advice_of(attempt):
    return {(each["for"], each["change"]) for each in attempt["advice"]}


def reason_of(attempt):
    return [attempt["main_reason"][key] for key in VERDICT]


def held_by(holders):
    return [(each["job_id"], round(each["amount"] / GIB)) for each in holders["largest"]]


def tasks_of(name):
    """12_[3-5,9] is four jobs."""
    array, _, tasks = name.rstrip("]").partition("_[")
    if not tasks:
        return [name]
    spans = [re.match(r"(\d+)(?:-(\d+))?(?::(\d+))?", span).groups() for span in tasks.split(",")]
    return [f"{array}_{task}" for a, b, step in spans for task in range(int(a), int(b or a) + 1, int(step or 1))]


def test_an_account_memory_limit(served):
    database = served("group-memory-limit")
    attempt = attempt_of(database, "8_0")
    blocker = attempt["scene"]["blocker"]
    assert attempt["wait_seconds"] == 38
    assert reason_of(attempt) == ["yes", "limit", "AssocGrpMemLimit", "genomics", "certain"]
    assert [round(blocker[key] / GIB) for key in ("in_use", "cap", "needs")] == [2897, 3360, 560]
    assert held_by(blocker["holders"]) == [("2", 1420), ("1", 933), ("3", 480), ("4", 64)]
    assert [attempt["scene"]["funnel"][key] for key in ("in_partition", "with_room")] == [8, 6]
    assert [(each["in_use"], each["cap"]) for each in attempt["scene"]["not_this"]["limits"]] == [(230, 364)]
    assert advice_of(attempt) == {("user", "--mem=463G"), ("administrator", "GrpTRES=mem=3457G")}
    text = told(database, "8_0")
    assert "5000M per CPU x 191 CPUs" in text
    assert "job 3 480G your own job" in text
    assert "started on cn01, when job 3 ended and gave back 480G" in text


def test_a_job_that_no_node_can_hold(served):
    database = served("impossible-memory")
    attempt = attempt_of(database, "2")
    assert (attempt["state"], attempt["wait_seconds"]) == ("waiting", 104)
    assert reason_of(attempt) == ["no", "impossible_request", "mem", "", "certain"]
    assert advice_of(attempt) == {("user", "--mem=256G"), ("user", "-p bigmem")}
    text = told(database, "2")
    assert text.startswith("Job 2 will never start as it stands. It asks for 400000M (391G) on one node")
    for fact in (
        "the largest node in partition batch has 256G",
        "submitted to bigmem, moved since",
        "4 in batch > 4 have 60 CPUs > 0 have 391G, even when empty",
        "b[02-04] were idle because they were kept for job 11",
        "--mem=256G or less would have started it at once",
        "(on fat01), but was full until Jan 7 07:31 at the latest",
        "job 3, in partition capped, has the same fault",
    ):
        assert fact in text


def test_jobs_that_take_a_whole_nodes_memory(served):
    database = served("idle-cpus-no-memory")
    attempt = attempt_of(database, "7")
    blocker = attempt["scene"]["blocker"]
    assert attempt["wait_seconds"] == 38
    assert reason_of(attempt) == ["no", "resources", "mem", "", "certain"]
    assert (blocker["held"]["cpus"], blocker["size"]["cpus"], blocker["held"]["mem_mb"]) == (6, 120, 768 * GIB)
    assert held_by(blocker["holders"]) == [(str(job), 128) for job in range(1, 7)]
    assert advice_of(attempt) == {
        ("user", "-p work,staging"),
        ("user", "--mem-per-cpu=6553M"),
        ("administrator", "DefMemPerCPU=6553"),
    }
    text = told(database, "7")
    for fact in (
        "114 of 120 CPUs idle",
        "started on w01, when job 1 ended",
        "io[01-03] were idle, but they belong to partition staging",
        "On this job alone it would not have helped",
    ):
        assert fact in text


def test_nodes_kept_for_a_job_ahead(served):
    database = served("no-time-limits")
    attempt = attempt_of(database, "6")
    rival = attempt["scene"]["blocker"]["kept_for"]
    assert attempt["wait_seconds"] == 47
    assert reason_of(attempt) == ["yes", "priority_reservation", "", "5", "inferred"]
    assert (rival["needs_nodes"], rival["kept"]["names"], rival["waits_for_job"]) == (4, "s[02-04]", "4")
    assert (rival["planned_start"][11:16], rival["priority"], rival["own_priority"]) == ("17:32", 1000, 1000)
    assert advice_of(attempt) == {("user", "--time=9:00:00")}
    text = told(database, "6")
    for fact in ("most likely", "job 5 was cancelled", "backfill pass, within 30s", "neither DefaultTime nor MaxTime"):
        assert fact in text


def test_a_wish_for_one_switch(served):
    attempt = attempt_of(served("one-switch"), "5")
    scene = attempt["scene"]
    assert attempt["wait_seconds"] == 27
    assert reason_of(attempt) == ["yes", "topology", "switches", "", "certain"]
    assert scene["funnel"]["with_room"] == 15
    assert [
        (each["name"], each["free"], each["holders"]["largest"][0]["job_id"], each["taken"]["names"])
        for each in scene["blocker"]["switches"]
    ] == [("leaf1", 5, "1", "n03"), ("leaf2", 5, "2", "n09"), ("leaf3", 5, "3", "n15")]
    assert [(each["set_on"], each["in_use"]) for each in scene["not_this"]["limits"]] == [("account turbines", 0)]
    assert advice_of(attempt) == {("user", "--switches=2"), ("user", "-N5"), ("user", "--switches=1@TIME")}


@pytest.mark.parametrize("name", ALL_RECORDINGS)
def test_every_job_has_the_verdicts_of_the_report(served, tmp_path, name):
    database = served(name)
    run_swhy("report", *database.options, "--all-intervals", "--out", tmp_path / "report")
    reported = collections.defaultdict(list)
    for row in rows(tmp_path / "report/intervals.csv"):
        for job in tasks_of(row["job_id"]):
            reported[job].append([row[key] for key in ["start", "end", *VERDICT]])
    assert reported

    for job, answer in zip(reported, ask(database, *reported)):
        spells = [spell for attempt in answer["attempts"] for spell in attempt["intervals"]]
        assert [[spell[key] for key in ["start", "end", *VERDICT]] for spell in spells] == sorted(reported[job]), job
    lines = run_swhy("job", *reported, *database.options).stdout.splitlines()
    assert max(map(len, lines)) <= 100
    assert not [line for line in lines if "(null)" in line or line != line.rstrip()]


def test_a_job_finds_its_own_window_in_any_source(served, bundle):
    database = served("group-memory-limit")
    expected = run_swhy("job", "8_0", *database.options).stdout
    assert run_swhy("job", "8_0", *without_window(database)).stdout == expected
    assert run_swhy("job", "8_0", "--input", bundle("group-memory-limit")).stdout == expected


def test_a_second_blocker_takes_the_place_of_advice_to_raise_the_limit(served):
    attempt = attempt_of(served("limits"), "34")
    assert attempt["main_reason"]["cause"] == "limit"
    assert attempt["scene"]["second_blocker"]["cause"] == "resources"
    assert not attempt["advice"]


def test_a_stored_reason_that_the_verdict_explains_is_no_second_blocker(served):
    attempt = attempt_of(served("odd-jobs"), "31")
    assert attempt["scene"]["second_blocker"] is None
    assert advice_of(attempt) == {("administrator", "2 more licences for solver")}


def test_advice_for_a_later_task_names_the_one_that_would_start(served):
    assert "%3 would have started job 11_3, the first in line" in told(served("limits"), "11_5")


def test_a_time_limit_shorter_than_the_job_then_ran_is_no_advice(served_copy):
    database = served_copy("no-time-limits")
    database.sql("UPDATE damson_job_table SET time_end = time_start + 11 * 3600 WHERE id_job = 6")
    assert not attempt_of(database, "6")["advice"]


def test_advice_is_withheld_where_real_starts_contradict_the_description(served, tmp_path):
    database = served("group-memory-limit")
    conf = (database.recording.folder / "etc/slurm.conf").read_text()
    (tmp_path / "slurm.conf").write_text(re.sub(r"RealMemory=\d+", "RealMemory=600000", conf))
    options = [*database.source, "--slurm-conf", tmp_path / "slurm.conf"]
    (attempt,) = json.loads(run_swhy("job", "8_0", "--json", *options).stdout)["jobs"][0]["attempts"]
    assert (attempt["advice_withheld"], attempt["advice"]) == (True, [])


def test_without_a_description_nothing_is_said_of_nodes(served):
    source = served("no-time-limits").source
    (attempt,) = json.loads(run_swhy("job", "6", "--json", *source).stdout)["jobs"][0]["attempts"]
    assert (attempt["main_reason"]["fits"], attempt["scene"]["funnel"], attempt["advice"]) == ("", None, [])
    assert "--slurm-conf" in run_swhy("job", "6", *source).stdout


def test_arrays_requeues_and_components(served):
    array, requeued, parts = ask(served("odd-jobs"), "18", "5", "32")
    assert [array["array"][key] for key in ("tasks", "started", "waiting")] == [6, 3, 3]
    assert array["attempts"][0]["wait_seconds"] == array["array"]["longest_wait"]
    assert [attempt["state"] for attempt in requeued["attempts"]] == ["started", "started"]
    assert [attempt["job_id"] for attempt in parts["attempts"]] == ["32+0", "32+1"]
    assert "Attempt 2 of 2, after it was preempted." in told(served("odd-jobs"), "5")


def test_a_resize_is_no_new_attempt(served):
    assert attempt_of(served("precedence"), "9")["nodes"] == "shrink[01-02]"
    assert attempt_of(served("precedence"), "14")["scene"]["blocker"]["held"]["cpus"] == 32


def test_a_reused_id_means_the_latest_job_and_says_how_to_ask_for_the_other(served_copy):
    database = served_copy("no-time-limits")
    shifted = ", ".join(f"time_{name} = time_{name} - 30 * 86400" for name in ("submit", "eligible", "start", "end"))
    database.sql(f"UPDATE damson_job_table SET id_job = 6, {shifted} WHERE id_job = 1")
    options = without_window(database)
    text = " ".join(run_swhy("job", "6", *options).stdout.split())
    assert text.startswith("Job 6 waited 47s")
    window = re.search(r"Another job 6 was submitted on 2026-12-03 .* add (-S \S+ -E \S+)", text)[1]
    assert "Queued Thu 2026-12-03" in run_swhy("job", "6", *options, *window.split()).stdout
    both = json.loads(run_swhy("job", "5", "6", "--json", *options).stdout)["jobs"]
    assert [len(job["same_id_submitted"]) for job in both] == [0, 1]


def test_jobs_weeks_apart_are_answered_in_the_order_asked(served_copy):
    database = served_copy("no-time-limits")
    shifted = ", ".join(f"time_{name} = time_{name} - 30 * 86400" for name in ("submit", "eligible", "start", "end"))
    database.sql(f"UPDATE damson_job_table SET {shifted} WHERE id_job = 1")
    jobs = json.loads(run_swhy("job", "6,1", "--json", *without_window(database)).stdout)["jobs"]
    assert [job["attempts"][0]["submit"][:10] for job in jobs] == ["2027-01-02", "2026-12-03"]


@pytest.mark.parametrize("name", ["limits", "maintenance", "precedence", "mixed"])
def test_a_users_copy_names_no_one_else(served, tmp_path, name):
    database = served(name)
    cluster = database.recording.cluster
    owners = dict(
        database.sql(f"SELECT id_job, user FROM {cluster}_job_table JOIN {cluster}_assoc_table USING (id_assoc)")
    )
    reservations = {name for (name,) in database.sql(f"SELECT resv_name FROM {cluster}_resv_table")}
    asked_for = {job for (job,) in database.sql(f"SELECT id_job FROM {cluster}_job_table WHERE id_resv")}
    for user in {owner for job, owner in owners.items() if job not in asked_for}:
        jobs = [job for job, owner in owners.items() if owner == user and job not in asked_for]
        page = tmp_path / f"{user}.html"
        copy = run_swhy("job", *jobs, "--user-copy", "--html", page, *database.options).stdout
        copy += page.read_text().partition("</style>")[2].partition("<script")[0]
        copy += run_swhy("job", *jobs, "--user-copy", "--json", *database.options).stdout
        filtered = run_swhy("job", *jobs, "-u", user, *database.options).stdout
        assert "dministrator" not in copy
        assert not set(re.findall(r"\w+", copy + filtered)) & (set(owners.values()) - {user} | reservations)


def test_a_filter_keeps_other_peoples_jobs_out(served):
    assert "job 8_0 is not among those" in error_of("job", "8_0", "-u", "ana", *served("group-memory-limit").options)


def test_names_stay_text(served_copy, tmp_path):
    database = served_copy("limits")
    name = "<b>\\033[2J'x"
    database.sql(
        "SET @name = CONCAT('<b>', CHAR(27), '[2J''x');"
        "UPDATE fir_job_table SET account = @name WHERE account = 'late';"
        "UPDATE fir_assoc_table SET acct = @name WHERE acct = 'late'"
    )
    text = run_swhy("job", "36", "--html", tmp_path / "page.html", *database.options).stdout
    assert "\033" not in text
    assert name.replace("033", "x1b") in text
    assert "sacctmgr modify account name='<b>" in text
    assert "<b>\\x1b" not in (tmp_path / "page.html").read_text()


def test_the_page_marks_the_blockers_and_is_private(served, tmp_path):
    page = tmp_path / "page.html"
    run_swhy("job", "6", "--html", page, *served("no-time-limits").options)
    marks = re.findall(r'<rect class="marked c-(\w+)"[^>]*><title>([^<]*)', page.read_text())
    assert marks == [("priority_reservation", "job 4"), ("priority_reservation", "kept for job 5"), ("d", "job 6")]
    assert stat.S_IMODE(page.stat().st_mode) == 0o600


@pytest.mark.parametrize(("env", "coloured"), [({"TERM": "xterm"}, True), ({"TERM": "xterm", "NO_COLOR": "1"}, False)])
def test_colour_is_for_terminals(bundle, env, coloured):
    reader, writer = pty.openpty()
    run_swhy("job", "5", "--input", bundle("one-switch"), stdout=writer, env=env)
    assert (b"\033[" in os.read(reader, 4096)) == coloured
    os.close(reader)
    os.close(writer)


@pytest.mark.parametrize("job", ["999", "8_7", "3+1"])
def test_an_unknown_id_says_what_the_source_covers(served, bundle, job):
    database = served("group-memory-limit")
    for source, name in ((database.source, "database"), (["--input", bundle("group-memory-limit")], "bundle")):
        message = error_of("job", job, *source)
        assert re.search(
            rf"job {re.escape(job)} is not on record.*purged; the {name} covers 2027-01-02T\S+ to ", message
        )


def test_known_jobs_are_answered_beside_an_unknown_one(served):
    done = run_swhy("job", "999", "8_0", *served("group-memory-limit").options, status=1)
    assert done.stdout.startswith("Job 8_0 waited")
    assert "job 999" in done.stderr


@pytest.mark.parametrize("words", [[], ["twelve"], ["12_"]])
def test_a_malformed_id_is_wrong_usage(words):
    assert "job" in error_of("job", *words, status=2)


@pytest.mark.parametrize("name", ["odd-jobs", "odd-jobs-26.05"])
def test_the_database_finds_every_kind_of_job_as_its_bundle_does(served, bundle, tmp_path, name):
    """Each job is asked for alone and with no window, so that only the search by id can find it."""
    database = served(name)
    run_swhy("report", *database.options, "--out", tmp_path)
    listed = [job for row in rows(tmp_path / "jobs.csv") for job in tasks_of(row["job_id"])]
    special = {job for job in listed if not job.isdigit() or listed.count(job) > 1}
    assert {"_", "+"} <= set("".join(special)) and any(job.isdigit() for job in special)

    def waits(*words):
        (answer,) = json.loads(run_swhy("job", "--json", *words).stdout)["jobs"]
        return [
            (each["job_id"], each["state"], each["intervals"][:1] and each["intervals"][0]["start"])
            for each in answer["attempts"]
        ]

    for job in special | {re.split("[_+]", job)[0] for job in special}:
        assert waits(job, *without_window(database)) == waits(job, "--input", bundle(name)) != [], job
