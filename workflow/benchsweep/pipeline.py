"""A config to its tables, figures and report in one process: the rules' jobs, with no Snakemake."""

from collections.abc import Collection

from benchsweep.config.project import Project
from benchsweep.engine.execution import attempt
from benchsweep.engine.run import DRAWING, MEASURING, Finished, Run

__all__ = ["DRAWING", "MEASURING", "Finished", "run"]


def run(project: Project, skip: Collection[str] = ()) -> Finished:
    """Runs the stale jobs, but for those of the stages in `skip` and those after a failed one."""
    return Run(project).execute(attempt, skip)
