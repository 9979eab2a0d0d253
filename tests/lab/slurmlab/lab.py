"""What a scenario can do: submit jobs, act as the administrator, and state the truth."""

from __future__ import annotations

import itertools
import os
import random
import re
import shlex
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from .cluster import Cluster
from .request import Request
from .sampler import Sample, Sampler
from .site import CLIENT_DEFAULTS, DATABASE, WORK, LabError, Site, wait_for
from .truth import TRIM_SECONDS, Label

START_TIMEOUT = 20
ACCOUNTING_LAG = 8  # slurmctld sends new pending jobs to slurmdbd every five seconds

# Given seconds, a job sleeps; otherwise it runs until Lab.finish writes to its pipe.
JOB_BODY = """\
[ -n "$1" ] && exec sleep "$1"
mkfifo "done.$SLURM_JOB_ID" 2>/dev/null
read -r _ < "done.$SLURM_JOB_ID"
"""


class Submission(NamedTuple):
    job_id: str
    user: str
    command_line: str
    script_directives: str


class Lab:
    """Jobs are named as `squeue -r` prints them: "12", "12_3" or "12+1".

    `folder` becomes the recording. `swhy` is the program under test, and `database` its options for the
    lab's accounting database.
    """

    def __init__(self, site: Site, seed: int, folder: Path, swhy: Path, save: Callable[[Lab], None]) -> None:
        self.site = site
        self.folder = folder
        self.swhy = swhy
        self.database = ["--defaults-file", str(CLIENT_DEFAULTS), "--database", DATABASE]
        self.random = random.Random(seed)
        self.sampler = Sampler(site)
        self.labels: list[Label] = []
        self.submissions: list[Submission] = []
        self.start = int(time.time())
        self.end = 0
        self._save = save
        self._options: dict[str, str] = {}
        self._users: dict[str, str] = {}
        self._open: dict[str, Label] = {}
        self._scripts = itertools.count(1)
        self._script_lock = threading.Lock()

    # Acting

    def submit(self, user: str, options: str = "", script: str = "", seconds: int = 0) -> str:
        """sbatch with `options` on the command line and `script` as an #SBATCH line."""
        with self._script_lock:
            name = f"job{next(self._scripts)}.sh"
        directives = f"#SBATCH {script}\n" if script else ""
        (WORK / name).write_text(f"#!/bin/sh\n#SBATCH -o /dev/null\n{directives}{JOB_BODY}")
        argv = ["sbatch", *shlex.split(options), name, *([str(seconds)] if seconds else [])]
        job = self.site.run(argv, user).split()[-1]
        self._options[job] = f"{script} {options}"
        self._users[job] = user
        self.submissions.append(Submission(job, user, options, script))
        return job

    def occupy(self, user: str, options: str = "", script: str = "") -> str:
        """Submit a job that must start at once."""
        job = self.submit(user, options, script)
        self.running(job)
        return job

    def finish(self, *jobs: str) -> None:
        """Let running jobs exit successfully."""
        for job in jobs:
            raw = self.site.run(f"squeue -h -r -j {job} -o %A").split()[0]
            pipe = WORK / f"done.{raw}"
            wait_for(f"the script of job {job}", pipe.exists, START_TIMEOUT)
            descriptor = os.open(pipe, os.O_WRONLY)
            os.write(descriptor, b"\n")
            os.close(descriptor)
        self._until(f"{jobs} to end", lambda s: all(s.states[j] == "COMPLETED" for j in jobs))

    def admin(self, command: str) -> str:
        return self.site.run(command)

    def update(self, job: str, settings: str, options: str) -> None:
        """`scontrol update` a job; `options` says the same in sbatch's words."""
        self.admin(f"scontrol update JobId={job} {settings}")
        self._options[job] += f" {options}"

    def reconfigure(self, cluster: Cluster) -> None:
        """Edit the configuration files and apply them. No label may be open across a change of nodes."""
        with self.sampler.lock:
            self.site.reconfigure(cluster)

    def run(self, *argv: object, user: str = "root") -> str:
        """Run any program as a client of this Slurm, in the recording's folder, and return its output."""
        return self.site.run([str(word) for word in argv], user, self.folder)

    @contextmanager
    def repeating(self, seconds: float, *argv: object, user: str = "root") -> Iterator[None]:
        """Like cron: `run` a program now, and then at this interval for as long as the body takes."""
        over = threading.Event()

        def repeat() -> None:
            while not over.wait(seconds):
                self.run(*argv, user=user)

        self.run(*argv, user=user)
        with ThreadPoolExecutor(1) as pool:
            background = pool.submit(repeat)
            try:
                yield
            finally:
                over.set()
            background.result()

    def sleep(self, seconds: float) -> None:
        time.sleep(max(0, seconds))

    def await_backfill_cycle(self) -> None:
        def cycles() -> list[str]:
            return re.findall(r"Total cycles: *(\d+)", self.site.run("sdiag"))[1:]

        before = cycles()
        wait_for("a backfill cycle", lambda: cycles() != before, 90)

    def together(self, *stories: Callable[[Lab], None]) -> None:
        """Play stories at the same time; they must not compete for anything."""
        with ThreadPoolExecutor(len(stories)) as pool:
            errors = [run.exception() for run in [pool.submit(story, self) for story in stories]]
        if any(errors):
            raise LabError("\n".join(repr(error) for error in errors if error))

    @contextmanager
    def controller_stopped(self) -> Iterator[None]:
        with self.sampler.lock:
            self.site.stop_controller()
            yield
            self.site.start_controller()

    def snapshot(self) -> None:
        """End the recording. Anything played afterwards only tests the labels."""
        self.sleep(ACCOUNTING_LAG)
        self.unlabel(*self._open)
        self.end = int(time.time())
        self._save(self)

    # Asserting

    def running(self, *jobs: str, within: float = START_TIMEOUT) -> None:
        started = ("RUNNING", "COMPLETING", "COMPLETED")
        self._until(f"{jobs} to start", lambda s: all(s.states.get(j) in started for j in jobs), within)

    def pending(self, job: str, reason: str = "", within: float = START_TIMEOUT) -> None:
        self._until(
            f"job {job} to pend {reason}",
            lambda s: job in s.pending and s.pending[job].reason.startswith(reason),
            within,
        )

    def powered_down(self, *nodes: str, within: float = 90) -> None:
        self._until(f"{nodes} to sleep", lambda s: all("POWERED_DOWN" in s.nodes[n].state for n in nodes), within)

    def label(
        self,
        job: str,
        cause: str,
        detail: str = "",
        blocker: str = "",
        *,
        reason: str = "",
        fits: bool | None = None,
    ) -> None:
        """From now until further notice, `job` waits because of `cause`.

        `reason` is a pattern for what squeue must mostly show; a limit's is its detail.
        `fits` defaults to yes, except for `resources`.
        """
        self.unlabel(job)
        base, _, component = job.partition("_")[0].partition("+")
        options = self._options[base].split(" : ")[int(component or 0)]
        self._open[job] = Label(
            job_id=job,
            start=int(time.time()) + TRIM_SECONDS,
            end=0,
            fits=cause != "resources" if fits is None else fits,
            cause=cause,
            detail=detail,
            blocker=blocker,
            reason=reason or {"limit": detail, "resources": "Resources|Priority"}[cause],
            request=Request.parse(self._users[base], options),
        )

    def unlabel(self, *jobs: str) -> None:
        for job in jobs:
            if label := self._open.pop(job, None):
                label.end = int(time.time()) - TRIM_SECONDS
                self.labels.append(label)

    @contextmanager
    def freeing(self, *jobs: str, within: float = START_TIMEOUT) -> Iterator[None]:
        """The counterfactual: the body removes the cause, and the jobs must then start."""
        self._until(f"{jobs} to be pending", lambda s: all(j in s.pending for j in jobs), 5)
        self.unlabel(*jobs)
        yield
        self.running(*jobs, within=within)

    def _until(self, what: str, holds: Callable[[Sample], bool], timeout: float = START_TIMEOUT) -> None:
        samples, asked = self.sampler.samples, time.time()

        def seen() -> bool:
            if self.sampler.error:
                raise self.sampler.error
            return bool(samples) and samples[-1].time >= asked and holds(samples[-1])

        wait_for(what, seen, timeout)
