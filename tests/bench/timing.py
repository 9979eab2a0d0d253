"""The wall time and peak memory of one run of a command."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

TIMED_OUT = 124

# None of the machine's own configuration.
ENVIRONMENT = {
    "PATH": os.environ.get("PATH", os.defpath) + ":/usr/local/sbin:/usr/sbin:/sbin",
    "TZ": "UTC",
    "LC_ALL": "C",
    "SWHY_CONF": os.devnull,
    "SLURM_CONF": "/nonexistent/slurm.conf",
}


@dataclass
class Timing:
    seconds: float
    cpu_seconds: float
    mebibytes: float
    failure: str = ""


def measure(command: Sequence[str | Path], timeout: int, env: dict[str, str] = ENVIRONMENT) -> Timing:
    """Through GNU time: a child of this process would count Python's memory in its own peak."""
    with tempfile.NamedTemporaryFile("r") as figures:
        done = subprocess.run(
            ["time", "-q", "-f", "%e %U %S %M", "-o", figures.name]
            + ["timeout", "--foreground", "-k", "5", str(timeout), *map(str, command)],
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        wall, user, system, kibibytes = map(float, figures.read().split())
    timing = Timing(wall, user + system, kibibytes / 1024)
    if done.returncode == TIMED_OUT:
        timing.failure = "timed out"
    elif done.returncode:
        timing.failure = done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}"
    return timing
