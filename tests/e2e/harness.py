"""The real program, and the recordings that it is tried on."""

import ctypes
import os
import re
import subprocess
from pathlib import Path

from recording import DATABASE, Recording

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("SWHY_BUILD", "build")
SWHY = BUILD / "swhy"
RECORDINGS = ROOT / "tests/recordings"
ALL_RECORDINGS = sorted(path.parent.name for path in RECORDINGS.glob("*/README.md"))
COMPLAINTS = ["group-memory-limit", "impossible-memory", "idle-cpus-no-memory", "no-time-limits", "one-switch"]

# None of the machine's own configuration, and a status for the sanitizers that swhy never uses.
ENVIRONMENT = {
    "PATH": os.environ.get("PATH", os.defpath),
    "HOME": "/nonexistent",
    "TZ": "UTC",
    "SWHY_CONF": os.devnull,
    "SLURM_CONF": "/nonexistent/slurm.conf",
    "G_SLICE": "always-malloc",
    "G_DEBUG": "fatal-criticals",
    "ASAN_OPTIONS": "exitcode=99",
    "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
}


def environment(changes=None):
    """A value of None removes the variable."""
    return {name: str(value) for name, value in (ENVIRONMENT | (changes or {})).items() if value is not None}


def run_swhy(*words, status=0, env=None, **options):
    """Run swhy and check its exit status, unless `status` is None. `options` go to subprocess.run."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300} | options
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run([SWHY, *map(str, words)], env=environment(env), encoding="utf-8", **options)
    assert status is None or done.returncode == status, f"status {done.returncode}: {done.stderr}"
    return done


def error_of(*words, status=1, **options):
    """Run swhy, which must fail with one line on standard error, and give that line."""
    lines = run_swhy(*words, status=status, **options).stderr.splitlines()
    assert len(lines) == 1 and lines[0].startswith("swhy: "), lines
    return lines[0]


def commands():
    return re.findall(r"^  (\w+) ", run_swhy("--help").stdout, re.MULTILINE)


def obey_permissions():
    """As a `preexec_fn`: makes file modes bind root too."""
    drop_from_bounding_set, dac_override, dac_read_search = 24, 1, 2
    for capability in (dac_override, dac_read_search):
        ctypes.CDLL(None).prctl(drop_from_bounding_set, capability, 0, 0, 0)


def contents(folder):
    """Everything under `folder`, hidden files too, for comparing before and after."""
    return {str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


class Served:
    """A database of its own that holds the dumps of one or more recordings. `recording` is the first."""

    def __init__(self, server, database, *names):
        self.server, self.database = server, database
        self.recording = Recording(RECORDINGS / names[0])
        self.defaults_file = server.options[1]
        self.source = ["--defaults-file", self.defaults_file, "--database", database]
        self.options = self.source + self.recording.scope
        server.sql(f"CREATE DATABASE {database}; GRANT SELECT ON {database}.* TO audit@localhost".encode())
        for name in names:
            dump = subprocess.check_output(["zstd", "-dc", RECORDINGS / name / f"{DATABASE}.sql.zst"])
            server.sql(f"USE {database};\n".encode() + dump)

    def sql(self, statements):
        """Run as root, and give the rows as lists of strings."""
        command = ["mariadb", "--no-defaults", "-S", self.server.socket, "-u", "root", "-NB", self.database]
        output = subprocess.check_output(command, input=statements, encoding="utf-8", errors="surrogateescape")
        return [line.split("\t") for line in output.splitlines()]


class Week:
    """The benchmark's simulated week, from Monday 2 March 2026."""

    cluster = "campus"

    def __init__(self, folder):
        subprocess.run([BUILD / "swhy-generate", "week", folder], env=environment(), capture_output=True, check=True)
        self.bundle = folder / "bundle"

    def report(self, start, end, out):
        """The command line for part of it, such as "02" to "04T12:00"."""
        return ["report", "--input", self.bundle, "-S", f"2026-03-{start}", "-E", f"2026-03-{end}", "--out", out]
