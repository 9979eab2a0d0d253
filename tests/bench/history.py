"""A generated history: its files, and the options with which swhy reads it from each source."""

from __future__ import annotations

import subprocess
from functools import cached_property
from pathlib import Path

from recording import DATABASE, Recording, Server, stamp

HERE = Path(__file__).resolve().parent
SCHEMA = HERE.parent / "recordings/mixed"  # tables that a real slurmdbd made
CLUSTER = "campus"
SOURCES = ("database", "bundle", "sacct")


class History:
    def __init__(self, generator: Path, shape: str, folder: Path, seed: int = 1) -> None:
        self.folder = folder
        self.summary = subprocess.check_output([generator, shape, folder, str(seed)], text=True).strip()
        self.start, self.end = map(int, (folder / "window").read_text().split())

    @property
    def window(self) -> list[str]:
        """For swhy or sacct, run with TZ=UTC."""
        return ["-S", stamp(self.start), "-E", stamp(self.end)]

    @cached_property
    def slowest_job(self) -> str:
        """The plain job that waited longest, of those that were submitted and ended in the window."""
        longest = (-1, "")
        with (self.folder / "job.tsv").open() as rows:
            for row in rows:
                cells = row.split("\t", 18)
                if cells[1] == "0":
                    submit, eligible, start, end = map(int, cells[14:18])
                    if submit >= self.start and start and end:
                        longest = max(longest, (start - eligible, cells[0]))
        return longest[1]

    def load(self, server: Server, database: str = DATABASE) -> None:
        dump = subprocess.check_output(["zstd", "-dc", SCHEMA / f"{DATABASE}.sql.zst"])
        server.sql(
            f"DROP DATABASE IF EXISTS {database}; CREATE DATABASE {database}; USE {database};\n".encode()
            + f"GRANT SELECT ON {database}.* TO audit@localhost;\n".encode()
            + dump.replace(Recording(SCHEMA).cluster.encode(), CLUSTER.encode())
            + (HERE / "load.sql").read_bytes().replace(b"FOLDER", bytes(self.folder))
        )
        set_last_rollup(server, self.end, database)

    def options(self, source: str, server: Server | None = None, database: str = DATABASE) -> list[str]:
        description = ["--slurm-conf", str(self.folder / "slurm.conf")]
        if source == "bundle":
            return ["--input", str(self.folder / "bundle")]
        if source == "sacct":
            listings = [f"--sacctmgr={path}" for path in sorted(self.folder.glob("sacctmgr-*.txt"))]
            return ["--sacct", str(self.folder / "sacct.txt"), *listings, *description]
        assert server
        return [*server.options[:2], "--database", database, *description]


def set_last_rollup(server: Server, time: int, database: str = DATABASE) -> None:
    table = f"{database}.{CLUSTER}_last_ran_table"
    server.sql(f"DELETE FROM {table}; INSERT INTO {table} VALUES ({time}, {time}, {time})".encode())
