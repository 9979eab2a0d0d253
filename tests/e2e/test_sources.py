"""Which cluster, window and description a run gets, seen through swhy export."""

import json
import os
import pty
import re
import subprocess

import pytest

from harness import RECORDINGS, SWHY, contents, environment, error_of
from recording import Recording, rows, stamp


def window_of(done):
    return re.search(r", (\S+) to (\S+):", done.stdout).groups()


def nodes_of(bundle):
    return [row["name"] for row in rows(bundle / "nodes.csv")]


@pytest.fixture(scope="module")
def two(served_copy):
    """One database with two clusters."""
    names = ["one-switch", "impossible-memory"]
    return served_copy(*names).source, [Recording(RECORDINGS / name) for name in names]


@pytest.fixture(scope="module")
def old_dump(served_copy):
    """Its jobs were submitted from 2020-03-01T12:00:00 UTC on, and nothing has happened since."""
    old = served_copy("one-switch")
    table = f"{old.recording.cluster}_job_table"
    shift = int(old.sql(f"SELECT MIN(time_submit) FROM {table}")[0][0]) - 1583064000
    columns = ["time_submit", "time_eligible", "time_start", "time_end", "mod_time"]
    old.sql(f"UPDATE {table} SET " + ", ".join(f"{c} = IF({c} > 0, {c} - {shift}, 0)" for c in columns))
    old.sql(f"DELETE FROM {old.recording.cluster}_last_ran_table")
    return old


def test_the_only_cluster_needs_no_name(swhy, served, tmp_path):
    one = served("one-switch")
    swhy("export", *one.source, f"-S{one.recording.start}", f"-E{one.recording.end}", "--out", tmp_path / "{cluster}")
    assert rows(tmp_path / one.recording.cluster / "jobs.csv")


def test_several_clusters_need_a_name_unless_slurm_conf_gives_one(swhy, two, tmp_path):
    source, (first, second) = two
    line = error_of("export", *source, "--out", tmp_path, status=2)
    assert first.cluster in line and second.cluster in line
    done = swhy("export", *source, "--out", tmp_path, env={"SLURM_CONF": second.folder / "etc/slurm.conf"})
    assert done.stdout.startswith(second.cluster)


def test_all_clusters_get_their_own_section_and_folder(swhy, two, bundle, tmp_path):
    source, recordings = two
    conf = tmp_path / "swhy.conf"
    conf.write_text("".join(f"[{r.cluster}]\nslurm-conf = {r.folder}/etc/slurm.conf\n" for r in recordings))
    swhy("export", *source, "--config", conf, "-M", "all", "--out", tmp_path / "out")
    for r in recordings:
        assert nodes_of(tmp_path / "out" / r.cluster) == nodes_of(bundle(r.folder.name)) != []


def test_one_failing_cluster_does_not_stop_the_rest(swhy, two, tmp_path):
    source, (first, _) = two
    done = swhy("export", *source, "-M", f"nowhere,{first.cluster.upper()}", "--out", tmp_path, status=4)
    assert done.stderr.startswith("swhy: cluster nowhere: ")
    assert [path.name for path in tmp_path.iterdir()] == [first.cluster]
    swhy("export", *source, "-M", "nowhere,elsewhere", "--out", tmp_path, status=1)


def test_all_clusters_may_each_have_their_own_source(swhy, served, bundle, tmp_path):
    names = {served(name).recording.cluster: name for name in ("one-switch", "impossible-memory")}
    conf = tmp_path / "swhy.conf"
    conf.write_text("".join(f"[{cluster}]\ninput = {bundle(name)}\n" for cluster, name in names.items()))
    swhy("export", "--config", conf, "-Mall", "--out", tmp_path / "out")
    assert {path.name for path in (tmp_path / "out").iterdir()} == names.keys()
    assert "-M all" in error_of("export", "--config", conf, "--out", tmp_path / "out", status=2)


def test_slurms_own_conf_is_used_only_if_it_names_this_cluster(swhy, served, tmp_path):
    one, other = served("one-switch"), RECORDINGS / "impossible-memory/etc/slurm.conf"
    swhy("export", *one.source, "--out", tmp_path / "a", env={"SLURM_CONF": one.recording.folder / "etc/slurm.conf"})
    assert nodes_of(tmp_path / "a")
    done = swhy("export", *one.source, "--out", tmp_path / "b", env={"SLURM_CONF": other})
    assert not nodes_of(tmp_path / "b") and "it was not used" in done.stderr
    done = swhy("export", *one.source, "--out", tmp_path / "c", "--slurm-conf", other)
    assert nodes_of(tmp_path / "c") and "it was used as asked" in done.stderr


def test_an_old_dump_ends_the_default_window(swhy, old_dump, tmp_path):
    done = swhy("export", *old_dump.source, "--out", tmp_path / "%Y-%m")
    start, end = window_of(done)
    assert start == "2020-03-01T12:00:00" and end.startswith("2020-03-01T12:0")
    assert f"The records stop at {end}, so the window ends there" in done.stderr
    assert rows(tmp_path / "2020-03/jobs.csv")


def test_an_old_dump_is_noted_when_the_end_is_given(swhy, old_dump, tmp_path):
    done = swhy("export", *old_dump.source, "-S", "2020-03-01", "-E", "2020-03-08", "--out", tmp_path)
    assert window_of(done) == ("2020-03-01T00:00:00", "2020-03-08T00:00:00")
    assert "well before the window ends" in done.stderr


def test_last_week_of_an_old_dump_says_what_it_covers(old_dump, tmp_path):
    assert "cover 2020-03-01T12:00:00 to" in error_of("export", *old_dump.source, "--last", "week", "--out", tmp_path)


def test_a_bundle_gives_all_that_it_holds_and_no_more(swhy, served, bundle, tmp_path):
    recording, export = served("limits").recording, ["export", "--input", bundle("limits"), "--out", tmp_path]
    whole = (stamp(recording.start), stamp(recording.end))
    assert window_of(swhy(*export)) == whole
    done = swhy(*export, "-S", "2020-01-01", "-E", "now")
    assert window_of(done) == whole and "The bundle holds only" in done.stderr


def test_part_of_a_bundle_has_the_jobs_that_the_database_gives(swhy, served, bundle, tmp_path):
    mixed = served("mixed")
    third = (mixed.recording.end - mixed.recording.start) // 3
    window = ["-S", mixed.recording.start + third, "-E", mixed.recording.end - third]
    swhy("export", *mixed.options, *window, "--out", tmp_path / "database")
    done = swhy("export", "--input", bundle("mixed"), *window, "--out", tmp_path / "bundle")
    jobs = rows(tmp_path / "bundle/jobs.csv")
    assert sorted(map(str, jobs)) == sorted(map(str, rows(tmp_path / "database/jobs.csv")))
    within = [job for job in jobs if int(job["submit"]) < window[3] and not 0 < int(job["end"]) < window[1]]
    assert 0 < len(within) < len(jobs)
    assert f"wrote {len(within)} job records" in done.stdout
    checked = swhy("check", "--input", tmp_path / "bundle", "--json")
    assert json.loads(checked.stdout)["jobs"]["rows"] == len(within)


def test_anonymize_leaves_no_user_name(swhy, bundle, tmp_path):
    users = {row["user"] for row in rows(bundle("limits") / "jobs.csv")} - {"root", ""}
    swhy("export", "--input", bundle("limits"), "--anonymize", "--out", tmp_path)
    assert users and not users & set(re.findall(r"\w+", b"\n".join(contents(tmp_path).values()).decode()))


def test_filters_take_real_names_with_anonymize(swhy, bundle, tmp_path):
    report = ["report", "--input", bundle("mixed"), "-u", "flo", "-A", "Biology"]
    swhy(*report, "--out", tmp_path / "real")
    swhy(*report, "--anonymize", "--out", tmp_path / "hidden")
    real, hidden = rows(tmp_path / "real/jobs.csv"), rows(tmp_path / "hidden/jobs.csv")
    assert [row["job_id"] for row in hidden] == [row["job_id"] for row in real] != []
    assert {row["user"] for row in real} == {"flo"} != {row["user"] for row in hidden}


def test_verbose_gives_each_phase_and_its_rows(swhy, served, tmp_path):
    done = swhy("export", *served("limits").options, "--verbose", "--out", tmp_path)
    jobs = len(rows(tmp_path / "jobs.csv"))
    assert re.search(rf"read database +\d+\.\d+ s +{jobs} rows\n.*write bundle", done.stderr)


def test_slow_work_shows_progress_on_a_terminal(tmp_path):
    """The work is slow because its standard input stays open until the progress has been seen."""
    screen, terminal = pty.openpty()
    words = [SWHY, "export", "--sacct", "-", "--out", tmp_path]
    with subprocess.Popen(words, env=environment(), stdin=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        shown = os.read(screen, 100)
        process.kill()
    os.close(screen)
    assert shown.startswith(b"\rread files (")
