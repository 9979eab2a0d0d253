"""Description of a pretend cluster, and the configuration files that realise it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

STATE_DIR = "/var/lib/slurm"
HEAD = "head"
FIRST_SLURMD_PORT = 17001
PORTS_PER_GROUP = 100  # so that a group can grow without moving the others

DEFAULT_CONF = {
    "SlurmctldHost": f"{HEAD}(127.0.0.1)",
    "SlurmUser": "root",
    "AuthType": "auth/munge",
    "StateSaveLocation": f"{STATE_DIR}/state",
    "SlurmdSpoolDir": f"{STATE_DIR}/spool/%n",
    "SlurmctldPidFile": "/run/slurmctld.pid",
    "SlurmdPidFile": "/run/slurmd-%n.pid",
    "SlurmdParameters": "config_overrides",
    "MailProg": "/bin/true",
    "MpiDefault": "none",
    "ProctrackType": "proctrack/pgid",
    "TaskPlugin": "task/none",
    "MessageTimeout": "30",
    "ReturnToService": "1",
    "EnforcePartLimits": "NO",
    "SelectType": "select/cons_tres",
    "SelectTypeParameters": "CR_Core_Memory",
    "DefMemPerCPU": "1024",
    "SchedulerType": "sched/backfill",
    "SchedulerParameters": "bf_interval=3,sched_interval=3,batch_sched_delay=1",
    "PriorityType": "priority/multifactor",
    "PriorityWeightAge": "1000",
    "PriorityWeightPartition": "1000",
    "PriorityWeightQOS": "10000",
    "AccountingStorageType": "accounting_storage/slurmdbd",
    "AccountingStorageHost": HEAD,
    "AccountingStorageEnforce": "associations,limits,qos",
}


def options_of(text: str) -> dict[str, str]:
    """The Key=Value words of a slurm.conf line or a sacctmgr command."""
    return dict(word.split("=", 1) for word in text.split() if "=" in word)


@dataclass(frozen=True)
class Nodes:
    """`count` identical nodes named prefix01, prefix02, and so on.

    Several GPU types ("a100,t4") share `gpus` equally. `cloud` nodes begin powered down.
    """

    prefix: str
    count: int
    cpus: int
    mem_gb: int
    threads: int = 1
    gpus: int = 0
    gpu_type: str = ""
    features: str = ""
    cloud: bool = False

    @property
    def gpus_by_type(self) -> dict[str, int]:
        kinds = self.gpu_type.split(",") if self.gpus else []
        return {kind: self.gpus // len(kinds) for kind in kinds}

    @property
    def names(self) -> list[str]:
        return [f"{self.prefix}{i:02d}" for i in range(1, self.count + 1)]

    @property
    def hostlist(self) -> str:
        return self.names[0] if self.count == 1 else f"{self.prefix}[01-{self.count:02d}]"


@dataclass(frozen=True)
class Cluster:
    """One version of the configuration, and the accounts that exist at the start.

    partitions: name -> node prefixes, then slurm.conf options ("cpu,fat MaxTime=60").
        The first one is the default.
    users: user -> accounts, the default first. Accounts are created as needed.
    qos: name -> sacctmgr options. Every user may use every QOS.
    accounts: name -> sacctmgr options, parents before children.
    conf: slurm.conf settings on top of DEFAULT_CONF; an empty value drops one.
    boot_seconds: if set, power saving stops a node's slurmd, and takes this long to start it.
    """

    name: str
    nodes: list[Nodes]
    partitions: dict[str, str]
    users: dict[str, str]
    qos: dict[str, str] = field(default_factory=dict)
    accounts: dict[str, str] = field(default_factory=dict)
    conf: dict[str, str] = field(default_factory=dict)
    topology: list[str] = field(default_factory=list)
    boot_seconds: int = 0

    def grown(self, **added: int) -> Cluster:
        """The same cluster with more nodes of the given prefixes."""
        return replace(self, nodes=[replace(n, count=n.count + added.get(n.prefix, 0)) for n in self.nodes])

    @cached_property
    def by_node(self) -> dict[str, Nodes]:
        return {name: group for group in self.nodes for name in group.names}

    @cached_property
    def settings(self) -> dict[str, str]:
        derived = {"ClusterName": self.name}
        gpu_types = sorted({kind for group in self.nodes for kind in group.gpus_by_type})
        if gpu_types:
            derived["GresTypes"] = "gpu"
            derived["AccountingStorageTRES"] = ",".join(["gres/gpu", *(f"gres/gpu:{kind}" for kind in gpu_types)])
        if self.topology:
            derived["TopologyPlugin"] = "topology/tree"
        if self.boot_seconds:
            derived["SuspendProgram"] = f"{STATE_DIR}/power-off"
            derived["ResumeProgram"] = f"{STATE_DIR}/power-on"
        return {k: v for k, v in {**derived, **DEFAULT_CONF, **self.conf}.items() if v}

    def partition_settings(self, partition: str) -> dict[str, str]:
        return {**self.settings, **options_of(self.partitions[partition])}

    def groups_in(self, partition: str) -> list[Nodes]:
        prefixes = self.partitions[partition].split()[0].split(",")
        return [group for group in self.nodes if group.prefix in prefixes]

    def config_files(self) -> dict[str, str]:
        """File name -> text, for the files an administrator would hand over."""
        files = {
            "slurm.conf": [
                *(f"{key}={value}" for key, value in self.settings.items()),
                "",
                *self._node_lines(),
                "",
                *self._partition_lines(),
            ],
            "topology.conf": self.topology,
            "gres.conf": [
                f"NodeName={group.hostlist} Name=gpu Type={kind} File={STATE_DIR}/dev/gpu[{i * n}-{i * n + n - 1}]"
                for group in self.nodes
                for i, (kind, n) in enumerate(group.gpus_by_type.items())
            ],
        }
        return {name: "\n".join(lines) + "\n" for name, lines in files.items() if lines}

    def cluster_commands(self) -> list[str]:
        """sacctmgr commands to run before the controller, whose partitions may name a QOS."""
        every_qos = ",".join(["normal", *self.qos])
        return [
            *(f"add qos {name} {options}" for name, options in self.qos.items()),
            f"add cluster {self.name} qos={every_qos} defaultqos=normal",
        ]

    def account_commands(self) -> list[str]:
        """sacctmgr commands to run once the controller has registered its GPU types."""
        accounts = dict(self.accounts)
        for names in self.users.values():
            for name in names.split(","):
                accounts.setdefault(name, "")
        return [
            *(f"add account {name} {options}" for name, options in accounts.items()),
            *(
                f"add user {user} account={names} defaultaccount={names.split(',')[0]}"
                for user, names in self.users.items()
            ),
        ]

    def _node_lines(self) -> list[str]:
        lines = []
        for index, group in enumerate(self.nodes):
            port = FIRST_SLURMD_PORT + index * PORTS_PER_GROUP
            ports = str(port) if group.count == 1 else f"[{port}-{port + group.count - 1}]"
            line = (
                f"NodeName={group.hostlist} NodeHostname={HEAD} NodeAddr=127.0.0.1 Port={ports}"
                f" CPUs={group.cpus} Sockets=2 CoresPerSocket={group.cpus // group.threads // 2}"
                f" ThreadsPerCore={group.threads} RealMemory={group.mem_gb * 1024}"
            )
            if group.gpus:
                line += " Gres=" + ",".join(f"gpu:{kind}:{n}" for kind, n in group.gpus_by_type.items())
            if group.features:
                line += f" Features={group.features}"
            if group.cloud:
                line += " State=CLOUD"
            lines.append(line)
        return lines

    def _partition_lines(self) -> list[str]:
        lines = []
        for index, (name, spec) in enumerate(self.partitions.items()):
            hosts = ",".join(group.hostlist for group in self.groups_in(name))
            default = ["Default=YES"] if index == 0 else []
            words = [f"PartitionName={name}", f"Nodes={hosts}", *default, *spec.split()[1:]]
            lines.append(" ".join(words))
        return lines
