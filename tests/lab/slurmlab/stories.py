"""Stories that several scenarios tell."""

from __future__ import annotations

from .lab import Lab

WAIT = 26  # seconds; a label loses two at each end


def lacks(lab: Lab, job: str, detail: str, until: str) -> None:
    """`job` is short of a resource until the running job `until` ends."""
    lab.label(job, "resources", detail)
    _wait_for_the_end(lab, job, until)


def limited(lab: Lab, job: str, reason: str, blocker: str, until: str) -> None:
    """`job` fits, but a limit holds it until the running job `until` ends."""
    lab.label(job, "limit", reason, blocker)
    _wait_for_the_end(lab, job, until)


def _wait_for_the_end(lab: Lab, job: str, running: str) -> None:
    lab.sleep(WAIT)
    with lab.freeing(job):
        lab.finish(running)
