"""One run: its jobs, the stale ones among them, and what must happen before the first starts."""

import contextlib
import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from benchsweep.config.project import Project
from benchsweep.engine.execution import Failure, Order
from benchsweep.engine.graph import Planner
from benchsweep.engine.leftovers import remove_dropped_jobs, remove_old_runs
from benchsweep.engine.lock import lock_results
from benchsweep.engine.receipts import load_receipts
from benchsweep.engine.staleness import stale_jobs
from benchsweep.errors import UserError
from benchsweep.leases import Lease
from benchsweep.plan.jobs.allocations import exceeded_cap
from benchsweep.store.lines import check_version
from benchsweep.store.writer import set_aside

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


class Run:
    """Making one changes no result, so a dry run is told the same as a real one."""

    def __init__(self, project: Project, on_cluster: bool = False) -> None:
        self.project, self.workspace = project, project.workspace
        check_version(self.workspace.store)
        self._config = os.path.relpath(project.document.path)
        with contextlib.chdir(project.workdir):
            planner = Planner(project)
            self.graph = planner.graph(on_cluster)
            self.receipts = load_receipts(self.workspace)
            self.stale = stale_jobs(self.graph, self.receipts, self.workspace, planner.contents)
            planner.contents.save()
        allocations = list(self.graph.allocations.values())
        if over := exceeded_cap(allocations, project.config.batches, on_cluster):
            key, cause = over
            cure = "Nothing was started. Raise it, or measure less; `benchsweep plan` shows what."
            raise project.document.error(("batches", key), f"{cause} {cure}")
        for job in self.graph.jobs.values():
            job.sources = [str(project.workdir / file) for file in job.sources]

    def begin(self) -> Lease:
        """Takes the results folder, until the lease is released."""
        workspace = self.workspace
        lease = lock_results(workspace)
        if load_receipts(workspace) != self.receipts:
            lease.release()
            raise UserError(f"another run has just changed {workspace.root}. Run this one again.")
        if self.graph.retried:
            set_aside(workspace.store, set(self.graph.retried), "retry")
        remove_dropped_jobs(self.graph, self.receipts, workspace, self._config)
        remove_old_runs(self.receipts, workspace)
        return lease

    def execute(self, runner: Callable[[Order], Failure | None], skip: Collection[str]) -> Finished:
        """Runs the stale jobs in turn, but for the stages in `skip` and what follows a failure."""
        finished, undone = Finished(warnings=self.graph.warnings), set[str]()
        lease = self.begin()
        try:
            for job in map(self.graph.jobs.__getitem__, self.stale):
                if not undone.isdisjoint(job.needs + job.waits_for):
                    undone.add(job.name)
                elif job.spec.stage not in skip:
                    finished.jobs.append(job.name)
                    if failure := runner(self.order(job.name)):
                        finished.failures.append(failure)
                        undone.add(job.name)
        finally:
            lease.release()
        if "report" not in undone and "report" not in skip:
            finished.text = self.workspace.closing_text.read_text(encoding="utf-8")
        return finished

    def order(self, job: str, inputs: dict[str, list[str]] | None = None) -> Order:
        return Order(
            self.graph.jobs[job], self.workspace, self.project.workdir, self._config, inputs or {}
        )
