"""swhy report --store and swhy trend --store, on a real PostgreSQL."""

import re
import resource
import subprocess
import time
from collections import Counter
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import pytest

from harness import BUILD, ROOT, SWHY, contents, environment, error_of, run_swhy
from postgres import postgres
from recording import rows

pytestmark = pytest.mark.skipif(
    "SWHY_POSTGRESQL:BOOL=OFF" in (BUILD / "CMakeCache.txt").read_text(), reason="built without PostgreSQL"
)

LEDGERS = {
    "waiting": (["partition", "cause"], ["seconds", "cpu_seconds", "gpu_seconds"]),
    "capacity": (["node_group", "resource", "class"], ["seconds"]),
}
TABLES = ["report", "span", "total", *(f"{b}_hour" for b in ("waiting", "capacity", "waits", "shortage", "actions"))]
SCHEMA_LOCK = "1937205369"
PASSWORD = "Tr0ub4dor"


def written(*folders):
    """Both ledgers by the hour. A later folder's hours replace an earlier one's."""
    hours = {}
    for folder in folders:
        own = {}
        for name, (keys, amounts) in LEDGERS.items():
            for row in rows(folder / f"{name}.csv"):
                hour = int(datetime.fromisoformat(row["start"]).timestamp())
                own.setdefault(hour, set()).add((name, *(row[column] for column in keys + amounts)))
        hours |= own
    return hours


def stored(store):
    hours = {}
    for name, (keys, amounts) in LEDGERS.items():
        columns = ", ".join(keys + amounts)
        for hour, *row in store.sql(f"SELECT extract(epoch FROM start)::bigint, {columns} FROM swhy.{name}"):
            hours.setdefault(int(hour), set()).add((name, *row))
    return hours


def row_counts(store):
    return store.sql("".join(f"SELECT count(*) FROM swhy.{table};" for table in TABLES))


def assert_same_trend(store, folder, scratch, *options, **more):
    from_folders = run_swhy("trend", folder, "--out", scratch / "a", *options, **more)
    from_store = run_swhy("trend", "--store", store.conninfo, "--out", scratch / "b", *options, **more)
    assert from_store.stdout == from_folders.stdout
    assert contents(scratch / "b") == contents(scratch / "a")


@pytest.fixture
def report(week, store, tmp_path):
    """report("02", "04T12:00") stores that part of March, and gives its folder."""

    def run(start, end, *options, **more):
        folder = tmp_path / "reports" / f"{start}-{end}"
        run_swhy(*week.report(start, end, folder), "--store", store.conninfo, *options, **more)
        return folder

    return run


@contextmanager
def holding(store, lock):
    """Runs that want this lock queue up until the body ends."""
    with subprocess.Popen(store.psql(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as session:
        print(f"SELECT pg_advisory_lock({lock});", file=session.stdin, flush=True)
        session.stdout.readline()
        yield
        session.stdin.close()


def cluster_lock(week):
    return f"{SCHEMA_LOCK}, hashtext('{week.cluster}')"


def start_blocked(store, commands):
    runs = [
        subprocess.Popen([SWHY, *map(str, words)], env=environment(), stdout=subprocess.DEVNULL) for words in commands
    ]
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'advisory'"
    while store.sql(waiting) != [[str(len(runs))]]:
        assert all(run.poll() is None for run in runs)
        time.sleep(0.05)
    return runs


def test_stored_totals_equal_the_csv_files(report, store, tmp_path):
    folder = report("02", "05")
    assert stored(store) == written(folder) and len(stored(store)) == 72
    for unit in ("day", "week", "month", "quarter"):
        assert_same_trend(store, folder, tmp_path, "--by", unit)


def test_storing_twice_changes_nothing(report, store):
    folder = report("02", "03")
    before = row_counts(store)
    report("02", "03")
    assert row_counts(store) == before and stored(store) == written(folder)


@pytest.mark.parametrize(
    "windows",
    [
        [("02", "04"), ("03T06:00", "05")],
        [("02", "05"), ("03T06:00", "03T09:00"), ("02", "02T01:00")],
        [("02T10:20", "02T11:40"), ("04", "04T12:00"), ("02", "04T06:00")],
    ],
    ids=["overlapping", "inside", "around"],
)
def test_a_later_window_replaces_only_its_own_hours(report, store, tmp_path, windows):
    folders = [report(*window) for window in windows]
    assert stored(store) == written(*folders)
    assert_same_trend(store, tmp_path / "reports", tmp_path)
    assert_same_trend(store, tmp_path / "reports", tmp_path, "--by", "day", "-S", "2026-03-03")


@pytest.mark.parametrize("window", [("02T10:30", "02T12:00"), ("02T09:00", "02T10:00:01"), ("02T10:10", "02T10:20")])
def test_part_of_a_stored_hour_is_not_replaced(report, week, store, tmp_path, window):
    folder = report("02T08:00", "02T11:00")
    before = row_counts(store)
    message = error_of(*week.report(*window, tmp_path / "part"), "--store", store.conninfo, status=4)
    assert "part of a stored hour, 2026-03-02T10:00:00 to 2026-03-02T11:00:00" in message
    assert row_counts(store) == before and stored(store) == written(folder)
    assert rows(tmp_path / "part/waiting.csv")


def test_windows_may_meet_within_an_hour(report, store, tmp_path):
    windows = [("02T10:20", "02T12:30"), ("02T12:30", "02T13:00"), ("02T09:00", "02T10:20"), ("02T10:20", "02T12:30")]
    folders = {report(*window) for window in windows}
    seconds = sum(int(row["seconds"]) for folder in folders for row in rows(folder / "waiting.csv"))
    assert store.sql("SELECT sum(seconds), count(DISTINCT start) FROM swhy.waiting") == [[str(seconds), "4"]]
    assert_same_trend(store, tmp_path / "reports", tmp_path)


def test_hours_are_those_of_the_local_zone(report, week, store, tmp_path):
    india = {"env": {"TZ": "Asia/Kolkata"}}
    folders = [report("03", "05", **india), report("04", "04T07:00", **india)]
    assert stored(store) == written(*folders)
    assert_same_trend(store, tmp_path / "reports", tmp_path, "--by", "day", **india)
    in_utc = week.report("03", "04", tmp_path / "utc")
    assert "part of a stored hour" in error_of(*in_utc, "--store", store.conninfo, status=4)
    around = report("02", "05")
    assert stored(store) == written(around)


@pytest.mark.parametrize("new", [True, False], ids=["migrating", "replacing"])
def test_runs_store_at_the_same_time(report, week, store, tmp_path, new):
    windows = [("02", "03"), ("03", "04"), ("04", "05"), ("03", "04")]
    folders = [tmp_path / f"run{number}" for number in range(len(windows))]
    earlier = [] if new else [report("02", "06")]
    with holding(store, SCHEMA_LOCK if new else cluster_lock(week)):
        commands = [[*week.report(*w, folder), "--store", store.conninfo] for w, folder in zip(windows, folders)]
        runs = start_blocked(store, commands)
    assert [run.wait() for run in runs] == [0] * len(runs)
    assert stored(store) == written(*earlier, *folders)
    assert store.sql("SELECT count(*) FROM swhy.report") == [[str(3 + len(earlier))]]


def test_a_killed_run_leaves_nothing(report, week, store, tmp_path):
    folder = report("02", "03")
    before = row_counts(store)
    with holding(store, cluster_lock(week)):  # by then the run has copied all its rows
        [run] = start_blocked(store, [[*week.report("02T12:00", "04", tmp_path / "killed"), "--store", store.conninfo]])
        run.kill()
        run.wait()
    assert row_counts(store) == before and stored(store) == written(folder)
    again = report("02T12:00", "04")
    assert stored(store) == written(folder, again)


@pytest.mark.parametrize("purged", ["TRUE", "id_job > 2"], ids=["all", "most"])
def test_purged_records_do_not_replace_stored_hours(swhy, served_copy, store, tmp_path, purged):
    database = served_copy("limits")
    words = ["report", *database.options, "--store", store.conninfo, "--out"]
    swhy(*words, tmp_path / "whole")
    before = row_counts(store)
    database.sql(f"DELETE FROM fir_job_table WHERE {purged}")
    assert "were jobs purged" in error_of(*words, tmp_path / "purged", status=4)
    assert row_counts(store) == before and stored(store) == written(tmp_path / "whole")
    swhy(*words, tmp_path / "purged", "--overwrite")
    assert stored(store) == written(tmp_path / "purged")


def test_a_report_without_the_clusters_description_does_not_replace_stored_capacity(swhy, served, store, tmp_path):
    options = served("limits").options
    swhy("report", *options, "--store", store.conninfo, "--out", tmp_path / "whole")
    conf = options.index("--slurm-conf")
    words = ["report", *options[:conf], *options[conf + 2 :], "--store", store.conninfo, "--out", tmp_path / "bare"]
    assert "description missing" in error_of(*words, status=4)
    assert stored(store) == written(tmp_path / "whole")


def test_one_users_view_of_sacct_is_never_stored(swhy, week, store, tmp_path):
    header, *lines = (week.bundle.parent / "sacct.txt").read_text().splitlines()
    column = header.split("|").index("User")
    own = [line for line in lines if line.split("|")[column] == lines[-1].split("|")[column]]
    words = ["report", "--sacct", "-", "--store", store.conninfo, "--out", tmp_path]
    assert "jobs are missing" in error_of(*words, input="\n".join([header, *own, ""]), status=4)
    assert store.sql("SELECT to_regclass('swhy.report') IS NULL") == [["t"]]
    assert "left out: jobs are missing" in swhy("trend", tmp_path, status=None).stderr


def test_clusters_are_kept_apart(swhy, bundle, store, tmp_path):
    names = ["limits", "one-switch", "nodes-added"]
    for name in names:
        swhy("report", "--input", bundle(name), "--out", tmp_path / "reports" / name, "--store", store.conninfo)
    clusters = store.sql("SELECT DISTINCT cluster FROM swhy.waiting")
    assert len(clusters) == len(names)
    assert {"limit", "hardware"} == {kind for (kind,) in store.sql("SELECT kind FROM swhy.changes")}
    assert_same_trend(store, tmp_path / "reports", tmp_path)
    assert_same_trend(store, tmp_path / "reports", tmp_path, "-M", clusters[0][0])


def test_odd_names_are_stored_as_they_are(swhy, served_copy, store, tmp_path):
    database = served_copy("limits")
    name = "=a\\N\t'b\";--\n<i>é"
    table = f"{database.recording.cluster}_job_table"
    database.sql(f"UPDATE {table} SET `partition` = X'{name.encode().hex()}' WHERE id_job % 2")
    swhy("report", *database.options, "--out", tmp_path / "report", "--store", store.conninfo)
    assert [name] in store.sql("SELECT partition FROM swhy.waiting")
    assert_same_trend(store, tmp_path / "report", tmp_path)
    assert "<i>" not in (tmp_path / "a/trend.html").read_text()


@pytest.mark.parametrize("option", [["-u", "ann"], ["-A", "x"], ["-r", "batch"], ["-q", "normal"], ["--anonymize"]])
def test_a_filtered_or_anonymised_report_is_never_stored(swhy, week, store, tmp_path, option):
    words = [*week.report("02", "02T03:00", tmp_path / "out"), *option]
    assert "whole cluster" in error_of(*words, "--store", store.conninfo, status=2)
    (tmp_path / "swhy.conf").write_text(f"store = {store.conninfo}\n")
    assert "not stored" in swhy(*words, "--config", tmp_path / "swhy.conf").stderr
    assert store.sql("SELECT count(*) FROM pg_namespace WHERE nspname = 'swhy'") == [["0"]]


def test_a_report_on_an_anonymised_bundle_is_never_stored(swhy, bundle, store, tmp_path):
    swhy("export", "--input", bundle("limits"), "--anonymize", "--out", tmp_path / "bundle")
    words = ["report", "--input", tmp_path / "bundle", "--out", tmp_path / "out", "--store", store.conninfo]
    assert "anonymised" in error_of(*words, status=4)


def test_a_store_from_a_newer_swhy_is_refused(report, week, store, tmp_path):
    report("02", "02T03:00")
    store.sql("INSERT INTO swhy.migration VALUES (999)")
    before = row_counts(store)
    assert "newer swhy" in error_of(*week.report("02", "03", tmp_path / "new"), "--store", store.conninfo, status=4)
    assert "newer swhy" in error_of("trend", "--store", store.conninfo)
    assert row_counts(store) == before


def test_an_older_store_is_migrated_and_keeps_its_rows(report, store):
    first = report("02", "02T03:00")
    views = [f"swhy.{name}" for (name,) in store.sql("SELECT viewname FROM pg_views WHERE schemaname = 'swhy'")]
    store.sql(f"DROP VIEW {', '.join(views)}; DELETE FROM swhy.migration WHERE version > 1")
    assert "older version 1" in error_of("trend", "--store", store.conninfo)
    second = report("03", "03T03:00")
    assert stored(store) == written(first, second)


def test_a_database_with_no_store_says_so(store):
    assert "holds no store" in error_of("trend", "--store", store.conninfo)


def assert_files_written(folder):
    assert rows(folder / "waiting.csv") and (folder / "report.html").stat().st_size


def test_an_unreachable_store_still_leaves_the_files(week, tmp_path):
    message = error_of(*week.report("02", "03", tmp_path / "out"), "--store", f"host={tmp_path}", status=4)
    assert "not stored" in message and "No such file or directory" in message
    assert_files_written(tmp_path / "out")
    error_of("trend", "--store", f"host={tmp_path}", status=1)


def test_a_full_store_keeps_what_it_had(week, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    with postgres("autovacuum=off", preexec_fn=limit_files) as full:
        run_swhy(*week.report("02", "02T06:00", tmp_path / "small"), "--store", full.conninfo)
        with pytest.raises(subprocess.CalledProcessError):  # its dead rows fill the table's file
            full.sql("INSERT INTO swhy.capacity_hour SELECT h.* FROM swhy.capacity_hour h, generate_series(1, 1000)")
        message = error_of(*week.report("02", "03", tmp_path / "large"), "--store", full.conninfo, status=4)
        assert "could not extend file" in message
        assert stored(full) == written(tmp_path / "small")
    assert_files_written(tmp_path / "large")


def test_service_files_and_pgpass_work_and_no_password_is_listed(swhy, week, store, tmp_path):
    store.sql(f"CREATE ROLE guarded LOGIN SUPERUSER PASSWORD '{PASSWORD}'")
    login = store.login("guarded")
    words = week.report("02", "02T03:00", tmp_path / "out")
    assert "no password supplied" in error_of(*words, "--store", login, status=4)

    (tmp_path / "services").write_text("[swhy]\n" + login.replace(" ", "\n") + "\n")
    (tmp_path / "pgpass").touch(0o600)
    (tmp_path / "pgpass").write_text(f"*:*:*:guarded:{PASSWORD}\n")
    files = {"PGSERVICEFILE": tmp_path / "services", "PGPASSFILE": tmp_path / "pgpass"}
    swhy(*words, "--store", "service=swhy", env=files)
    swhy("trend", "--store", store.database, env=files | {"PGSERVICE": "swhy"})

    uri = f"postgresql://guarded:{PASSWORD}@/{store.database}?host={store.folder}"
    for conninfo in (["--store", f"{login} password={PASSWORD}"], [f"--store={uri}"]):
        with holding(store, cluster_lock(week)):
            [run] = start_blocked(store, [[*words, *conninfo]])
            assert PASSWORD not in Path(f"/proc/{run.pid}/cmdline").read_text()
        assert run.wait() == 0
    assert not any(PASSWORD.encode() in (data or b"") for data in contents(tmp_path / "out").values())


@pytest.mark.parametrize(
    "words",
    [
        ["host={folder} password={secret}"],
        ["host={folder} password='{secret}"],
        ["host={folder} password=two {secret}"],
        ["host={folder},password={secret}"],
        ["host={folder}", "password={secret}"],
        ["postgresql://ann:{secret}@/db?host={folder}&nonsense=1"],
        ["postgresql://ann:{secret}%zz@/db?host={folder}"],
        ["postgresql://ann:a@{secret}@/db?host={folder}"],
        ["postgresql://ann:{secret}/a@/db?host={folder}"],
        ["postgresql:/ann:{secret}@/db"],
    ],
)
def test_no_error_repeats_a_password(swhy, week, tmp_path, words):
    conninfo = ["--store", *(word.format(folder=tmp_path, secret=PASSWORD) for word in words)]
    for command in (["trend"], week.report("02", "02T01:00", tmp_path / "out")):
        done = swhy(*command, *conninfo, "-v", status=None, env={"PGHOST": tmp_path})
        assert done.returncode in (1, 2, 4) and PASSWORD not in done.stdout + done.stderr


def test_the_example_roles_and_dashboard(swhy, week, bundle, store, tmp_path):
    store.sql((ROOT / "examples/store/roles.sql").read_text())
    swhy(*week.report("02", "04", tmp_path / "week"), "--store", store.login("swhy"))
    swhy("report", "--input", bundle("limits"), "--out", tmp_path / "limits", "--store", store.login("swhy"))
    swhy("trend", "--store", store.login("swhy_reader"))
    with pytest.raises(subprocess.CalledProcessError):
        store.sql("DELETE FROM swhy.span", "swhy_reader")

    def panel(query, cluster):
        return store.sql(f"\\set cluster {cluster}\n\\set from 2000-01-01\n\\set to 2100-01-01\n{query}", "swhy_reader")

    panels = (ROOT / "examples/store/dashboard.sql").read_text().split("\n\n")[1:]
    clusters = [name for (name,) in store.sql("SELECT cluster FROM swhy.report")]
    assert all(any(panel(query, cluster) for cluster in clusters) for query in panels)

    swhy("trend", tmp_path / "week", "--out", tmp_path / "trend")
    [trend] = rows(tmp_path / "trend/trend.csv")
    [cpus] = [row for row in panel(panels[1], week.cluster) if row[1] == "cpu"]
    assert [float(share) for share in cpus[2:]] == [float(trend["cpu_used"]), float(trend["idle_while_waiting"])]


def test_the_view_of_waits_holds_each_start(report, store):
    folder = report("02", "03")
    started = Counter(row["partition"] for row in rows(folder / "jobs.csv") if row["start"].startswith("2026-03-02"))
    counted = dict(store.sql("SELECT partition, sum(jobs) FROM swhy.waits WHERE outcome = 'started' GROUP BY 1"))
    assert started and all(int(counted[partition]) >= jobs for partition, jobs in started.items())
    assert store.sql("SELECT from_seconds FROM swhy.wait_bins WHERE bin IN (15, 17, 24) ORDER BY 1") == [
        ["15"],
        ["18"],
        ["32"],
    ]


def test_every_view_is_commented_and_described(report, store):
    report("02", "02T01:00")
    views = store.sql(
        "SELECT relname, obj_description(oid) FROM pg_class WHERE relkind = 'v' AND relnamespace = 'swhy'::regnamespace"
    )
    described = re.findall(r"^\| `swhy\.(\w+)`", (ROOT / "schemas/store.md").read_text(), re.MULTILINE)
    assert all(comment and name in described for name, comment in views) and len(views) > 2


def test_the_array_script_gives_each_task_one_period(week, store, tmp_path):
    script = [ROOT / "examples/store/audit-array.sbatch", "2026-03-02", "day", "--input", week.bundle]
    for task in (1, 0):
        env = environment({"SWHY": SWHY, "SLURM_ARRAY_TASK_ID": task})
        subprocess.run([*script, "--store", store.conninfo, "--out", tmp_path / "%d"], env=env, check=True)
    assert stored(store) == written(tmp_path / "02", tmp_path / "03") and len(stored(store)) == 48
