"""Times Slurm's own sacct on a loaded history, through a slurmdbd that lives for that one command.

slurmdbd listens on TCP, so it runs in private network and PID namespaces: nothing else can reach it,
it can reach nothing but MariaDB's unix socket, and the kernel ends it with this script.
"""

from __future__ import annotations

import dataclasses
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from timing import ENVIRONMENT, Timing, measure

PROGRAMS = ("sacct", "sacctmgr", "slurmdbd", "munged", "mungekey", "unshare", "ip")
COLUMNS = (
    "JobID,JobIDRaw,User,Account,AssocID,QOS,Partition,Reservation,Priority,State,Reason,Flags,Submit,Eligible,"
    "Start,End,Suspended,TimelimitRaw,ReqCPUS,ReqMem,ReqTRES,AllocTRES,NodeList,Constraints"
)


def missing_programs() -> list[str]:
    return [name for name in PROGRAMS if not shutil.which(name, path=ENVIRONMENT["PATH"])]


def time_sacct(socket: Path, slurm_conf: Path, timeout: int, window: list[str]) -> Timing:
    as_root = [] if os.getuid() == 0 else ["--map-root-user"]
    done = subprocess.run(
        ["unshare", *as_root, "--net", "--pid", "--fork", "--kill-child", sys.executable, "-B", __file__]
        + [str(socket), str(slurm_conf), str(timeout), *window],
        env=ENVIRONMENT,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        return Timing(0, 0, 0, done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}")
    return Timing(**json.loads(done.stdout))


def start(command: list[str], env: dict[str, str], is_ready: Callable[[], bool]) -> None:
    with tempfile.TemporaryFile("w+") as log:
        daemon = subprocess.Popen(command, env=env, stdout=log, stderr=log)
        deadline = time.monotonic() + 120
        while not is_ready():
            if daemon.poll() is not None or time.monotonic() > deadline:
                log.seek(0)
                sys.exit(f"{command[0]} did not start: " + log.read().strip().rpartition("\n")[2])
            time.sleep(0.1)


def start_site(folder: Path, socket: str, slurm_conf: Path) -> dict[str, str]:
    """Gives the environment in which Slurm's commands reach it."""
    munge = folder / "munge"
    env = ENVIRONMENT | {"SLURM_CONF": f"{folder}/slurm.conf", "MYSQL_UNIX_PORT": socket, "SLURM_TIME_FORMAT": "%s"}
    (folder / "slurm.conf").write_text(
        f"{slurm_conf.read_text()}AccountingStorageHost=127.0.0.1\n"
        f"AuthInfo=socket={munge}\nAccountingStoragePass={munge}\n"
    )
    (folder / "slurmdbd.conf").touch(0o600)
    (folder / "slurmdbd.conf").write_text(
        f"AuthType=auth/munge\nAuthInfo=socket={munge}\nDbdHost=localhost\nSlurmUser=root\n"
        f"PidFile={folder}/slurmdbd.pid\nLogFile={folder}/slurmdbd.log\n"
        "StorageType=accounting_storage/mysql\nStorageHost=localhost\nStorageUser=root\n"
    )
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # Slurm resolves names with AI_ADDRCONFIG, for which 127.0.0.1 does not count as an address.
    subprocess.run(["ip", "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)
    subprocess.run(["mungekey", "--create", f"--keyfile={folder}/key"], check=True)
    files = [f"--{name}-file={folder}/{name}" for name in ("key", "pid", "seed")]
    start(["munged", "--foreground", "--force", "--origin=127.0.0.1", f"--socket={munge}", *files], env, munge.exists)
    ask = ["sacctmgr", "list", "cluster"]
    start(["slurmdbd", "-D"], env, lambda: subprocess.run(ask, env=env, capture_output=True).returncode == 0)
    return env


def main(socket: str, slurm_conf: str, timeout: str, *window: str) -> None:
    if os.getpid() != 1:
        sys.exit("this is a part of tests/bench/run, and needs namespaces of its own")
    with tempfile.TemporaryDirectory(prefix="swhy-slurm.") as folder:
        env = start_site(Path(folder), socket, Path(slurm_conf))
        timing = measure(["sacct", "-a", "-X", "-D", "-P", "-n", *window, "-o", COLUMNS], int(timeout), env)
    print(json.dumps(dataclasses.asdict(timing)))


if __name__ == "__main__":
    main(*sys.argv[1:])
