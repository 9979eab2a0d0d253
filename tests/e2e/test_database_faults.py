"""The promises made to a production database, and what happens when it fails."""

import re
import socket
import subprocess
from pathlib import Path

import pytest

from harness import SWHY, Served, contents, environment, error_of, run_swhy
from recording import database, rows
from relay import relay

JOBS_QUERY = b"ORDER BY job_db_inx\n"
CLIENT_LOCAL_FILES = 128


def options(db, folder, *settings):
    """For an export with these lines in its option file."""
    defaults = folder / "my.cnf"
    defaults.write_text("\n".join(["[client]", "user=audit", "password=audit", *settings]))
    return [
        "export",
        "--defaults-file",
        defaults,
        "--database",
        db.database,
        *db.recording.scope,
        "--out",
        folder / "b",
    ]


def over_tcp(db, folder, port, *settings):
    return options(db, folder, "host=127.0.0.1", f"port={port}", *settings)


def test_it_only_selects_within_one_snapshot_on_one_connection(served, tmp_path):
    db = served("limits")
    with relay(db.server.socket) as seen:
        run_swhy(*over_tcp(db, tmp_path, seen.port, "local-infile=1", "init-command=DROP TABLE txn_table"))
    login, *commands = seen.packets
    statements = [packet[1:].decode().strip() for packet in commands if packet[0] in (3, 22)]
    snapshot = statements.index("START TRANSACTION READ ONLY, WITH CONSISTENT SNAPSHOT")
    assert seen.connections == 1 and commands[-1] == b"\x01"
    assert not login[0] & CLIENT_LOCAL_FILES
    assert "SET SESSION max_statement_time = 600" in statements[:snapshot]
    assert all(re.match("SET SESSION|SELECT", text) for text in statements[:snapshot])
    assert all(re.match(r"\(?SELECT", text) for text in statements[snapshot + 1 :])
    assert not re.search("job_env|env_vars|FOR UPDATE|SHARE MODE", " ".join(statements))


@pytest.mark.parametrize("fault", ["cut", "stall"])
def test_a_server_that_fails_in_mid_query_leaves_earlier_output(fault, served, tmp_path):
    db = served("mixed")
    run_swhy("export", *db.options, "--out", tmp_path / "b")
    before = contents(tmp_path / "b")
    with relay(db.server.socket, JOBS_QUERY, lambda: fault) as broken:
        message = error_of(*over_tcp(db, tmp_path, broken.port), "--timeout", "1s")
    assert "went away or was silent" in message and "jobs_between_keys" in message
    assert contents(tmp_path / "b") == before


@pytest.mark.parametrize("option", ["--defaults-file", "--slurmdbd-conf"])
def test_the_password_is_in_no_process_listing_and_no_output(option, served_copy, tmp_path):
    db, password, listed = served_copy("limits"), "Tr0ub4dor", []
    db.sql(f"CREATE OR REPLACE USER guarded@localhost IDENTIFIED BY '{password}'")
    db.sql(f"GRANT SELECT ON {db.database}.* TO guarded@localhost")

    def look():
        listed.extend(Path(f"/proc/{run.pid}/{name}").read_text() for name in ("cmdline", "environ"))

    with relay(db.server.socket, JOBS_QUERY, look) as seen:
        login = {"host": "127.0.0.1", "port": seen.port, "user": "guarded"}
        lines = ["[client]", *(f"{key}={value}" for key, value in login.items()), f"password={password}"]
        if option == "--slurmdbd-conf":
            lines = [*(f"Storage{key}={value}" for key, value in login.items()), f"StoragePass={password}"]
        (tmp_path / "login").write_text("\n".join(lines))
        words = [SWHY, "export", option, tmp_path / "login", "--database", db.database, *db.recording.scope]
        run = subprocess.Popen(
            [*words, "--verbose", "--out", tmp_path / "b"],
            env=environment(None),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        printed = run.communicate(timeout=300)[0]
    assert run.returncode == 0 and option in listed[0]
    assert not any(password in text for text in [*listed, printed])
    assert not any(password.encode() in (data or b"") for data in contents(tmp_path / "b").values())


def test_a_statement_that_runs_too_long_is_an_error_and_not_a_short_answer(served_copy, tmp_path):
    db = served_copy("limits")
    db.sql(
        "RENAME TABLE qos_table TO stored_qos;"
        "CREATE VIEW qos_table AS SELECT * FROM stored_qos WHERE id < 3 OR BENCHMARK(id * 1e10, MD5(name))"
    )
    assert "max_statement_time" in error_of("export", *db.options, "--timeout", "1s", "--out", tmp_path / "b")


def test_jobs_that_start_and_end_during_the_read_are_seen_as_they_were(served_copy, bundle, tmp_path):
    db = served_copy("limits")

    def carry_on():
        db.sql(f"UPDATE fir_job_table SET time_start = {db.recording.start}, time_end = {db.recording.end}")

    with relay(db.server.socket, b"FROM `qos_table`", carry_on) as busy:
        run_swhy(*over_tcp(db, tmp_path, busy.port))
    assert db.sql("SELECT COUNT(DISTINCT time_end) FROM fir_job_table") == [["1"]]
    assert rows(tmp_path / "b/jobs.csv") == rows(bundle("limits") / "jobs.csv")


def without_grant(db, folder, withheld):
    user = f"{db.database}@localhost"
    tables = [table for (table,) in db.sql("SHOW TABLES") if table != withheld]
    db.sql(f"CREATE USER {user} IDENTIFIED BY 'audit';" + "".join(f"GRANT SELECT ON {t} TO {user};" for t in tables))
    return options(db, folder, f"socket={db.server.socket}", f"user={db.database}")


@pytest.mark.parametrize(
    ("table", "words"),
    [("fir_job_table", "job table"), ("fir_assoc_table", "fir_assoc_table"), ("qos_table", "qos_table")],
)
def test_a_needed_table_that_is_not_granted_is_named(table, words, served_copy, tmp_path):
    message = error_of(*without_grant(served_copy("limits"), tmp_path, table))
    assert words in message and "not granted" in message


def test_another_table_that_is_not_granted_costs_a_note(served_copy, tmp_path):
    assert "fir_event_table" in run_swhy(*without_grant(served_copy("limits"), tmp_path, "fir_event_table")).stderr
    coverage = {row["table"]: row["available"] for row in rows(tmp_path / "b/coverage.csv")}
    assert (coverage["events"], coverage["reservations"]) == ("no", "yes")


@pytest.mark.parametrize(
    ("setting", "option", "words"),
    [
        ("password=hunter2", [], "Access denied for user 'audit'"),
        ("port=hunter2", [], "port is not a number"),
        ("ssl-mode=hunter2", [], "cannot honour the TLS setting ssl-mode"),
        ("tls-ciphersuites=hunter2", [], "cannot honour the TLS setting tls-ciphersuites"),
        ("", ["--database", "absent"], "cannot open database absent"),
        ("", ["--defaults-file", "/nonexistent/my.cnf"], "/nonexistent/my.cnf: No such file"),
    ],
)
def test_a_failed_login_names_its_cause_and_no_secret(setting, option, words, served, tmp_path):
    db = served("limits")
    message = error_of(*options(db, tmp_path, f"socket={db.server.socket}", setting), *option)
    assert words in message and "hunter2" not in message


def test_an_unknown_cluster_lists_the_known_ones(served, tmp_path):
    message = error_of("export", *served("limits").source, "-M", "oak", "--out", tmp_path / "b")
    assert "oak" in message and "fir" in message


@pytest.mark.parametrize("setting", ["ssl", "ssl-mode=REQUIRED", "loose_ssl_cipher=HIGH", "ssl-verify-server-cert"])
def test_tls_is_not_dropped_for_a_server_without_it(setting, served, tmp_path):
    db = served("limits")
    with relay(db.server.socket) as plain:
        assert re.search("TLS|SSL", error_of(*over_tcp(db, tmp_path, plain.port, setting)))
    assert b"SELECT" not in plain.sent


def certificate(folder, name):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", folder / f"{name}.key", "-out", folder / f"{name}.pem"]
    subprocess.run([*command.split(), *files], check=True, capture_output=True)
    return folder / f"{name}.pem"


def test_tls_is_used_and_the_certificate_checked(tmp_path):
    ours, foreign = certificate(tmp_path, "ours"), certificate(tmp_path, "foreign")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    network = ["--skip-networking=0", "--bind-address=127.0.0.1", f"--port={port}"]
    with database(*network, "--ssl", f"--ssl-cert={ours}", f"--ssl-key={tmp_path}/ours.key") as server:
        db = Served(server, "secure", "limits")
        db.sql("ALTER USER audit@localhost REQUIRE SSL")
        run_swhy(*over_tcp(db, tmp_path, port, "ssl-mode=REQUIRED"))
        for check in "ssl-verify-server-cert", "ssl-mode=VERIFY_IDENTITY", "":
            run_swhy(*over_tcp(db, tmp_path, port, check, f"ssl-ca={ours}"))
            assert re.search("TLS|SSL", error_of(*over_tcp(db, tmp_path, port, check, f"ssl-ca={foreign}")))
