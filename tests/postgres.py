"""A throwaway PostgreSQL, reached through a unix socket only."""

from __future__ import annotations

import csv
import io
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

SUPERUSER = "postgres"
UNPRIVILEGED = 65534  # PostgreSQL refuses to run as root


def program(name: str) -> str:
    """Debian keeps the server's programs off the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), key=lambda path: float(path.parts[-3]))
    return str(found[-1]) if found else shutil.which(name) or name


class Store:
    """One database. `conninfo` logs in as the superuser."""

    def __init__(self, folder: Path, database: str) -> None:
        self.folder, self.database = folder, database
        self.conninfo = self.login(SUPERUSER)

    def login(self, user: str) -> str:
        return f"host={self.folder} port=5432 dbname={self.database} user={user}"

    def psql(self, user: str = SUPERUSER) -> list[str]:
        return [program("psql"), "-Xqt", "--csv", "-v", "ON_ERROR_STOP=1", self.login(user)]

    def sql(self, script: str, user: str = SUPERUSER) -> list[list[str]]:
        """The rows of every statement. Times are in UTC."""
        env = {"PGTZ": "UTC", "PGCLIENTENCODING": "UTF8"}
        output = subprocess.check_output(self.psql(user), input=script, env=env, encoding="utf-8")
        return list(csv.reader(io.StringIO(output)))


@contextmanager
def postgres(*settings: str, preexec_fn: Any = None) -> Iterator[Store]:
    """Only a role named "guarded" needs its password. `settings` are NAME=VALUE."""
    owner: dict[str, Any] = {"user": UNPRIVILEGED, "group": UNPRIVILEGED, "extra_groups": []}
    owner = {"cwd": "/", "env": {}} | (owner if os.geteuid() == 0 else {})
    with tempfile.TemporaryDirectory(prefix="swhy-pg.") as name:
        folder = Path(name)
        if os.geteuid() == 0:
            os.chown(folder, UNPRIVILEGED, UNPRIVILEGED)
        data = folder / "data"
        init = [program("initdb"), "--no-sync", "--no-locale", "-E", "UTF8", "-U", SUPERUSER, "-D", str(data)]
        subprocess.run([*init, "--wal-segsize=1"], capture_output=True, check=True, **owner)
        (data / "pg_hba.conf").write_text("local all guarded md5\nlocal all all trust\n")
        options = [f"--{setting}" for setting in ("listen_addresses=", "port=5432", "fsync=off", *settings)]
        command = [program("postgres"), "-D", str(data), "-k", name, *options]
        store = Store(folder, "postgres")
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, preexec_fn=preexec_fn, **owner) as daemon:
            try:
                while subprocess.run([program("pg_isready"), "-q", "-d", store.conninfo]).returncode:
                    if daemon.poll() is not None:
                        raise SystemExit("postgres did not start")
                    time.sleep(0.05)
                yield store
            finally:
                daemon.send_signal(signal.SIGQUIT)
