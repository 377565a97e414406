"""One run: its jobs, the stale ones among them, and what must happen before the first starts."""

import contextlib
import os

from benchsweep.config.project import Project
from benchsweep.engine.execution import Order
from benchsweep.engine.graph import Planner
from benchsweep.engine.leftovers import remove_dropped_jobs, remove_old_runs
from benchsweep.engine.lock import lock_results
from benchsweep.engine.receipts import load_receipts
from benchsweep.engine.staleness import stale_jobs
from benchsweep.errors import UserError
from benchsweep.leases import Lease
from benchsweep.store.lines import check_version
from benchsweep.store.writer import set_aside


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

    def order(self, job: str, inputs: dict[str, list[str]] | None = None) -> Order:
        return Order(
            self.graph.jobs[job], self.workspace, self.project.workdir, self._config, inputs or {}
        )
