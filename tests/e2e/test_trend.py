"""swhy trend, from report folders."""

import csv
import json
import os
import re
import shutil
from collections import Counter
from datetime import datetime, timedelta

import pytest

from harness import contents, error_of, run_swhy
from recording import rows

DAYS = ["02", "03", "04", "05", "06", "07", "08", "09"]


@pytest.fixture(scope="module")
def whole(week, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    run_swhy(*week.report("02", "09", folder))
    return folder


@pytest.fixture(scope="module")
def days(week, tmp_path_factory):
    folder = tmp_path_factory.mktemp("days")
    for start, end in zip(DAYS, DAYS[1:]):
        run_swhy(*week.report(start, end, folder / start))
    return folder


def trend(*words, **options):
    return list(csv.DictReader(run_swhy("trend", *words, "--csv", **options).stdout.splitlines()))


def sums(path, *keys, amount="seconds"):
    total = Counter()
    for row in rows(path):
        total[tuple(row[key] for key in keys)] += int(row[amount])
    return total


def moved(folder, target, weeks):
    """A copy of a report, as if it were of another week."""
    shutil.copytree(folder, target)
    for name in ("report.json", "trend-totals.csv", "trend-days.csv", "trend-hours.csv"):
        text = re.sub(
            r"\d{4}-\d\d-\d\d(?=T)",
            lambda day: str(datetime.fromisoformat(day[0]).date() + timedelta(weeks=weeks)),
            (target / name).read_text(),
        )
        (target / name).write_text(text)
    return target


def edit_recap(folder, change):
    recap = json.loads((folder / "report.json").read_text())
    change(recap)
    (folder / "report.json").write_text(json.dumps(recap))


def test_one_report_gives_its_own_figures(swhy, whole, tmp_path):
    swhy("trend", whole, "--out", tmp_path)
    recap = json.loads((whole / "report.json").read_text())
    [row] = rows(tmp_path / "trend.csv")
    assert (row["period"], row["covered_seconds"]) == ("2026-W10", str(7 * 86400))
    for figure in ("wait_p50", "wait_p90", "idle_while_waiting", "cpu_used", "gpu_used"):
        assert float(row[figure]) == pytest.approx(recap["headline"][figure], abs=1e-4)
    assert (row["scarce_resource"], row["scarce_group"]) == (recap["scarce_resource"], recap["scarce_group"])
    for name, keys in (("waiting", ["partition", "cause"]), ("capacity", ["node_group", "resource", "class"])):
        assert sums(tmp_path / f"{name}.csv", *keys) == sums(whole / f"{name}.csv", *keys)
    idle = sums(tmp_path / "actions.csv", "key", amount="idle_cpu_seconds")
    listed = {(action["key"],): action["idle"].get("cpu", 0) for action in recap["actions"]}
    # A report lists only the impossible jobs that are left at its end, and a trend counts them all.
    assert dict(idle) | {("never_starts",): 0} == listed


@pytest.mark.parametrize("unit", ["day", "week"])
def test_slices_give_the_trend_of_one_run(swhy, whole, days, tmp_path, unit):
    swhy("trend", whole, "--by", unit, "--out", tmp_path / "whole")
    swhy("trend", days, "--by", unit, "--out", tmp_path / "days")
    for once, sliced in zip(rows(tmp_path / "whole/trend.csv"), rows(tmp_path / "days/trend.csv")):
        for column in ("period", "covered_seconds", "cpu_seconds", "cpu_used", "wait_p50", "wait_p90", "wait_p99"):
            assert sliced[column] == once[column]
        for column in ("started", "still_waiting", "scarce_resource", "scarce_group", "changes"):
            assert sliced[column] == once[column]
    for name, keys, amount in (
        ("waiting", ["cause"], "seconds"),
        ("shortage", ["node_group", "resource"], "cpu_seconds"),
        ("actions", ["key"], "idle_cpu_seconds"),
    ):
        once, sliced = (
            sums(tmp_path / f"{run}/{name}.csv", "period", *keys, amount=amount) for run in ("whole", "days")
        )
        assert all(abs(once[key] - sliced[key]) <= 0.005 * sum(once.values()) for key in once | sliced)


def test_hours_days_and_totals_agree(whole, tmp_path):
    shutil.copytree(whole, tmp_path, dirs_exist_ok=True)
    for coarse in (tmp_path / "trend-totals.csv", tmp_path / "trend-days.csv"):
        coarse.write_text(coarse.read_text().splitlines()[0])
        assert all(trend(tmp_path, "--by", unit) == trend(whole, "--by", unit) for unit in ("day", "week"))
    [by_week] = trend(whole)
    by_day = trend(whole, "--by", "day")
    for column in ("covered_seconds", "cpu_seconds", "wait_seconds", "started", "cancelled"):
        assert sum(int(day[column]) for day in by_day) == int(by_week[column])
    assert by_day[-1]["still_waiting"] == by_week["still_waiting"]


def test_overlapping_reports_count_once_and_the_last_written_wins(whole, days, tmp_path):
    assert trend(whole, whole) == trend(whole)
    shutil.copytree(whole, tmp_path / "whole")
    os.utime(tmp_path / "whole/report.json", (0, 0))
    assert trend(tmp_path, days) == trend(days)
    os.utime(tmp_path / "whole/report.json")
    assert trend(days, tmp_path) == trend(whole)


def test_threads_read_folders_alike(days):
    alone = trend(days, "--threads", 1)
    assert all(trend(days, "--threads", 8) == alone for _ in range(30))


def test_minutes_of_a_later_report_do_not_displace_an_hour(swhy, week, days, tmp_path):
    swhy(*week.report("02T10:10", "02T10:20", tmp_path))
    assert trend(days / "02", tmp_path) == trend(days / "02")
    assert trend(tmp_path)[0]["covered_seconds"] == "600"


def test_a_week_is_divided_between_months(whole, tmp_path):
    folder = moved(whole, tmp_path / "easter", 4)
    by_day = [int(day["wait_seconds"]) for day in trend(folder, "--by", "day")]
    for unit, labels in (("month", ["2026-03", "2026-04"]), ("quarter", ["2026-Q1", "2026-Q2"])):
        periods = [(row["period"], int(row["wait_seconds"])) for row in trend(folder, "--by", unit)]
        assert periods == list(zip(labels, [sum(by_day[:2]), sum(by_day[2:])]))


def test_a_zone_half_an_hour_off_loses_nothing(whole):
    total = int(trend(whole)[0]["wait_seconds"])
    assert sum(int(day["wait_seconds"]) for day in trend(whole, "--by", "day", env={"TZ": "Asia/Kolkata"})) == total


def test_gaps_are_gaps(swhy, days, tmp_path):
    text = swhy("trend", days / "02", days / "05", "--by", "day", "--out", tmp_path).stdout
    assert "2 with no report" in text and re.search(r"^2026-03-03 +gap$", text, re.MULTILINE)
    gap = rows(tmp_path / "trend.csv")[1]
    assert (gap["covered_seconds"], gap["wait_seconds"], gap["cpu_used"], gap["wait_p50"]) == ("0", "", "", "")
    assert 'class="gap"' in (tmp_path / "trend.html").read_text()
    assert re.search(r"^2026-W10 +29% ", swhy("trend", days / "02", days / "05").stdout, re.MULTILINE)


def test_actions_recur_and_changes_between_reports_are_marked(swhy, whole, tmp_path):
    def upgrade(recap):
        recap["groups"][0]["nodes"] += 10
        recap["limits"][0]["value"] = "<b>12345"

    edit_recap(moved(whole, tmp_path / "later", 2), upgrade)
    text = swhy("trend", whole, tmp_path / "later", "--out", tmp_path / "trend").stdout
    assert re.search(r"^Recurring actions\n2 weeks ", text, re.MULTILINE) and "2026-W12   *" in text
    assert all(len(line) <= 100 for line in text.splitlines())
    found = {
        row["kind"]: row["text"]
        for row in rows(tmp_path / "trend/changes.csv")
        if row["time"] == "2026-03-16T00:00:00+00:00"
    }
    assert found["hardware"] == "nodes from 212 to 222" and found["limit"].endswith(" to <b>12345")
    page = (tmp_path / "trend/trend.html").read_text()
    assert "&lt;b&gt;12345" in page and "<b>12345" not in page


def test_a_change_that_a_report_saw_is_marked_once(swhy, bundle, tmp_path):
    swhy("report", "--input", bundle("nodes-added"), "--out", tmp_path / "whole")
    recap = json.loads((tmp_path / "whole/report.json").read_text())
    cut = recap["changes"][0]["time"]
    swhy("report", "--input", bundle("nodes-added"), "-E", cut, "--out", tmp_path / "parts/1")
    swhy("report", "--input", bundle("nodes-added"), "-S", cut, "--out", tmp_path / "parts/2")
    assert trend(tmp_path / "parts")[0]["changes"] == trend(tmp_path / "whole")[0]["changes"] != ""


@pytest.mark.parametrize("option", [["-r", "gpu"], ["--anonymize"]])
def test_filtered_and_anonymised_reports_are_left_out(swhy, week, days, tmp_path, option):
    swhy(*week.report("02", "04", tmp_path), *option)
    done = swhy("trend", days / "02", tmp_path)
    assert done.stdout == swhy("trend", days / "02").stdout and f"{tmp_path} is left out" in done.stderr
    assert "no report of a whole cluster" in swhy("trend", tmp_path, status=1).stderr


def test_clusters_and_times_can_be_chosen(swhy, week, days, bundle, tmp_path):
    swhy("report", "--input", bundle("limits"), "--out", tmp_path / "other")
    assert len({row["cluster"] for row in trend(days, tmp_path)}) == 2
    assert trend(days, tmp_path, "-M", week.cluster.upper()) == trend(days)
    assert trend(days, "--by", "day", "-S", "2026-03-03T12:00", "-E", "2026-03-05") == trend(days, "--by", "day")[1:3]
    assert "no report of cluster nowhere" in error_of("trend", days, "-M", f"{week.cluster},nowhere", status=4)


def test_settings_for_reports_do_not_steer_a_trend(swhy, days, tmp_path):
    (tmp_path / "swhy.conf").write_text(f"out = reports\nstarttime = now-1days\nstore = host={tmp_path}\n")
    assert trend(days, "--config", tmp_path / "swhy.conf") == trend(days)
    assert list(contents(tmp_path)) == ["swhy.conf"]


def test_the_weekly_page_shows_the_last_thirteen_weeks(swhy, week, whole, tmp_path):
    for name, weeks in (("2025-W49", -13), ("2025-W50", -12), ("2026-W08", -2), ("2026-W11", 1)):
        moved(whole, tmp_path / name, weeks)
    (tmp_path / "2026-W09").mkdir()
    (tmp_path / "2026-W09/report.json").write_text("{")
    swhy(*week.report("02", "03", tmp_path / "%G-W%V"))
    section = re.search(r'<section id="trend">.*?</section>', (tmp_path / "2026-W10/report.html").read_text(), re.S)[0]
    assert set(re.findall(r"<title>(\d+-W\d+)", section)) == {"2025-W50", "2025-W51", "2025-W52"} | {
        f"2026-W{number:02}" for number in range(1, 11)
    }
    assert section.count('class="gap"') == 2 * 10


@pytest.mark.parametrize(
    "name, old, new, says",
    [
        ("report.json", '"version": 1', '"version": 9', "needs a newer swhy"),
        ("report.json", '"window"', '"widow"', "report.json"),
        ("trend-totals.csv", ",waiting,", ",wishing,", "trend-totals.csv:2: there is no book named 'wishing'"),
        ("trend-totals.csv", "2026-03-02T", "Monday ", "is not a time"),
        ("trend-totals.csv", "amounts", "sums", "no column amounts"),
    ],
)
def test_a_damaged_folder_is_named(days, tmp_path, name, old, new, says):
    shutil.copytree(days / "02", tmp_path / "02")
    path = tmp_path / "02" / name
    path.write_text(path.read_text().replace(old, new))
    assert says in error_of("trend", tmp_path)


def test_wrong_usage(days, tmp_path):
    assert "either report folders or --store" in error_of("trend", status=2)
    assert "either report folders or --store" in error_of("trend", days, "--store", f"host={tmp_path}", status=2)
    assert "is not day, week, month or quarter" in error_of("trend", days, "--by", "fortnight", status=2)
    assert "holds no report" in error_of("trend", tmp_path)
    assert "No such file" in error_of("trend", tmp_path / "missing")
    assert "no report of a whole cluster in that time" in error_of("trend", days, "-S", "2026-06-01")
    error_of("trend", days, "--out", days / "02")


def test_a_report_on_purged_records_says_so_and_displaces_nothing(swhy, served_copy, tmp_path):
    database = served_copy("limits")
    midnight = database.recording.start // 86400 * 86400
    words = ["report", *database.options, "-S", midnight - 9 * 86400, "-E", midnight - 8 * 86400, "--out"]
    times = ("submit", "eligible", "start", "end")
    earlier = ", ".join(f"time_{name} = time_{name} - 9 * 86400 * (time_{name} > 0)" for name in times)
    database.sql(f"UPDATE fir_job_table SET {earlier} WHERE id_job < 20")
    assert "The jobs begin" not in swhy(*words, tmp_path / "whole").stdout
    database.sql("DELETE FROM fir_job_table WHERE id_job < 20")
    assert "were older ones purged" in " ".join(swhy(*words, tmp_path / "again").stdout.split())
    assert swhy("trend", tmp_path).stdout == swhy("trend", tmp_path / "whole").stdout
