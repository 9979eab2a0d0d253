"""swhy's advice, put to the test. Each job waits in a partition of its own. `swhy job --json` is
asked about it, the command of one kind of advice is run exactly as printed, and the job must start.
What was asked and applied is kept in advice.json."""

import json
import shlex
from collections.abc import Callable
from dataclasses import dataclass

from slurmlab import Cluster, Lab, Nodes

CLUSTER = Cluster(
    name="rowan",
    nodes=[
        *(Nodes(prefix, 1, cpus=8, mem_gb=64) for prefix in "abcdefghi"),
        Nodes("u", 1, cpus=8, mem_gb=64, gpus=4, gpu_type="a100"),
        Nodes("v", 1, cpus=8, mem_gb=64, features="new"),
        Nodes("w", 1, cpus=8, mem_gb=64),
        Nodes("r", 3, cpus=8, mem_gb=64),
        *(Nodes(prefix, 2, cpus=8, mem_gb=64) for prefix in "tnp"),
        Nodes("s", 4, cpus=8, mem_gb=64),
    ],
    partitions={
        "memory": "a",
        "cores": "b",
        "full": "c",
        "spare": "d AllowAccounts=roaming",
        "shared": "e",
        "counted": "f",
        "arrays": "g",
        "brief": "h MaxTime=60",
        "planned": "t",
        "wide": "n",
        "switched": "s",
        "tasks": "i",
        "cards": "u",
        "mixed": "v,w",
        "pinned": "p",
        "row": "r",
    },
    accounts={"capped": "GrpTRES=mem=40G"},
    qos={"single": "MaxJobsPerUser=1"},
    users={"ana": "campus", "bo": "campus", "cy": "capped", "di": "roaming"},
    topology=[
        "SwitchName=left Nodes=s[01-02]",
        "SwitchName=right Nodes=s[03-04]",
        "SwitchName=rest Nodes=a01,b01,c01,d01,e01,f01,g01,h01,i01,u01,v01,w01,t[01-02],n[01-02],p[01-02],r[01-03]",
        "SwitchName=spine Switches=left,right,rest",
    ],
    conf={"SchedulerParameters": "bf_interval=3,sched_interval=3,max_switch_wait=86400"},
)

# Long enough for slurmdbd to store the job, and for both schedulers to have refused it.
SETTLE = 12


@dataclass(frozen=True)
class Case:
    kind: str
    running: list[str]
    waiting: str
    user: str = "ana"
    ahead: str = ""
    task: str = ""


CASES = [
    Case("memory", ["-p memory -c1 --mem=40G"], "-p memory -c1 --mem=48G"),
    Case("cpus_per_task", ["-p cores -c4 --mem=1G"], "-p cores -c6 --mem=1G"),
    Case("partition", ["-p full -c8 --mem=1G"], "-p full -c8 --mem=1G", user="di"),
    Case("limit", ["-p shared -c1 --mem=30G"], "-p shared -c1 --mem=20G", user="cy"),
    Case("limit", ["-p counted -q single -c1 --mem=1G"], "-p counted -q single -c1 --mem=1G"),
    Case("throttle", [], "-p arrays -c1 --mem=1G --array=0-1%1", task="_1"),
    Case("partition_setting", [], "-p brief -c1 --mem=1G -t 120"),
    Case("time_limit", ["-p planned -c8 --mem=1G"], "-p planned -c1 --mem=1G -t 2-0", ahead="-p planned -N2 -c8"),
    Case("tasks", ["-p tasks -c4 --mem=1G"], "-p tasks -n6 --mem=1G"),
    Case("gpus", ["-p cards --gres=gpu:2 --mem=1G"], "-p cards --gres=gpu:3 --mem=1G"),
    Case("constraint", ["-p mixed -C new -c8 --mem=1G"], "-p mixed -C new -c8 --mem=1G"),
    Case("node_list", ["-p pinned -w p01 -c8 --mem=1G"], "-p pinned -w p01 -c8 --mem=1G"),
    Case("contiguous", ["-p row -w r02 -c8 --mem=1G"], "-p row -N2 --ntasks-per-node=8 --mem=1G --contiguous"),
    Case("nodes", ["-p wide -c8 --mem=1G"], "-p wide -N2 --ntasks-per-node=8 --mem=1G"),
    Case(
        "switches",
        ["-p switched -w s01 -c8 --mem=1G", "-p switched -w s03 -c8 --mem=1G"],
        "-p switched -N2 --ntasks-per-node=8 --mem=1G --switches=1@1-0",
    ),
]


def story(case: Case, applied: list[dict[str, str]]) -> Callable[[Lab], None]:
    def play_case(lab: Lab) -> None:
        for options in case.running:
            lab.occupy(case.user, f"-t 600 {options}")
        if case.ahead:
            lab.pending(lab.submit("bo", f"-t 600 --mem=1G {case.ahead}"))
        job = lab.submit(case.user, f"-t 300 {case.waiting}") + case.task
        lab.sleep(SETTLE)
        answer = json.loads(lab.run(lab.swhy, "job", job, "--json", *lab.database))
        attempt = answer["jobs"][0]["attempts"][-1]
        advice = [each for each in attempt["advice"] if each["kind"] == case.kind and each["command"]]
        if not advice:
            raise AssertionError(f"no advice of the kind {case.kind}: {attempt}")
        command = shlex.split(advice[0]["command"])
        with lab.freeing(job):
            lab.run(*command, *(["--immediate"] if command[0] == "sacctmgr" else []))
        applied.append({"kind": case.kind, "verdict": attempt["verdict"], "command": advice[0]["command"]})

    return play_case


def play(lab: Lab) -> None:
    applied: list[dict[str, str]] = []
    lab.together(*(story(case, applied) for case in CASES))
    (lab.folder / "advice.json").write_text(json.dumps(applied, indent=2))
    lab.snapshot()
