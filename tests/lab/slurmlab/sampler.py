"""Ask the controller about every job and node once a second."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .cluster import Cluster
from .site import LabError, Site

SDIAG_PERIOD = 15
LONGEST_BRIDGED_GAP = 5
SQUEUE = ["squeue", "-h", "-a", "-r", "-t", "all", "-o", "%i|%T|%A|%r|%Q|%S|%Y"]


class Pending(NamedTuple):
    job_id_raw: str
    reason: str
    priority: str
    planned_start: str
    sched_nodes: str


class NodeUse(NamedTuple):
    state: str
    cpus: int
    mem_mb: int
    gpus: int

    @property
    def up(self) -> bool:
        flags = set(self.state.split("+"))
        if any(flag.startswith("POWER") for flag in flags):  # silent, but Slurm may wake it
            flags.discard("NOT_RESPONDING")
        return not any(re.match("DOWN|DRAIN|FAIL|NOT_RESPONDING", flag) for flag in flags)


class Holding(NamedTuple):
    """What one started job has on one node."""

    job: str
    user: str
    partition: str
    qos: str
    owns_node: bool  # --exclusive=user
    cpus: int
    mem_mb: int
    gpus: dict[str, int]


@dataclass(frozen=True)
class Sample:
    time: int
    cluster: Cluster
    states: dict[str, str]
    pending: dict[str, Pending]
    nodes: dict[str, NodeUse]
    holdings: dict[str, list[Holding]]


@dataclass
class Run:
    """`key` had `value` during [start, end)."""

    key: str
    start: int
    end: int
    value: tuple[object, ...]


def run_lengths(samples: Sequence[Sample], view: Callable[[Sample], Mapping[str, tuple[object, ...]]]) -> list[Run]:
    """Merge equal consecutive values. A sample holds until the next, short of a long gap."""
    runs: list[Run] = []
    latest: dict[str, Run] = {}
    for sample, following in zip(samples, [*samples[1:], None]):
        end = sample.time + 1
        if following and following.time - sample.time <= LONGEST_BRIDGED_GAP:
            end = following.time
        for key, value in view(sample).items():
            run = latest.get(key)
            if run and run.end == sample.time and run.value == value:
                run.end = end
            else:
                latest[key] = Run(key, sample.time, end, value)
                runs.append(latest[key])
    return runs


def _field(line: str, pattern: str) -> str:
    match = re.search(pattern, line)
    return match[1] if match else "0"


def _numbers(ranges: str) -> list[int]:
    return [n for a, b in re.findall(r"(\d+)(?:-(\d+))?", ranges) for n in range(int(a), int(b or a) + 1)]


def _hosts(hostlist: str) -> list[str]:
    groups = re.findall(r"([a-z]+)(\d+|\[[^]]*\])", hostlist)
    return [f"{prefix}{number:02d}" for prefix, ranges in groups for number in _numbers(ranges)]


def _holdings(line: str) -> Iterator[tuple[str, Holding]]:
    """The nodes of one line of `scontrol -d -o show job`."""
    if _field(line, r" JobState=(\S+)") not in ("RUNNING", "CONFIGURING"):
        return
    for hosts, cpus, mem, gres in re.findall(r" Nodes=(\S+) CPU_IDs=(\S*) Mem=(\d+) GRES=(\S*)", line):
        holding = Holding(
            job=_field(line, r"JobId=(\d+)"),
            user=_field(line, r" UserId=(\w+)"),
            partition=_field(line, r" Partition=(\S+)"),
            qos=_field(line, r" QOS=(\S+)"),
            owns_node=" OverSubscribe=USER" in line,
            cpus=len(_numbers(cpus)),
            mem_mb=int(mem),
            gpus={kind: int(number) for kind, number in re.findall(r"gpu:(\w+):(\d+)", gres)},
        )
        yield from ((host, holding) for host in _hosts(hosts))


class Sampler(threading.Thread):
    """Holding `lock` pauses sampling."""

    def __init__(self, site: Site) -> None:
        super().__init__(daemon=True)
        self.samples: list[Sample] = []
        self.sdiag: list[str] = []
        self.lock = threading.Lock()
        self.error: LabError | None = None
        self._site = site
        self._finished = threading.Event()

    def run(self) -> None:
        next_sdiag = 0.0
        try:
            while not self._finished.wait(1.05 - time.time() % 1):
                with self.lock:
                    self.samples.append(self._sample())
                    if time.time() >= next_sdiag:
                        next_sdiag = time.time() + SDIAG_PERIOD - 0.5
                        self.sdiag.append(self._site.run("sdiag"))
        except LabError as error:
            self.error = error

    def finish(self) -> None:
        self._finished.set()
        if self.is_alive():
            self.join()

    def _sample(self) -> Sample:
        sample = Sample(int(time.time()), self._site.cluster, {}, {}, {}, {})
        for line in self._site.run(SQUEUE, SLURM_TIME_FORMAT="%s").splitlines():
            job, state, *rest = line.split("|")
            sample.states[job] = state
            if state == "PENDING":
                sample.pending[job] = Pending(*("" if v in ("N/A", "(null)") else v for v in rest))
            elif state == "CONFIGURING":  # accounting counts this as waiting: time_start is the end of the boot
                sample.pending[job] = Pending(rest[0], "Configuring", rest[2], "", "")
        for line in self._site.run("scontrol -o -a show node").splitlines():
            if line.startswith("NodeName="):
                sample.nodes[_field(line, r"NodeName=(\S+)")] = NodeUse(
                    _field(line, r" State=(\S+)"),
                    int(_field(line, r" CPUAlloc=(\d+)")),
                    int(_field(line, r" AllocMem=(\d+)")),
                    int(_field(line, r" AllocTRES=\S*gres/gpu=(\d+)")),
                )
        for line in self._site.run("scontrol -d -o -a show job").splitlines():
            for node, holding in _holdings(line):
                sample.holdings.setdefault(node, []).append(holding)
        return sample
