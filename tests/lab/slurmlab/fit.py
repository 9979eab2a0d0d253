"""Check a scenario's `fits` claims against the node usage the controller reported."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from .cluster import Nodes, options_of
from .request import Request
from .sampler import Holding, Sample


class Amount(NamedTuple):
    cpu: int
    mem: int
    gres: int


class Placement:
    """One job in one of its partitions, against one sample."""

    def __init__(self, job: str, request: Request, partition: str, sample: Sample, preempt: bool) -> None:
        self.job, self.partition, self.sample, self.preempt = job, partition, sample, preempt
        self.cluster = sample.cluster
        self.groups = self.cluster.by_node
        self.settings = self.cluster.partition_settings(partition)
        self.sharing = self.settings.get("OverSubscribe", "NO")
        self.request = self._as_slurm_amends(request)
        self.pools = [
            [name for group in self.cluster.groups_in(partition) for name in group.names if self._allows(name, wanted)]
            for wanted in request.alternatives
        ]

    def _allows(self, node: str, constraint: str) -> bool:
        return self.request.allows(node, self.groups[node], constraint)

    def _as_slurm_amends(self, request: Request) -> Request:
        if self.sharing == "EXCLUSIVE" or self.settings["SelectType"] == "select/linear":
            request = replace(request, exclusive="node")
        most = int(self.settings.get("MaxMemPerCPU", 0))
        if most and request.mem_per_cpu > most:
            ratio = math.ceil(request.mem_per_cpu / most)
            return replace(
                request, cpus_per_task=request.cpus_per_task * ratio, mem_per_cpu=request.mem_per_cpu // ratio
            )
        return request

    def _may_preempt(self, held: Holding) -> bool:
        theirs = self.cluster.partition_settings(held.partition)
        plugin = self.settings.get("PreemptType") if self.preempt else None
        if plugin == "preempt/qos":
            return held.qos in options_of(self.cluster.qos.get(self.request.qos, "")).get("Preempt", "").split(",")
        lower = int(theirs.get("PriorityTier", 1)) < int(self.settings.get("PriorityTier", 1))
        return plugin == "preempt/partition_prio" and lower and theirs["PreemptMode"] != "OFF"

    def _holders(self, node: str) -> tuple[list[Holding], list[Holding]]:
        """Those that yield to this job (itself too, while its nodes boot), and those that stay."""
        held = self.sample.holdings.get(node, [])
        yielding = [h for h in held if h.job == self.job or self._may_preempt(h)]
        return yielding, [h for h in held if h not in yielding]

    def free(self, node: str) -> Amount:
        group, used, kind = self.groups[node], self.sample.nodes[node], self.request.gpu_type
        yielding, staying = self._holders(node)
        cpus = group.cpus - used.cpus + sum(h.cpus for h in yielding)
        if self.sharing.startswith("FORCE:"):  # the node reports a core once, however many jobs share it
            cpus = min(group.cpus, group.cpus * int(self.sharing[6:]) - sum(h.cpus for h in staying))
        if cap := self.settings.get("MaxCPUsPerNode"):
            cpus = min(cpus, int(cap) - sum(h.cpus for h in staying if h.partition == self.partition))
        gpus = group.gpus - used.gpus + sum(sum(h.gpus.values()) for h in yielding)
        if kind:
            gpus = group.gpus_by_type[kind] - sum(h.gpus.get(kind, 0) for h in staying)
        return Amount(cpus, group.mem_gb * 1024 - used.mem_mb + sum(h.mem_mb for h in yielding), gpus)

    def _is_barred(self, node: str) -> bool:
        strangers = [h for h in self._holders(node)[1] if h.user != self.request.user]
        return any(h.owns_node or self.request.exclusive == "user" for h in strangers)

    def cost(self, group: Nodes, tasks: int, job_gpus: int) -> Amount:
        """What `tasks` of the job's tasks and `job_gpus` of its --gpus take from one node."""
        request = self.request
        cpus = tasks * request.cpus_per_task
        if request.mem and "MaxMemPerCPU" in self.settings:
            cpus = max(cpus, math.ceil(request.mem / int(self.settings["MaxMemPerCPU"])))
        if self.settings.get("SelectTypeParameters", "").startswith("CR_Core"):
            cpus += -cpus % group.threads
        if request.exclusive == "node":
            cpus = max(cpus, group.cpus)
        gpus = job_gpus + request.gpus_per_node.number + tasks * request.gpus_per_task.number
        per_cpu = request.mem_per_cpu or int(self.settings.get("DefMemPerCPU", 0))
        mem = (gpus * request.mem_per_gpu or cpus * per_cpu) if request.mem is None else request.mem
        return Amount(cpus, mem or group.mem_gb * 1024, gpus)

    def _room(self, node: str) -> tuple[int, int]:
        """The most of the job's --gpus, and the most of its tasks, that the node could take."""
        request, group, free = self.request, self.groups[node], self.free(node)

        def takes(tasks: int, gpus: int) -> bool:
            return all(need <= have for need, have in zip(self.cost(group, tasks, gpus), free))

        fewest_tasks, fewest_gpus = request.ntasks_per_node or 1, min(1, request.gpus.number)
        if self._is_barred(node) or not takes(fewest_tasks, fewest_gpus):
            return 0, 0
        most_tasks = min(request.ntasks_per_node or request.tasks, group.cpus)
        return (
            next(g for g in range(request.gpus.number, -1, -1) if takes(fewest_tasks, g)),
            next(t for t in range(most_tasks, 0, -1) if takes(t, fewest_gpus)),
        )

    def placeable(self, pool: Sequence[str]) -> bool:
        fewest, most = self.request.nodes
        rooms = sorted(filter(any, map(self._room, pool)), reverse=True)[: most or self.request.ntasks or None]
        return (
            len(rooms) >= fewest
            and sum(gpus for gpus, _ in rooms) >= self.request.gpus.number
            and sum(tasks for _, tasks in rooms) >= self.request.tasks
        )

    def total(self, group: Nodes) -> Amount:
        """What the job takes in all, on as few nodes of this kind as will hold it."""
        tasks, gpus = self.request.tasks, self.request.gpus.number
        by_cpus = math.ceil(tasks * self.request.cpus_per_task / group.cpus)
        width = max(self.request.nodes[0], min(tasks, by_cpus), math.ceil(gpus / (group.gpus or 1)))
        shares = [self.cost(group, max(1, (tasks + i) // width), (gpus + i) // width) for i in range(width)]
        return Amount(*map(sum, zip(*shares)))


def shortage(job: str, request: Request, sample: Sample, preempt: bool = True) -> str:
    """Empty when the request fits; otherwise the detail of the `resources` cause.

    A powered-down node is in service. A node that is not yet in slurm.conf is not even down.
    """
    partitions = (request.partition or next(iter(sample.cluster.partitions))).split(",")
    placements = [Placement(job, request, partition, sample, preempt) for partition in partitions]
    pools = [(placement, pool) for placement in placements for pool in placement.pools]
    if any(placement.placeable([n for n in pool if sample.nodes[n].up]) for placement, pool in pools):
        return ""
    if any(placement.placeable(pool) for placement, pool in pools):
        return "nodes_down"
    free = {node: placement.free(node) for placement, pool in pools for node in pool if sample.nodes[node].up}
    if not free:
        return "cpu"
    needed = placements[0].total(sample.cluster.by_node[min(free)])
    for name, need, have in zip(Amount._fields, needed, map(sum, zip(*free.values()))):
        if have < need:
            return name
    return "fragmentation"
