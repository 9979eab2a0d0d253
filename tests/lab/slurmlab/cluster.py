"""Description of a pretend cluster, and the configuration files that realise it."""

from __future__ import annotations

from dataclasses import dataclass, field

STATE_DIR = "/var/lib/slurm"
HEAD = "head"
FIRST_SLURMD_PORT = 17001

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


@dataclass(frozen=True)
class Nodes:
    """`count` identical nodes named prefix01, prefix02, and so on."""

    prefix: str
    count: int
    cpus: int
    mem_gb: int
    threads: int = 1
    gpus: int = 0
    gpu_type: str = ""
    features: str = ""

    @property
    def names(self) -> list[str]:
        return [f"{self.prefix}{i:02d}" for i in range(1, self.count + 1)]

    @property
    def hostlist(self) -> str:
        return self.names[0] if self.count == 1 else f"{self.prefix}[01-{self.count:02d}]"


@dataclass(frozen=True)
class Cluster:
    """Everything that is fixed before the controller starts.

    partitions: name -> node prefixes, then slurm.conf options ("cpu,fat MaxTime=60").
        The first one is the default.
    users: user -> accounts, the default first. Accounts are created as needed.
    qos: name -> sacctmgr options. Every user may use every QOS.
    accounts: name -> sacctmgr options, parents before children.
    conf: slurm.conf settings on top of DEFAULT_CONF; an empty value drops one.
    """

    name: str
    nodes: list[Nodes]
    partitions: dict[str, str]
    users: dict[str, str]
    qos: dict[str, str] = field(default_factory=dict)
    accounts: dict[str, str] = field(default_factory=dict)
    conf: dict[str, str] = field(default_factory=dict)
    topology: list[str] = field(default_factory=list)

    @property
    def by_node(self) -> dict[str, Nodes]:
        return {name: group for group in self.nodes for name in group.names}

    @property
    def settings(self) -> dict[str, str]:
        derived = {"ClusterName": self.name}
        gpu_types = sorted({group.gpu_type for group in self.nodes if group.gpus})
        if gpu_types:
            derived["GresTypes"] = "gpu"
            derived["AccountingStorageTRES"] = ",".join(["gres/gpu", *(f"gres/gpu:{kind}" for kind in gpu_types)])
        if self.topology:
            derived["TopologyPlugin"] = "topology/tree"
        return {k: v for k, v in {**derived, **DEFAULT_CONF, **self.conf}.items() if v}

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
                f"NodeName={group.hostlist} Name=gpu Type={group.gpu_type} File={STATE_DIR}/dev/gpu[0-{group.gpus - 1}]"
                for group in self.nodes
                if group.gpus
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
        lines, port = [], FIRST_SLURMD_PORT
        for group in self.nodes:
            ports = str(port) if group.count == 1 else f"[{port}-{port + group.count - 1}]"
            port += group.count
            line = (
                f"NodeName={group.hostlist} NodeHostname={HEAD} NodeAddr=127.0.0.1 Port={ports}"
                f" CPUs={group.cpus} Sockets=2 CoresPerSocket={group.cpus // group.threads // 2}"
                f" ThreadsPerCore={group.threads} RealMemory={group.mem_gb * 1024}"
            )
            if group.gpus:
                line += f" Gres=gpu:{group.gpu_type}:{group.gpus}"
            if group.features:
                line += f" Features={group.features}"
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
