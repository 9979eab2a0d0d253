"""The report's figures: that its files agree with each other, and what it tells people to do."""

import csv
import html
import json
import math
import re
import shutil
from collections import Counter
from datetime import datetime

import pytest

from harness import ROOT, contents, error_of
from recording import rows

HELD_BACK = {"limit", "license", "reservation", "topology", "priority_reservation", "scheduler", "unexplained"}
HELD_BACK |= {"impossible_request"}
OTHER_JOBS_MISSING = 64


def total(table, column, **where):
    return sum(int(row[column]) for row in table if all(row[name] == value for name, value in where.items()))


def is_rounded(shown, fraction):
    """Whether "2.5%" or "81%" is that fraction, to the digits shown."""
    if shown == "<0.1%":
        return 0 < fraction < 0.001
    return abs(float(shown[:-1]) - 100 * fraction) <= (0.1 if "." in shown or shown == "0%" else 0.5)


def seconds_of(shown):
    return float(shown[:-1]) * {"s": 1, "m": 60, "h": 3600, "d": 86400}[shown[-1]]


class Report:
    def __init__(self, folder, digest):
        self.folder, self.digest = folder, digest
        self.json = json.loads((folder / "report.json").read_text())
        self.page = (folder / "report.html").read_text()

    def __getitem__(self, name):
        return rows(self.folder / f"{name}.csv")

    def actions(self, kind):
        return [row for row in self["actions"] if row["kind"] == kind]

    def card(self, label):
        return re.search(rf"<b>([^<]*)</b><span>[^<]*{label}", self.page)[1].replace("&lt;", "<")

    def section(self, name):
        return re.search(rf'<section id="{name}">(.*?)</section>', self.page, re.DOTALL)[1]


@pytest.fixture
def report(swhy, tmp_path):
    def run(*options, name="report", status=0):
        done = swhy("report", *options, "--out", tmp_path / name, status=status)
        return Report(tmp_path / name, done.stdout)

    return run


def halves(recording):
    middle = (recording.start + recording.end) // 2
    return ["-S", recording.start, "-E", middle], ["-S", middle, "-E", recording.end]


@pytest.mark.parametrize("name", ["mixed", "idle-cpus-no-memory", "preemptible", "maintenance"])
def test_page_digest_and_json_give_the_figures_of_the_csv_files(report, bundle, name):
    made = report("--input", bundle(name), "--min-interval", "10")
    cpu = Counter()
    for row in made["capacity"]:
        cpu[row["class"]] += int(row["seconds"]) if row["resource"] == "cpu" else 0
    used = cpu["allocated"] / sum(cpu.values())
    idle = sum(cpu[each] for each in HELD_BACK | {"stranded"}) / sum(cpu.values())
    assert made.json["capacity"]["cpu"] == +cpu
    assert made.json["headline"]["idle_while_waiting"] == pytest.approx(idle)
    assert is_rounded(re.search(r"(\S+) of CPU time sat idle", made.digest)[1], idle)
    assert is_rounded(re.search(r"CPU time  (\S+) used", made.digest)[1], used)
    assert is_rounded(made.card("sat idle"), idle) and is_rounded(made.card("was used"), used)

    to_fix = sum(row["status"] == "fix" for row in made["actions"])
    assert made.json["headline"]["things_to_fix"] == to_fix
    assert (f": {to_fix} thing" if to_fix else ": nothing to fix") in made.digest

    waited = total(made["remedies"], "cpu_seconds")
    for remedy in made["remedies"]:
        if int(remedy["cpu_seconds"]):
            shown = re.search(rf"(\S+) (the )?{remedy['remedy']}", made.digest.split("Remedy")[1])[1]
            assert is_rounded(shown, int(remedy["cpu_seconds"]) / waited)

    everyone = next(row for row in made["service"] if not row["partition"] + row["size"] + row["time_limit"])
    assert made.json["headline"]["wait_p90"] == int(everyone["p90"])
    assert seconds_of(made.card("median wait")) == pytest.approx(int(everyone["p50"]), abs=30)
    assert f"of {total(made['self_audit'], 'starts'):,} starts replay cleanly" in made.digest
    listed = re.search(r"intervals.csv lists (\S+) of findings", made.digest)[1]
    assert is_rounded(listed, made.json["totals"]["listed"] / made.json["totals"]["findings"])


@pytest.mark.parametrize("name", ["mixed", "limits", "preemptible", "gpu-shapes"])
def test_every_table_adds_up_to_the_ledgers(report, bundle, name):
    made = report("--input", bundle(name))
    eligible = [row for row in made["summary"] if row["cause"] != "not_eligible"]
    for column in ("seconds", "cpu_seconds", "gpu_seconds"):
        expected = total(eligible, column)
        assert total(made["remedies"], column) == total(made["sharing"], column) == expected
        assert total(made["accounts"], column, depth="0") == expected
        assert total(made["causes"], column) == total(made["waiting"], column)
        short = total([row for row in made["shortage"] if row["node_group"]], column)
        assert short == pytest.approx(total(eligible, column, cause="resources"), abs=50)
    assert total(made["histograms"], "jobs") == total(made["accounts"], "jobs", depth="0") == made.json["jobs"]
    for cause in HELD_BACK - {"impossible_request"}:
        idle = total(made["capacity"], "seconds", resource="cpu", **{"class": cause})
        assert total(made["actions"], "idle_cpu_seconds", cause=cause) == idle
    for status in ("fix", "minor", "expected"):
        ranked = [row for row in made["actions"] if row["status"] == status and row["kind"] != "never_starts"]
        assert ranked == sorted(ranked, key=lambda row: -int(row["weight"]))


def test_percentiles_count_jobs_that_were_cancelled_or_still_wait(report, bundle):
    made = report("--input", bundle("no-time-limits"))
    everyone = made["service"][0]
    waits = sorted(int(row["wait_seconds"]) for row in made["jobs"])
    waits = [0] * (int(everyone["jobs"]) - len(waits)) + waits
    assert int(everyone["cancelled"]) and int(everyone["waiting"])
    assert int(everyone["jobs"]) == len(rows(bundle("no-time-limits") / "jobs.csv"))
    for percent in (50, 90):
        exact = waits[math.ceil(len(waits) * percent / 100) - 1]
        assert int(everyone[f"p{percent}"]) == pytest.approx(exact, rel=0.0625)


def test_histograms_of_adjacent_periods_merge_into_that_of_both(report, served, bundle):
    def counted(made, outcomes):
        counts = Counter()
        for row in made["histograms"]:
            if row["outcome"] in outcomes:
                counts[row["partition"], row["size"], row["outcome"], row["from"]] += int(row["jobs"])
        return counts

    first, second = (
        report("--input", bundle("limits"), *window, name=str(window[1]))
        for window in halves(served("limits").recording)
    )
    every = ("started", "cancelled", "waiting")
    assert counted(first, ("waiting",))
    assert counted(first, every[:2]) + counted(second, every) == counted(report("--input", bundle("limits")), every)


@pytest.mark.parametrize(
    ("name", "kind", "status", "words"),
    [
        ("group-memory-limit", "limit", "fix", "behind GrpTRES mem=3360G on account genomics"),
        ("idle-cpus-no-memory", "no_default_memory", "fix", "DefMemPerCPU=6553"),
        ("impossible-memory", "never_starts", "fix", "2 jobs of 1 user can never start"),
        ("no-time-limits", "no_time_limit", "fix", "DefaultTime"),
        ("one-switch", "switches", "fix", "max_switch_wait"),
        ("backfill-depth", "backfill_depth", "fix", "bf_max_job"),
        ("maintenance", "maintenance", "expected", "draining for maintenance on Jan 2"),
    ],
)
def test_each_complaint_leads_to_its_action(report, bundle, name, kind, status, words):
    made = report("--input", bundle(name))
    action = next(row for row in made.actions(kind) if words in row["problem"] + row["advice"])
    assert action["status"] == status and int(action["users"]) and action["example_job"]
    assert action["problem"] in made.digest and action["problem"] in html.unescape(made.section("to-do"))


def test_jobs_that_never_start_are_listed_by_user_and_fault_with_the_fix(report, bundle):
    made = report("--input", bundle("impossible-memory"))
    row = next(row for row in made["never_starts"] if row["example_job"] == "2")
    assert (row["partition"], row["detail"], row["jobs"]) == ("batch", "mem", "1")
    assert "--mem=256G" in row["fix"] and f"<td>{row['user']}</td>" in made.section("never-starts")

    review = report("--input", bundle("impossible-memory"), "--capacity-review", name="review")
    assert re.findall(r'<section id="(.*?)"', review.page)[:4] == ["verdict", "shortage", "service", "trend"]
    assert f">{row['user']}<" not in review.page


def test_a_limit_is_followed_against_its_cap(report, bundle):
    samples = [row for row in report("--input", bundle("group-memory-limit"))["limits"] if "GrpMem" in row["key"]]
    assert {int(row["cap"]) for row in samples} == {3360 * 1024}
    assert max(int(row["in_use"]) for row in samples) <= 3360 * 1024
    assert 2897 in {round(int(row["in_use"]) / 1024) for row in samples}


def test_preemptible_work_is_kept_apart(report, bundle):
    made = report("--input", bundle("preemptible"))
    preempted = [row for row in rows(bundle("preemptible") / "jobs.csv") if row["state"] == "8"]
    assert total(made["sharing"], "preempted_jobs", role="preemptible") == len(preempted) > 0
    assert total(made["sharing"], "jobs", role="owner") and "preemptible work left out" in made.digest


def test_hardware_and_limits_are_recorded_with_their_changes(report, bundle):
    grown = report("--input", bundle("nodes-added")).json
    counts = [re.search(r"from (\d+) to (\d+) nodes", change["text"]) for change in grown["changes"]]
    assert counts and all(int(count[1]) < int(count[2]) for count in counts)
    limits = report("--input", bundle("group-memory-limit"), name="limits").json["limits"]
    assert {"owner": "account genomics", "name": "GrpTRES mem", "value": "3360G"} in limits


def test_sdiag_reports_fill_the_scheduler_section(report, served, bundle):
    sdiag = next((served("backfill-depth").recording.folder / "exports").glob("sdiag*"))
    made = report("--input", bundle("backfill-depth"), "--sdiag", sdiag)
    measures = {row["measure"]: float(row["value"]) for row in made["scheduler"]}
    assert measures["reports"] > 2 and made["backfill"]
    assert "bf_max_job" in made.section("scheduler") and "<svg" in made.section("scheduler")


@pytest.mark.parametrize("anonymize", [[], ["--anonymize"]])
def test_what_is_intended_leaves_the_actions_but_not_the_totals(report, bundle, anonymize):
    source = ["--input", bundle("group-memory-limit"), *anonymize]
    plain = report(*source)
    one = report(*source, "--intended", "account=Genomics AssocGrpCpuLimit", name="one")
    both = report(*source, "--intended", "account=genomics GrpTRES", name="both")
    partition = report(*source, "--intended", "partition=compute", name="partition")
    assert [len(each.actions("limit")) for each in (plain, one, both, partition)] == [2, 1, 0, 0]
    assert both["summary"] == plain["summary"] and both["capacity"] == plain["capacity"]
    assert "marked as intended" in both.page


def test_advice_is_withheld_where_the_self_audit_is_poor(report, served, tmp_path):
    source = served("group-memory-limit")
    conf = (source.recording.folder / "etc/slurm.conf").read_text()
    (tmp_path / "slurm.conf").write_text(re.sub(r"RealMemory=\d+", "RealMemory=600000", conf))
    made = report(*source.options, "--slurm-conf", tmp_path / "slurm.conf", "--alert", "audit", status=3)
    assert made["actions"] and not any(row["advice"] for row in made["actions"])
    assert "advice is withheld" in made.digest and "failed the self-audit" in made.digest


def test_without_a_description_nothing_is_claimed_about_idle_capacity(report, served):
    source = served("group-memory-limit")
    made = report(*source.source, "-S", source.recording.start, "-E", source.recording.end)
    assert not made["capacity"] and not made["shortage"] and made.json["headline"]["idle_while_waiting"] is None
    assert made.actions("limit") and total(made["actions"], "idle_cpu_seconds") == 0
    assert "sat idle" not in made.digest + made.page and "--slurm-conf" in made.digest


@pytest.mark.parametrize("change", ["DELETE FROM {}", "DELETE FROM {} WHERE time_start != time_submit"])
def test_an_empty_window_or_one_without_waiting_gives_a_sensible_report(report, served_copy, change):
    source = served_copy("group-memory-limit")
    source.sql(change.format(f"{source.recording.cluster}_job_table"))
    made = report(*source.options, "--alert", "idle=0,impossible,unexplained=0,audit")
    assert made.digest.splitlines()[0].endswith("nothing to fix; no job waited")
    assert not made["actions"] and "No eligible job waited." in made.section("waiting")
    assert not re.search(r"\b(nan|inf|null)\b", made.digest + made.page.split("<script>")[0])


def test_results_do_not_depend_on_the_threads(report, bundle):
    one, many = (report("--input", bundle("mixed"), "--threads", count, name=count) for count in ("1", "8"))
    assert contents(one.folder) == contents(many.folder)


def test_the_previous_period_gives_each_action_its_age(swhy, served, bundle, tmp_path):
    end = served("group-memory-limit").recording.end
    made = []
    for start in (end - 30, end - 20, end - 10):
        options = ["--input", bundle("group-memory-limit"), "-S", start, "-E", start + 10]
        done = swhy("report", *options, "--out", tmp_path / "%s", "--url", "https://example.org/%s")
        made.append(Report(tmp_path / str(start), done.stdout))
    ages = [each.actions("limit")[0] for each in made]
    assert [(row["new"], row["periods"]) for row in ages] == [("", "1"), ("no", "2"), ("no", "3")]
    assert {datetime.fromisoformat(row["since"]).timestamp() for row in ages} == {end - 30}
    assert "(was " in made[1].digest and "(2-period mean" in made[2].digest and "1 3rd time" in made[2].digest
    assert made[2].digest.endswith(f"https://example.org/{end - 10}/report.html\n")


def test_reports_of_an_anonymized_bundle_compare_with_each_other(swhy, report, bundle, tmp_path):
    swhy("export", "--input", bundle("one-switch"), "--anonymize", "--out", tmp_path / "bundle")
    before = report("--input", tmp_path / "bundle", name="before")
    assert "(same)" in report("--input", tmp_path / "bundle", "--compare", before.folder).digest


def test_an_action_that_the_compared_report_lacks_is_new(report, served, bundle):
    start = served("one-switch").recording.start
    before = report("--input", bundle("one-switch"), "-E", start + 3, name="before")
    after = report("--input", bundle("one-switch"), "-S", start + 3, "--compare", before.folder)
    assert after.actions("switches")[0]["new"] == "yes" and "1 NEW" in after.digest


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda text: text[:100], "report.json:"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "needs a newer swhy"),
        (lambda text: text.replace('"starts": ', '"starts": -'), '"starts" is missing or malformed'),
        (lambda text: text.replace('"cluster": "', '"cluster": "x'), "is of another cluster"),
        (lambda text: text.replace('"scope": "', '"scope": "user=x'), "other filters"),
        (lambda text: "[]", "was not written by swhy report"),
    ],
)
def test_a_named_report_that_cannot_be_compared_is_refused(report, bundle, tmp_path, spoil, words):
    source = ["--input", bundle("one-switch")]
    file = report(*source).folder / "report.json"
    file.write_text(spoil(file.read_text()))
    assert words in error_of("report", *source, "--compare", file.parent, "--out", tmp_path / "next")


def test_a_spoilt_previous_period_does_not_stop_the_cron_job(swhy, served, bundle, tmp_path):
    start = served("one-switch").recording.start + 10
    (tmp_path / str(start - 10)).mkdir()
    (tmp_path / str(start - 10) / "report.json").write_text("{")
    done = swhy("report", "--input", bundle("one-switch"), "-S", start, "-E", start + 10, "--out", tmp_path / "%s")
    assert "no comparison with the previous period" in done.stderr


@pytest.mark.parametrize(
    ("alert", "status"),
    [("impossible", 3), ("impossible=2", 0), ("idle=1%", 3), ("idle=90", 0), ("stale,audit", 0), ("all", 3)],
)
def test_a_crossed_threshold_gives_status_3_and_the_report_all_the_same(report, bundle, alert, status):
    made = report("--input", bundle("impossible-memory"), "--alert", alert, status=status)
    assert ("\nALERT" in made.digest) == (status == 3) and made["actions"]


def test_stale_records_are_told_in_the_digest_and_can_alert(report, served, tmp_path):
    source = served("one-switch")
    sacct = (source.recording.folder / "exports/sacct.txt").read_text()
    (tmp_path / "sacct.txt").write_text(re.sub(r"\b\d{4}(-\d\d-\d\dT)", r"2020\1", sacct))
    made = report("--sacct", tmp_path / "sacct.txt", "-E", "2021-01-01", "--alert", "stale", status=3)
    assert made.json["stale"] and "ALERT     the records stop" in made.digest
    assert "an old dump" in made.section("verdict")


@pytest.mark.parametrize(
    "option",
    ["--alert=idel", "--alert=idle=x", "--alert=idle=101", "--alert=stale=1", "--intended=x", "--intended=qos=a Foo"],
)
def test_a_malformed_threshold_or_intention_is_wrong_usage(bundle, tmp_path, option):
    line = error_of("report", "--input", bundle("one-switch"), "--out", tmp_path / "out", option, status=2)
    assert option.split("=", 1)[1] in line and not (tmp_path / "out").exists()


def test_metrics_hold_the_figures_of_the_report(report, bundle, tmp_path):
    made = report("--input", bundle("impossible-memory"), "--prometheus", tmp_path / "{cluster}.prom", "--mode", "644")
    file = tmp_path / "birch.prom"
    samples = [line.rsplit(" ", 1) for line in file.read_text().splitlines() if not line.startswith("#")]
    metrics = {name: float(value) for name, value in samples}
    assert len(metrics) == len(samples) and file.stat().st_mode & 0o777 == 0o644
    assert metrics['swhy_impossible_jobs{cluster="birch"}'] == total(made["never_starts"], "jobs")
    for row in made["causes"]:
        assert metrics[f'swhy_waiting_seconds{{cluster="birch",cause="{row["cause"]}"}}'] == int(row["seconds"])


def test_each_of_several_clusters_gets_its_own_metrics(swhy, served_copy, tmp_path):
    source = served_copy("one-switch", "impossible-memory")
    window = ["-S", source.recording.start, "-E", source.recording.end]
    swhy("report", *source.source, *window, "-M", "all", "--out", tmp_path, "--prometheus", tmp_path / "swhy.prom")
    assert {file.name for file in tmp_path.glob("*.prom")} == {"swhy-birch.prom", "swhy-elm.prom"}


def test_missing_jobs_withhold_every_claim_about_idle_capacity(report, bundle, tmp_path):
    folder = shutil.copytree(bundle("idle-cpus-no-memory"), tmp_path / "bundle")
    (manifest,) = rows(folder / "manifest.csv")
    manifest["gaps"] = str(int(manifest["gaps"]) | OTHER_JOBS_MISSING)
    (folder / "manifest.csv").write_text(f"{','.join(manifest)}\n{','.join(manifest.values())}\n")
    made = report("--input", folder)
    assert not made["capacity"] and total(made["actions"], "idle_cpu_seconds") == 0
    assert "sat idle" not in made.digest + made.page and "Jobs are missing" in made.digest


def test_metrics_that_cannot_be_written_leave_the_run_partly_done(report, bundle, tmp_path):
    assert report("--input", bundle("one-switch"), "--prometheus", tmp_path / "no/such.prom", status=4)["actions"]


def test_the_schema_describes_every_file_and_column(report, bundle):
    made = report("--input", bundle("mixed"), "--nodes")
    sections = re.split(r"^## ", (ROOT / "schemas/report.md").read_text(), flags=re.MULTILINE)
    described = {section.split("\n")[0]: set(re.findall(r"`(\w+)`", section + sections[0])) for section in sections}
    for file in set(made.folder.glob("*.csv")) - set(made.folder.glob("trend-*")):
        assert set(next(csv.reader(file.open()))) - described[file.name] == set(), file.name
    lists = [value[0] for value in made.json.values() if isinstance(value, list) and value]
    assert {name for each in [made.json, made.json["headline"], *lists] for name in each} <= described["report.json"]
    for link in re.findall(r'href="([^#d][^"]*)"', made.page):
        assert (made.folder / link).is_file()


def test_untyped_gpus_are_named_in_words(report, served, tmp_path):
    conf = tmp_path / "slurm.conf"
    nodes = "NodeName=a Gres=gpu:1\nNodeName=b Gres=gpu:4\nNodeName=c Gres=gpu:a100:2"
    conf.write_text(f"GresTypes=gpu\nNodeName=DEFAULT CPUs=8 RealMemory=1024\n{nodes}\nPartitionName=p Nodes=ALL\n")
    groups = {group["name"] for group in report(*served("limits").options, "--slurm-conf", conf).json["groups"]}
    assert {"p 8c 1G 1 GPU", "p 8c 1G 4 GPUs", "p 8c 1G 2xa100"} <= groups


@pytest.mark.parametrize("option", ["-u", "-A", "-r", "-q"])
def test_a_filter_that_matches_nothing_is_not_taken_for_good_news(report, bundle, option):
    made = report("--input", bundle("limits"), option, "mistyped")
    assert "filter matches no job" in made.digest and "filter matches no job" in made.page
