"""A config to its tables, figures and report in one process: the rules' jobs, with no Snakemake."""

from collections.abc import Collection
from dataclasses import dataclass, field

from benchsweep.config.project import Project
from benchsweep.engine.execution import Failure, attempt
from benchsweep.engine.run import Run

MEASURING = ("measure", "calibrate")
DRAWING = ("figure", "report")


@dataclass
class Finished:
    #: The names of the jobs that were stale, and ran.
    jobs: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    #: What a run prints last. Empty unless the report is up to date.
    text: str = ""


def run(project: Project, skip: Collection[str] = ()) -> Finished:
    """Runs the stale jobs, but for those of the stages in `skip` and those after a failed one."""
    planned = Run(project)
    finished = Finished(warnings=planned.graph.warnings)
    undone: set[str] = set()
    lease = planned.begin()
    try:
        for name in planned.stale:
            job = planned.graph.jobs[name]
            if job.spec.stage in skip:
                continue
            if not undone.isdisjoint(job.needs + job.waits_for):
                undone.add(name)
                continue
            finished.jobs.append(name)
            if failure := attempt(planned.order(name)):
                finished.failures.append(failure)
                undone.add(name)
    finally:
        lease.release()
    if "report" not in undone and "report" not in skip:
        finished.text = project.workspace.closing_text.read_text(encoding="utf-8")
    return finished
