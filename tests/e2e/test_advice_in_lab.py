"""Advice is applied on a real controller, which must then start the job."""

import json
import os
import shutil
import subprocess

import pytest

from harness import ROOT, SWHY
from recording import SBIN

DAEMONS = ["munged", "slurmctld", "slurmd", "slurmdbd", "sbatch"]
MISSING = [name for name in DAEMONS if not shutil.which(name, path=os.environ.get("PATH", os.defpath) + SBIN)]


@pytest.mark.skipif(bool(MISSING), reason=f"Slurm is not installed: no {', '.join(MISSING)}")
@pytest.mark.skipif(os.getuid() != 0, reason="the lab needs root")
def test_each_kind_of_advice_starts_the_job(tmp_path):
    if subprocess.run(["unshare", "--mount", "--net", "--pid", "--fork", "true"], check=False).returncode:
        pytest.skip("the lab needs namespaces of its own")
    subprocess.run([ROOT / "tests/lab/record", "advice", tmp_path / "out", "--swhy", SWHY], check=True, timeout=600)
    applied = json.loads((tmp_path / "out/advice.json").read_text())
    assert {each["kind"] for each in applied} >= {"time_limit", "memory", "nodes", "switches", "partition", "limit"}
