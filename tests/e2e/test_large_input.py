"""Input past a limit of docs/limits.md is refused within a cap on memory and CPU time."""

import gzip
import resource

import pytest

from harness import BUILD, contents, error_of, run_swhy

HEADER = "JobID|User|Account|Partition|State|Submit|Eligible|Start|End|Timelimit|ReqCPUS|ReqTRES|AllocTRES|NodeList\n"
WAITING = "|ann|bio|p|PENDING|2026-03-02T08:00:00|2026-03-02T08:00:00|Unknown|Unknown|10:00|1|cpu=1||None assigned\n"
CONF = "NodeName=n[1-2] CPUs=8\nPartitionName=p Nodes=ALL\n"


def capped():
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    if "SWHY_SANITIZE:BOOL=ON" not in (BUILD / "CMakeCache.txt").read_text():  # ASan reserves terabytes
        resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))


CASES = {
    "hostlist": ("slurm.conf", "NodeName=r[0-99999]n[0-99999]\n", "slurm.conf, line 1"),
    "includes": ("slurm.conf", "Include slurm.conf\n" * 2, "slurm.conf, line 1"),
    "conf-line": ("slurm.conf", "NodeName=" + "n" * (2 << 20), "slurm.conf, line 1"),
    "array": ("sacct.txt", HEADER + "7_[0-4000000000]" + WAITING, "array 7 has a task 4000000000"),
    "sacct-line": ("sacct.txt", None, "sacct.txt: a line is longer than 64 MiB"),
}


@pytest.mark.parametrize("case", CASES)
def test_input_past_a_limit_is_refused_and_earlier_output_stays(tmp_path, case):
    sacct, conf, out = tmp_path / "sacct.txt", tmp_path / "slurm.conf", tmp_path / "out"
    sacct.write_text(HEADER + "7_[0-4000000]" + WAITING)
    conf.write_text(CONF)
    words = ["report", "--sacct", sacct, "--slurm-conf", conf, "-E", "2026-03-02T09:00", "--threads", 1, "--out", out]
    run_swhy(*words, preexec_fn=capped)
    before = contents(out)

    name, text, expected = CASES[case]
    gigabyte_line = gzip.compress(HEADER.encode()) + gzip.compress(b"7" * (1 << 20)) * 1024
    (tmp_path / name).write_bytes(text.encode() if text else gigabyte_line)
    assert expected in error_of(*words, preexec_fn=capped)
    assert contents(out) == before
