"""Command line: load a scenario, enter the namespaces, play, check, keep the result."""

from __future__ import annotations

import argparse
import os
import runpy
import shutil
import sys
from pathlib import Path

from . import output
from .lab import Lab
from .site import LOGS, STATE, UNSHARE, LabError, Site

SCENARIOS = Path(__file__).resolve().parent.parent / "scenarios"


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="record", description="Record a scenario on a throwaway Slurm cluster.")
    parser.add_argument("scenario", help="a name in scenarios/, or the path of a scenario file")
    parser.add_argument("outdir", type=Path, help="folder to create, if every check passes")
    parser.add_argument("--slurm-prefix", type=Path, metavar="DIR", help="default: Slurm on PATH")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="for random workloads")
    parser.add_argument("--logs", type=Path, metavar="DIR", help="keep the daemons' logs here")
    parser.add_argument("--swhy", type=Path, default="build/swhy", help="for scenarios that run it (%(default)s)")
    args = parser.parse_args()
    args.swhy = args.swhy.resolve()
    named = SCENARIOS / f"{args.scenario}.py"
    args.scenario = named if named.is_file() else Path(args.scenario)
    if not args.scenario.is_file():
        parser.error(f"no such scenario: {args.scenario}")
    if args.outdir.exists():
        parser.error(f"{args.outdir} already exists")
    if args.slurm_prefix:
        args.slurm_prefix = args.slurm_prefix.resolve()
        if not (args.slurm_prefix / "sbin/slurmctld").is_file():
            parser.error(f"no sbin/slurmctld under {args.slurm_prefix}")
    if os.geteuid() != 0:
        parser.error("needs root, to create namespaces and run jobs as several users")
    return args


def _record(args: argparse.Namespace) -> None:
    scenario = runpy.run_path(str(args.scenario))
    site = Site(scenario["CLUSTER"], args.slurm_prefix)
    staging = STATE / "recording"
    lab = None
    try:
        site.start()
        staging.mkdir()
        staging.chmod(0o777)  # programs may write here as any of the lab's users
        lab = Lab(site, args.seed, staging, args.swhy, lambda lab: output.save(lab, scenario["__doc__"]))
        lab.sampler.start()
        scenario["play"](lab)
        if not lab.end:
            lab.snapshot()
        if lab.sampler.error:
            raise lab.sampler.error
    except LabError as error:
        latest = lab.sampler.samples[-1].pending if lab and lab.sampler.samples else {}
        queue = ", ".join(f"{job} {state.reason}" for job, state in latest.items())
        raise LabError(f"{error}\npending: {queue or 'nothing'}") from error
    finally:
        if lab:
            lab.sampler.finish()
        site.stop()
        if args.logs and LOGS.is_dir():
            shutil.copytree(LOGS, args.logs, dirs_exist_ok=True)

    wrong = [
        f"job {label.job_id} {label.cause}/{label.detail}: {problem}"
        for label in lab.labels
        if (problem := label.contradiction(lab.sampler.samples))
    ]
    if wrong:
        raise LabError("the controller contradicts the scenario:\n  " + "\n  ".join(wrong))
    staging.chmod(0o755)
    shutil.copytree(staging, args.outdir)
    print(f"{args.outdir}: {len(lab.submissions)} submissions, {len(lab.labels)} labels")


def main() -> int:
    args = _arguments()
    if os.environ.get("SLURMLAB_ISOLATED") != "1":
        os.environ["SLURMLAB_ISOLATED"] = "1"
        os.execvp(UNSHARE[0], [*UNSHARE, sys.executable, *sys.argv])
    try:
        _record(args)
    except LabError as error:
        print(f"record: {args.scenario.stem}: {error}", file=sys.stderr)
        return 1
    return 0
