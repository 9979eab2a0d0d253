"""What a job asks for. This understands only the sbatch options that the scenarios use."""

from __future__ import annotations

import argparse
import re
import shlex
from dataclasses import dataclass
from typing import NamedTuple

from .cluster import Nodes


class Gpus(NamedTuple):
    kind: str = ""
    number: int = 0


def _megabytes(text: str) -> int:
    return int(text.rstrip("MG")) * (1024 if text.endswith("G") else 1)


def _gpus(text: str) -> Gpus:
    kind, _, number = text.removeprefix("gpu:").rpartition(":")
    return Gpus(kind, int(number))


def _node_range(text: str) -> tuple[int, int]:
    bounds = text.split("-")
    return int(bounds[0]), int(bounds[-1])


@dataclass(frozen=True)
class Request:
    user: str = ""
    partition: str = ""
    qos: str = "normal"
    nodes: tuple[int, int] = (0, 0)  # fewest and most; 0 is no bound
    ntasks: int = 0
    ntasks_per_node: int = 0
    cpus_per_task: int = 1
    mem: int | None = None
    mem_per_cpu: int = 0
    mem_per_gpu: int = 0
    gpus: Gpus = Gpus()
    gpus_per_node: Gpus = Gpus()
    gpus_per_task: Gpus = Gpus()
    constraint: str = ""
    nodelist: str = ""
    exclude: str = ""
    exclusive: str = ""  # "node" or "user"

    @classmethod
    def parse(cls, user: str, options: str) -> Request:
        parser = argparse.ArgumentParser(allow_abbrev=False, add_help=False)
        parser.add_argument("-p", "--partition")
        parser.add_argument("-q", "--qos")
        parser.add_argument("-N", "--nodes", type=_node_range)
        parser.add_argument("-n", "--ntasks", type=int)
        parser.add_argument("--ntasks-per-node", type=int)
        parser.add_argument("-c", "--cpus-per-task", type=int)
        parser.add_argument("--mem", type=_megabytes)
        parser.add_argument("--mem-per-cpu", type=_megabytes)
        parser.add_argument("--mem-per-gpu", type=_megabytes)
        parser.add_argument("-G", "--gpus", type=_gpus)
        parser.add_argument("--gpus-per-node", "--gres", type=_gpus)
        parser.add_argument("--gpus-per-task", type=_gpus)
        parser.add_argument("-C", "--constraint")
        parser.add_argument("-w", "--nodelist")
        parser.add_argument("-x", "--exclude")
        parser.add_argument("--exclusive", nargs="?", const="node")
        given = vars(parser.parse_known_args(shlex.split(options))[0])
        return cls(user, **{name: value for name, value in given.items() if value is not None})

    @property
    def tasks(self) -> int:
        return self.ntasks or (self.nodes[0] or 1) * (self.ntasks_per_node or 1)

    @property
    def gpu_type(self) -> str:
        return self.gpus.kind or self.gpus_per_node.kind or self.gpus_per_task.kind

    @property
    def alternatives(self) -> list[str]:
        """With `[a|b]`, every node must have a, or every node b."""
        return self.constraint[1:-1].split("|") if self.constraint.startswith("[") else [self.constraint]

    def allows(self, name: str, group: Nodes, constraint: str) -> bool:
        present = (feature in group.features.split(",") for feature in re.findall(r"[^|&]+", constraint))
        return (
            (any if "|" in constraint else all)(present)
            and (not self.nodelist or name in self.nodelist.split(","))
            and name not in self.exclude.split(",")
            and (not self.gpu_type or self.gpu_type in group.gpus_by_type)
        )
