"""Write a recording's folder."""

from __future__ import annotations

import csv
import re
import subprocess
import textwrap
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from .cluster import Cluster
from .fit import shortage
from .lab import Lab, Submission
from .request import Request
from .sampler import Sample, run_lengths
from .site import DATABASE, MARIADB_SOCKET, LabError, Site

SACCTMGR_LISTS = ("assoc", "qos", "event", "reservation", "transaction", "tres")
SCONTROL_LISTS = ("node", "partition", "topology", "config", "reservation", "licenses")


def _neutral(site: Site, text: str) -> bytes:
    """Hide where this Slurm is installed and which kernel it ran on."""
    if site.prefix:
        text = text.replace(str(site.prefix), "/usr/local")
    return re.sub(r"(?m)^( +OS=Linux) .*$", r"\1", text).encode(errors="surrogateescape")


def _write_csv(path: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(","), *rows])


def _natural(name: str) -> list[str]:
    return [part.zfill(10) for part in re.findall(r"\d+|\D+", name)]


def _exports(lab: Lab) -> dict[str, str]:
    site = lab.site
    since = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(lab.start - 3600))
    scope = {"event": f"start={since}", "reservation": f"start={since} end=now+30days"}
    files = {"sacct.txt": site.run(f"sacct -a -X -D -P -o ALL -S {since} -E now")}
    for what in SACCTMGR_LISTS:
        files[f"sacctmgr-{what}.txt"] = site.run(f"sacctmgr -P show {what} {scope.get(what, '')}")
    for what in SCONTROL_LISTS:
        if what != "topology" or site.cluster.topology:
            files[f"scontrol-{what}.txt"] = site.run(f"scontrol show {what}")
    files["sdiag.txt"] = "".join(lab.sampler.sdiag)
    with suppress(LabError):  # needs plugins that not every build has
        files["sdiag.json"] = site.run("sdiag --json")
    return files


def write_fits(path: Path, submissions: Sequence[Submission], samples: Sequence[Sample]) -> None:
    """Whether each pending job, as submitted, fitted the nodes as sampled."""
    requests = {s.job_id: Request.parse(s.user, f"{s.script_directives} {s.command_line}") for s in submissions}

    def fits(sample: Sample) -> dict[str, tuple[object, ...]]:
        # Equal requests fit alike, unless one job already holds its nodes while they boot.
        holders = {held.job for holdings in sample.holdings.values() for held in holdings}
        short = cache(lambda job, request: shortage(job, request, sample))
        return {
            job: ("no" if short(raw if raw in holders else "", requests[job.split("_")[0]]) else "yes",)
            for job, raw in ((job, state.job_id_raw) for job, state in sample.pending.items())
        }

    runs = sorted(run_lengths(samples, fits), key=lambda r: _natural(r.key))
    _write_csv(path, "job_id,start,end,fits", ([r.key, r.start, r.end, *r.value] for r in runs))


def _write_config(cluster: Cluster, folder: Path) -> None:
    folder.mkdir()
    for name, text in cluster.config_files().items():
        (folder / name).write_text(text)


def save(lab: Lab, summary: str) -> None:
    site, folder = lab.site, lab.folder
    for name in ("exports", "observed"):
        (folder / name).mkdir()

    dump = site.run(f"mariadb-dump --no-defaults --socket={MARIADB_SOCKET} --single-transaction {DATABASE}")
    for name, text in _exports(lab).items():
        (folder / "exports" / name).write_bytes(_neutral(site, text))
    subprocess.run(
        ["zstd", "-q", "-15", "-o", folder / f"{DATABASE}.sql.zst"],
        input=_neutral(site, dump),
        check=True,
    )
    _write_config(site.cluster, folder / "etc")
    for replaced, cluster in site.earlier:
        _write_config(cluster, folder / f"observed/etc-until-{replaced}")

    samples = [sample for sample in lab.sampler.samples if sample.time < lab.end]
    queue = sorted(run_lengths(samples, lambda s: s.pending), key=lambda r: _natural(r.key))
    _write_csv(
        folder / "observed/queue.csv",
        "job_id,job_id_raw,start,end,reason,priority,planned_start,sched_nodes",
        ([r.key, r.value[0], r.start, r.end, *r.value[1:]] for r in queue),
    )
    nodes = sorted(run_lengths(samples, lambda s: s.nodes), key=lambda r: r.key)
    _write_csv(
        folder / "observed/nodes.csv",
        "node,start,end,state,cpus_alloc,mem_alloc_mb,gpus_alloc",
        ([r.key, r.start, r.end, *r.value] for r in nodes),
    )
    submissions = sorted(lab.submissions, key=lambda s: int(s.job_id))
    _write_csv(folder / "observed/submitted.csv", ",".join(Submission._fields), submissions)
    if lab.labels:
        _write_csv(
            folder / "truth.csv",
            "job_id,start,end,fits,cause,detail,blocker",
            (
                [x.job_id, x.start, x.end, "yes" if x.fits else "no", x.cause, x.detail, x.blocker]
                for x in sorted(lab.labels, key=lambda x: (_natural(x.job_id), x.start))
            ),
        )
    else:
        write_fits(folder / "observed/fits.csv", lab.submissions, samples)
    (folder / "README.md").write_text(
        f"Slurm {site.version}, cluster `{site.cluster.name}`,"
        f" window {lab.start} to {lab.end} (epoch seconds; exports print UTC).\n\n"
        f"{textwrap.fill(' '.join(summary.split()), 110, break_on_hyphens=False)}\n"
    )
