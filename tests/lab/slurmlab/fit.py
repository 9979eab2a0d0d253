"""Check a scenario's `fits` claims against the node usage the controller reported.

This understands only the sbatch options that the scripted scenarios use.
"""

from __future__ import annotations

import argparse
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from .cluster import Cluster, Nodes
from .sampler import NodeUse


class Amount(NamedTuple):
    cpu: int
    mem: int
    gres: int


def _megabytes(text: str) -> int:
    return int(text.rstrip("MG")) * (1024 if text.endswith("G") else 1)


@dataclass
class Request:
    partition: str = ""
    nodes: int = 0
    ntasks: int = 0
    ntasks_per_node: int = 0
    cpus_per_task: int = 1
    mem: int | None = None
    mem_per_cpu: int = 0
    gres: str = ""
    constraint: str = ""
    nodelist: str = ""
    exclude: str = ""
    exclusive: bool = False

    @classmethod
    def parse(cls, options: str) -> Request:
        parser = argparse.ArgumentParser(allow_abbrev=False, add_help=False)
        parser.add_argument("-p", "--partition")
        parser.add_argument("-N", "--nodes", type=int)
        parser.add_argument("-n", "--ntasks", type=int)
        parser.add_argument("--ntasks-per-node", type=int)
        parser.add_argument("-c", "--cpus-per-task", type=int)
        parser.add_argument("--mem", type=_megabytes)
        parser.add_argument("--mem-per-cpu", type=_megabytes)
        parser.add_argument("--gres")
        parser.add_argument("-C", "--constraint")
        parser.add_argument("-w", "--nodelist")
        parser.add_argument("-x", "--exclude")
        parser.add_argument("--exclusive", action="store_true")
        given = vars(parser.parse_known_args(shlex.split(options))[0])
        return cls(**{name: value for name, value in given.items() if value is not None})

    @property
    def tasks(self) -> int:
        return self.ntasks or (self.nodes or 1) * (self.ntasks_per_node or 1)

    def allows(self, name: str, group: Nodes) -> bool:
        return (
            (not self.constraint or self.constraint in group.features.split(","))
            and (not self.nodelist or name in self.nodelist.split(","))
            and name not in self.exclude.split(",")
            and (self.gres.count(":") < 2 or self.gres.split(":")[1] == group.gpu_type)
        )

    def cost(self, tasks: int, group: Nodes, default_mem_per_cpu: int) -> Amount:
        """What `tasks` of the job's tasks take from one node."""
        cpus = group.cpus if self.exclusive else tasks * self.cpus_per_task
        mem = cpus * (self.mem_per_cpu or default_mem_per_cpu) if self.mem is None else self.mem
        gpus = int(self.gres.rpartition(":")[2] or 0)
        return Amount(cpus, mem or group.mem_gb * 1024, gpus)


def shortage(request: Request, cluster: Cluster, usage: Mapping[str, NodeUse]) -> str:
    """Empty when the request fits; otherwise the detail of the `resources` cause."""
    default_mem = int(cluster.settings.get("DefMemPerCPU", 0))
    partitions = (request.partition or next(iter(cluster.partitions))).split(",")
    groups = cluster.by_node
    pools = [
        [n for g in cluster.groups_in(partition) for n in g.names if request.allows(n, g)] for partition in partitions
    ]

    def free(node: str) -> Amount:
        group, used = groups[node], usage[node]
        return Amount(group.cpus - used.cpus, group.mem_gb * 1024 - used.mem_mb, group.gpus - used.gpus)

    def room(node: str) -> int:
        most = min(request.ntasks_per_node or request.tasks, free(node).cpu // request.cpus_per_task)
        for tasks in range(most, (request.ntasks_per_node or 1) - 1, -1):
            cost = request.cost(tasks, groups[node], default_mem)
            if all(need <= have for need, have in zip(cost, free(node))):
                return tasks
        return 0

    def placeable(pool: list[str]) -> bool:
        rooms = sorted(filter(None, map(room, pool)), reverse=True)
        return len(rooms) >= request.nodes and sum(rooms[: request.nodes or None]) >= request.tasks

    if any(placeable([node for node in pool if usage[node].up]) for pool in pools):
        return ""
    if any(placeable(pool) for pool in pools):
        return "nodes_down"
    up = sorted({node for pool in pools for node in pool if usage[node].up})
    if not up:
        return "cpu"
    width = request.nodes or 1
    each = request.cost(-(-request.tasks // width), groups[up[0]], default_mem)
    for index, name in enumerate(Amount._fields):
        if sum(free(node)[index] for node in up) < each[index] * width:
            return name
    return "fragmentation"
