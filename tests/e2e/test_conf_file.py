"""swhy.conf, seen through where swhy export writes and with which mode."""

import pytest

from harness import ROOT, error_of


@pytest.fixture
def export(swhy, bundle, served, tmp_path):
    """export(text) runs with that swhy.conf, and gives each folder that was written with its mode."""

    def run(text, *words):
        conf = tmp_path / "swhy.conf"
        text = text.replace("BUNDLE", str(bundle("one-switch")))
        conf.write_bytes(text.replace("NAME", served("one-switch").recording.cluster.upper()).encode())
        swhy("export", *words, env={"SWHY_CONF": conf})
        return {path.parent.name: f"{path.stat().st_mode & 0o777:o}" for path in tmp_path.glob("*/jobs.csv")}

    return run


@pytest.mark.parametrize(
    "text",
    [
        "input = BUNDLE\nout = a b\nmode = 640\n",
        "\ufeffinput=BUNDLE\r\n\r\nout=a b\r\nmode=640",
        "input\u00a0=\u00a0BUNDLE\rout=a b\rmode=640\r",
        "[All]\n\tINPUT : BUNDLE\n  Out = \"a b\"  # why\n; more\nMode = '0640'\n",
        "--input=BUNDLE\n--out=a b ; why\n--mode=640\nverbose\nanonymize = Off\nsacct_format = JobID\n",
        "[ Cluster NAME ]\ninput = BUNDLE\nout = a b\nmode = 640\n",
        "input = BUNDLE\nout = a b\n[NAME]\ninput = BUNDLE\nmode = 640\n",
        "input = BUNDLE\nexport.out = a b\nout = other\nmode = 640\nmode = 640\n",
        "input = BUNDLE\nout = a b\nmode = 600\n[NAME]\nmode = 640\n[other]\nmode = 644\n",
    ],
)
def test_saved_forms_read_the_same(export, text):
    assert export(text) == {"a b": "640"}


def test_the_command_line_wins(export):
    assert export("input = BUNDLE\nout = a\n[NAME]\nmode = 640\n", "--mode", "644") == {"a": "644"}


def test_the_command_line_hides_rival_options(export, bundle):
    text = "defaults-file = missing.cnf\nslurm-conf = missing.conf\nlast = quarter\nout = a\n"
    assert export(text, "--input", bundle("one-switch"), "-S", "2020-01-01") == {"a": "600"}


def test_a_flag_can_be_undone(export, bundle, tmp_path):
    export("input = BUNDLE\nout = a\nanonymize = yes\n", "--no-anonymize")
    assert (tmp_path / "a/jobs.csv").read_bytes() == (bundle("one-switch") / "jobs.csv").read_bytes()


def test_keys_of_other_commands_are_ignored(export):
    assert export("input = BUNDLE\nout = a\nreport.out = b\nmin-interval = 0\nuser = ada\n") == {"a": "600"}


@pytest.mark.parametrize(
    "text, says",
    [
        ("\ndatabse = x", ":2: unknown key databse; did you mean database?"),
        ("[other]\nexport.inptu = x", ":2: unknown key inptu; did you mean input?"),
        ("exprot.out = x", "unknown command exprot"),
        ("password = hunter2", "unknown key password"),
        ("mode 640", ":1: expected KEY = VALUE"),
        ("out =", "out needs a value"),
        ("out = 'a' b", "quotes must enclose"),
        ("anonymize = maybe", "anonymize is yes or no"),
        ("mode = 600\nmode = 644", ":2: mode is set twice"),
        ("[main\n", "a section is written [CLUSTER]"),
        ("[export]\n", "write export.KEY"),
        ("[main]\nclusters = all", "above the first"),
        ("\n\nthreads = many", ":3: threads 'many' is not a whole number"),
    ],
)
def test_mistakes_name_their_line(tmp_path, text, says):
    conf = tmp_path / "swhy.conf"
    conf.write_text(text)
    line = error_of("export", "--config", conf, status=2)
    assert says in line and "hunter2" not in line


def test_files_that_cannot_be_a_swhy_conf(tmp_path):
    (tmp_path / "utf16").write_text("mode = 640", encoding="utf-16")
    assert "save it as UTF-8" in error_of("export", "--config", tmp_path / "utf16")
    assert "No such file" in error_of("export", env={"SWHY_CONF": tmp_path / "missing"})
    assert "is over 256 KiB" in error_of("export", "--config", "/dev/zero")


def test_where_the_file_is_looked_for(tmp_path):
    (tmp_path / ".config").mkdir()
    for name in ("named", "environment", ".config/swhy.conf"):
        (tmp_path / name).write_text("threads = 0")
    env = {"HOME": tmp_path, "SWHY_CONF": tmp_path / "environment"}
    assert "/named:1" in error_of("export", "--config", tmp_path / "named", env=env, status=2)
    assert "/environment:1" in error_of("export", env=env, status=2)
    assert "/.config/swhy.conf:1" in error_of("export", env=env | {"SWHY_CONF": None}, status=2)


@pytest.mark.parametrize("name", ["crontab", "systemd/swhy-report.service"])
def test_the_weekly_examples_work_on_a_quiet_cluster(swhy, served_copy, tmp_path, name):
    """slurmdbd's hourly rollup shows that the database is live, however long ago its last job was."""
    quiet = served_copy("one-switch")
    table = f"{quiet.recording.cluster}_last_ran_table"
    quiet.sql(f"DELETE FROM {table}; INSERT INTO {table} (hourly_rollup) VALUES (UNIX_TIMESTAMP())")
    line = next(line for line in (ROOT / "examples" / name).read_text().splitlines() if " swhy report " in line)
    words = [*line.split(" swhy ")[1].split(), *quiet.source, "--out", tmp_path / "{cluster}/%u-%H%M"]
    done = swhy(*words, env={"SWHY_CONF": ROOT / "examples/swhy.conf"})
    assert (tmp_path / quiet.recording.cluster / "1-0000/jobs.csv").exists()
    assert "records stop" not in done.stdout + done.stderr
