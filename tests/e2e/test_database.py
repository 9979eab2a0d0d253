"""What is read from the database, as swhy export shows it."""

import os
import shutil
import subprocess
import time

import pytest

from harness import ALL_RECORDINGS, Served, contents, error_of, run_swhy
from recording import Server, rows, stamp

JOB_COLUMNS = {
    "job_id": "id_job",
    "submit": "time_submit",
    "start": "time_start",
    "end": "time_end",
    "state": "state",
    "reason": "state_reason_prev",
    "name": "job_name",
    "partition": "`partition`",
    "tres_req": "tres_req",
    "user": "(SELECT user FROM {cluster}_assoc_table a WHERE a.id_assoc = j.id_assoc)",
}


def export(db, folder, *options):
    run_swhy("export", *db.options, *options, "--out", folder)
    return lambda name: rows(folder / f"{name}.csv")


def window(start, end):
    return ["-S", stamp(start), "-E", stamp(end)]


def first_job(db, table, changes):
    """The bundle's row for job 1, after these changes to it."""
    db.sql(f"UPDATE fir_job_table SET {changes} WHERE id_job = 1")
    return next(job for job in export(db, table)("jobs") if job["job_id"] == "1")


@pytest.mark.parametrize("name", ALL_RECORDINGS)
def test_jobs_are_those_in_the_table(name, served, bundle):
    db, recording = served(name), served(name).recording
    columns = ",".join(JOB_COLUMNS.values()).format(cluster=recording.cluster)
    stored = db.sql(
        f"SELECT {columns} FROM {recording.cluster}_job_table j WHERE time_submit < {recording.end}"
        f" AND (time_end = 0 OR time_end >= {recording.start}) ORDER BY job_db_inx"
    )
    assert stored
    assert [[job[column] for column in JOB_COLUMNS] for job in rows(bundle(name) / "jobs.csv")] == stored
    assert rows(bundle(name) / "manifest.csv")[0]["release"] in (recording.folder / "README.md").read_text()


@pytest.mark.parametrize("name", ALL_RECORDINGS)
def test_the_transaction_log_leads_to_todays_limits(name, bundle):
    logged = {}
    for change in rows(bundle(name) / "limit_changes.csv"):
        logged.setdefault((change["owner"], change["owner_id"]), {})[change["field"]] = change["value"]
    for owner, file in ("association", "associations.csv"), ("qos", "qos.csv"):
        for row in rows(bundle(name) / file):
            for field, column in ("GrpTRES", "grp_tres"), ("GrpJobs", "grp_jobs"), ("Preempt", "preempt"):
                assert logged.get((owner, row["id"]), {}).get(field, "") == row[column]


def test_windows_of_a_long_history_hold_exactly_their_jobs_and_margins(served_copy, tmp_path):
    """Enough rows that the search goes through indexes: dependent jobs, throttled arrays and open jobs."""
    db, zero = served_copy("limits"), 1_700_000_000
    db.sql(
        "SET sql_mode = ''; DELETE FROM fir_job_table;"
        "INSERT INTO fir_job_table (job_db_inx, id_job, id_array_job, id_array_task, time_submit, time_eligible,"
        " time_start, time_end) SELECT seq, seq, array, IF(array, seq, 4294967294), submit,"
        " IF(seq % 997, ready, 0), IF(seq % 997, ready + 5, 0), IF(seq % 997, ready + 9 + seq % 7 * 900, 0)"
        f" FROM (SELECT seq, array, {zero} + 10 * IF(array, array, seq) AS submit,"
        f"   {zero} + 10 * seq + IF(array = seq, 60000, IF(seq % 13 OR array, 0, 30000)) AS ready"
        "   FROM (SELECT seq, IF(seq % 50 OR seq < 5000, 0, seq - seq % 5000) AS array FROM seq_1_to_45000) a) b"
    )
    for start, end in (-500, 3000), (220_000, 223_600), (100_000, 400_000), (449_000, 460_000), (600_000, 600_100):
        start, end = zero + start, zero + end
        inside = f"time_submit < {end + 6 * 3600} AND (time_end = 0 OR time_end >= {start - 2 * 3600})"
        expected = db.sql(
            f"SELECT id_job FROM fir_job_table WHERE {inside} UNION SELECT id_array_job + 50 FROM fir_job_table"
            f" WHERE {inside} AND id_array_job BETWEEN 1 AND 44999 ORDER BY 1"
        )
        jobs = export(db, tmp_path / str(start), *window(start, end))("jobs")
        assert [[job["job_id"]] for job in jobs] == expected


def test_rows_that_await_purging_are_still_jobs(served_copy, tmp_path):
    assert first_job(served_copy("limits-26.05"), tmp_path / "b", "deleted = 1")


def test_nonsense_neither_wraps_nor_crashes(served_copy, tmp_path):
    most = 2**64 - 1
    job = first_job(
        served_copy("limits"),
        tmp_path / "b",
        f"time_start = {2**32 + 5}, time_end = {most}, mem_req = {most}, id_assoc = 9999, id_user = 77,"
        f" tres_alloc = '1={most},3={most - 1},4=1', array_task_str = '0xZZ', nodelist = REPEAT('n', 5000)",
    )
    assert (job["start"], job["end"], job["mem_req"]) == ("unlimited", "unlimited", f"{2**63 - 1}/cpu")
    assert (job["user"], job["tres_alloc"], job["nodelist"]) == ("77", f"1={most},4=1", "n" * 5000)


SCRIPT = "#!/bin/sh\n#SBATCH --exclusive\n#SBATCH hetjob\n#SBATCH -N3\nexport TOKEN=hunter2\n"
STORED_SCRIPTS = {
    "limits-21.08": f"UPDATE fir_job_table SET batch_script = '{SCRIPT}' WHERE id_job = 1",
    "limits": f"INSERT INTO fir_job_script_table (hash_inx, script_hash, batch_script) VALUES (7, 'h', '{SCRIPT}');"
    "UPDATE fir_job_table SET script_hash_inx = 7 WHERE id_job = 1",
}


@pytest.mark.parametrize("name", STORED_SCRIPTS)
def test_scripts_and_submit_lines_give_only_their_options(name, served_copy, tmp_path):
    db = served_copy(name)
    db.sql(STORED_SCRIPTS[name])
    db.sql(
        "UPDATE fir_job_table SET het_job_id = 1, het_job_offset = id_job - 1,"
        " submit_line = 'sbatch -c2 : -c4 job.sh --key=hunter2' WHERE id_job IN (1, 2)"
    )
    jobs = {job["job_id"]: job for job in export(db, tmp_path / "b")("jobs")}
    assert [jobs[job]["script_options"] for job in "123"] == ["'--exclusive", "'--nodes=3", ""]
    assert [jobs[job]["submit_options"] for job in "12"] == ["'--cpus-per-task=2", "'--cpus-per-task=4"]
    assert not any(b"hunter2" in data for data in contents(tmp_path / "b").values())


@pytest.mark.parametrize(
    ("name", "column", "flags", "count"),
    [
        ("limits", "percent_allowed", 0, "50"),
        ("limits-26.05", "allowed", 0, "50"),
        ("limits-26.05", "allowed", 1, "25"),
    ],
)
def test_a_remote_licence_is_the_clusters_share(name, column, flags, count, served_copy, tmp_path):
    db = served_copy(name)
    db.sql(
        "SET sql_mode = '';"
        f"INSERT INTO res_table (id, name, server, count, type, flags) VALUES (1, 'cfd', 'flex', 200, 1, {flags});"
        f"INSERT INTO clus_res_table (res_id, cluster, {column}) VALUES (1, 'fir', 25), (1, 'oak', 75)"
    )
    assert export(db, tmp_path / "b")("remote_licenses") == [{"name": "cfd@flex", "count": count}]


def add_rollups(db):
    """Each span's rollup of one second, for every association under QOS 1. Gives the periods to expect."""
    hour = db.recording.start // 3600 * 3600
    day, month = hour // 86400 * 86400, 1_790_812_800  # 1 October 2026
    starts = {"month": [month - 30 * 86400, month], "day": [month - 86400, month, day], "hour": [day - 3600, day, hour]}
    for span, times in starts.items():
        for start in times:
            db.sql(
                f"SET sql_mode = ''; INSERT INTO fir_usage_{span}_table (id_tres, time_start) VALUES (1, {start});"
                + "".join(
                    f"INSERT INTO fir_{owner}_usage_{span}_table (id, id_alt, id_tres, time_start, alloc_secs)"
                    f" SELECT id_assoc, 1, 1, {start}, 1 FROM fir_assoc_table;"
                    for owner in ("assoc", "qos")
                )
            )
    return [(month - 30 * 86400, month), (month, month + 86400), (day, day + 3600)]


def test_earlier_use_is_read_once_and_only_under_a_limit_on_minutes(served_copy, tmp_path):
    db = served_copy("limits-26.05")
    periods = add_rollups(db)
    assert export(db, tmp_path / "none")("usage") == []
    db.sql("UPDATE fir_assoc_table SET grp_wall = 9 WHERE acct = 'science' AND user = '';")
    db.sql("UPDATE qos_table SET grp_tres_mins = '1=9' WHERE id = 1")
    usage = export(db, tmp_path / "some")("usage")
    below = db.sql("SELECT id_assoc FROM fir_assoc_table WHERE lineage LIKE '%/science/%'")
    assert len(below) > 2
    owners = [("association", row[0]) for row in below] + [("qos", "1")]
    assert sorted((row["owner"], row["owner_id"], int(row["start"]), int(row["end"])) for row in usage) == sorted(
        (*owner, *period) for owner in owners for period in periods
    )


def test_later_reservations_and_drains_are_read(served_copy, tmp_path):
    db = served_copy("limits")
    later = db.recording.end + 5000
    db.sql(
        "SET sql_mode = ''; INSERT INTO fir_resv_table (id_resv, resv_name, time_start, time_end, assoclist, deleted)"
        f" VALUES (1, 'past', 5, 9, '', 0), (2, 'coming', {later}, {later + 9}, ',4,9,', 1);"
        "INSERT INTO fir_event_table (node_name, time_start, state)"
        f" VALUES ('drained', {later}, 514), ('asleep', {later}, 4098)"
    )
    table = export(db, tmp_path / "b")
    assert [(row["name"], row["assoc_ids"]) for row in table("reservations")] == [("coming", "4,9")]
    assert [row["node"] for row in table("events") if int(row["start"]) == later] == ["drained"]


def test_each_table_has_its_own_coverage_after_purging(served_copy, tmp_path):
    db = served_copy("limits")
    cut = db.sql("SELECT MAX(timestamp) FROM txn_table")[0][0]
    db.sql(f"DELETE FROM txn_table WHERE timestamp < {cut}; DELETE FROM fir_event_table")
    coverage = {row["table"]: (row["available"], row["first"]) for row in export(db, tmp_path / "b")("coverage")}
    assert coverage["transactions"] == ("yes", cut)
    assert coverage["events"] == ("yes", "0")
    assert coverage["jobs"] == ("yes", db.sql("SELECT MIN(time_submit) FROM fir_job_table")[0][0])


def test_an_older_schema_is_called_so(served_copy, tmp_path):
    db = served_copy("limits-20.11")
    db.sql("ALTER TABLE fir_job_table CHANGE het_job_id pack_job_id int unsigned, ADD gres_req text")
    assert "before 20.11" in error_of("export", *db.options, "--out", tmp_path / "b")


def test_a_cluster_may_have_any_name(served_copy, tmp_path):
    db, name = served_copy("limits"), "a-`'b"
    for (table,) in db.sql(r"SHOW TABLES LIKE 'fir\_%'"):
        db.sql(f"RENAME TABLE {table} TO `{name.replace('`', '``')}{table[3:]}`")
    run_swhy("export", *db.source, *window(db.recording.start, db.recording.end), "--out", tmp_path / "b")
    assert rows(tmp_path / "b/manifest.csv")[0]["cluster"] == name
    assert rows(tmp_path / "b/jobs.csv")


def test_slurmdbd_conf_reaches_the_same_rows(served, bundle, tmp_path):
    db, conf = served("limits"), tmp_path / "slurmdbd.conf"
    conf.write_text(
        f"StorageHost=unix:{db.server.socket}\nStorageUser=audit\nStoragePass=audit\nStorageLoc={db.database}\n"
    )
    run_swhy("export", "--slurmdbd-conf", conf, *db.recording.scope, "--out", tmp_path / "b")
    assert rows(tmp_path / "b/jobs.csv") == rows(bundle("limits") / "jobs.csv")


@pytest.fixture(scope="module")
def mysql(tmp_path_factory):
    program = os.environ.get("SWHY_TEST_MYSQL") or shutil.which("mysqld")
    if not program or "MariaDB" in subprocess.check_output([program, "--version"], text=True):
        pytest.skip("no Oracle MySQL: put its mysqld on PATH, or in SWHY_TEST_MYSQL")
    folder = tmp_path_factory.mktemp("mysql")
    server = Server(folder)
    command = [program, "--no-defaults", f"--datadir={folder}/data", "--skip-log-bin", "--innodb-file-per-table=0"]
    command += ["--innodb-flush-log-at-trx-commit=0", f"--tmpdir={folder}"]
    command += ["--user=root"] if os.getuid() == 0 else []
    subprocess.run([*command, "--initialize-insecure"], check=True, capture_output=True)
    command += ["--skip-networking", "--mysqlx=OFF", f"--socket={server.socket}"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as daemon:
        try:
            while not server.answers():
                assert daemon.poll() is None
                time.sleep(0.05)
            server.sql(b"CREATE USER audit@localhost IDENTIFIED BY 'audit'")
            yield server
        finally:
            daemon.kill()


@pytest.mark.parametrize("name", ["odd-jobs", "limits-26.05"])
def test_oracle_mysql_gives_what_mariadb_gives(name, mysql, served_copy, tmp_path):
    ours = served_copy(name)
    bundles = []
    for db in ours, Served(mysql, ours.database, name):
        if name == "limits-26.05":
            add_rollups(db)
            db.sql("UPDATE fir_assoc_table SET grp_wall = 9; UPDATE qos_table SET grp_wall = 9")
            db.sql(STORED_SCRIPTS["limits"])
        export(db, tmp_path / str(len(bundles)))
        bundles.append(contents(tmp_path / str(len(bundles))))
    assert bundles[0] == bundles[1]
