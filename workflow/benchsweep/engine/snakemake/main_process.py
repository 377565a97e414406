"""A run as Snakemake's main process holds it. No other process reads the config."""

import atexit
import contextlib
import os
import pickle
import sys
import threading
import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from benchsweep.engine.execution import Failure
from benchsweep.engine.run import MEASURING, Run
from benchsweep.engine.snakemake import insides
from benchsweep.engine.snakemake.arguments import find_project
from benchsweep.engine.snakemake.closing import print_closing, quieten
from benchsweep.engine.snakemake.outline import PLAN_KEY, Node, Outline
from benchsweep.engine.specs import Job
from benchsweep.engine.workers import Workers
from benchsweep.errors import UserError, describe_error
from benchsweep.files import read_cache, write_atomically
from benchsweep.plan.jobs.resources import ADDED_RESOURCES, snakemake_name


class JobFailed(Exception):
    """Tells Snakemake. The user is told in the run's last lines."""


class MainProcess:
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self._workflow = workflow
        executor = insides.remote_executor(workflow)
        on_cluster = executor is not None
        self._run = run = Run(find_project(workflow, config), on_cluster)
        self._stale = set(run.stale)
        options = insides.command_line()
        if on_cluster and options and (options.forceall or options.force or options.forcerun):
            # A job can be submitted only once this run's plan is written.
            self._stale |= {name for name, job in run.graph.jobs.items() if job.resources}
        sweeps = run.project.config.sweeps
        own = {snakemake_name(name) for sweep in sweeps.values() for name in sweep.resources}
        self.outline = Outline(
            results=str(run.workspace.root),
            run=os.urandom(5).hex(),
            resource_names=sorted(own.union(ADDED_RESOURCES)),
            cluster_imports=[
                name for name, it in sweeps.items() if on_cluster and it.files and it.resources
            ],
            combined={name: sweep.combine or [] for name, sweep in sweeps.items()},
            retries=on_cluster and executor != "slurm",
        )
        self.outline.nodes = {name: self._node(job) for name, job in run.graph.jobs.items()}
        if executor == "slurm":
            # Only there can a job that follows another be given a longer limit.
            for name, share in run.graph.allocations.items():
                self.outline.nodes[name].resources = run.graph.jobs[name].resources | {
                    "runtime": share.minutes
                }
        self._workers = Workers()
        self._failures: list[Failure] = []
        self._has_begun, self._beginning = False, threading.Lock()
        if on_cluster:
            # Quoted for a URL, which passes unchanged through every shell on the way to the job.
            setting = f"{PLAN_KEY}={quote(str(self.outline.path))}"
            insides.tell_cluster_jobs(workflow, setting, insides.is_root(workflow))
        if executor == "slurm":
            from benchsweep.engine.slurm.executor import take_over

            take_over(run, self.outline)
        self._reports_regardless = False
        if insides.is_root(workflow) and options:
            quieten(options, self.failures)
            self._reports_regardless = on_cluster and not options.targets
        atexit.register(self._close)

    def _node(self, job: Job) -> Node:
        """A stale job waits for this run's plan, which is how Snakemake comes to run it."""
        if job.name not in self._stale:
            inputs = self._run.receipts[job.name].inputs
            existing = {key: list(filter(os.path.exists, files)) for key, files in inputs.items()}
            return Node(existing, job.resources)
        inputs = {
            "plan": [str(self.outline.path)],
            "waits_for": [str(self.outline.done(name)) for name in job.waits_for],
            "sources": list(filter(_can_be_input, job.sources)),
        }
        return Node(inputs, job.resources)

    def write_plan(self, log: str) -> None:
        self._logged(log, self._begin())
        outline = self.outline
        for name in self._stale:
            job = self._run.graph.jobs[name]
            if job.resources or job.spec.stage == "measure":
                order = self._run.order(name, outline.nodes[name].inputs)
                write_atomically(outline.order(name), pickle.dumps(order))
                outline.done(name).parent.mkdir(parents=True, exist_ok=True)
        outline.save()

    def execute(self, job: str, log: str, python: str) -> None:
        order = self._run.order(job, self.outline.nodes[job].inputs)
        self._logged(log, self._begin() or self._workers.run(order, python))
        self._stale.discard(job)

    def _begin(self) -> Failure | None:
        """Not only for the plan: a job that is forced does not wait for one."""
        with self._beginning:
            if not self._has_begun:
                try:
                    atexit.register(self._run.begin().release)
                except (UserError, OSError) as error:
                    return Failure(describe_error(error))
                self._has_begun = True
        return None

    def _logged(self, log: str, failure: Failure | None) -> None:
        if failure:
            self._failures.append(failure)
        write_atomically(Path(log), f"{failure.message if failure else 'done'}\n")
        if failure:
            raise JobFailed(failure.message)

    def failures(self) -> list[Failure]:
        elsewhere = map(read_cache, sorted(self.outline.folder.glob("jobs/**/*.failure")))
        return [Failure(**fields) for fields in elsewhere if fields] + self._failures

    def _close(self) -> None:
        if insides.executes(self._workflow):
            has_report = "report" not in self._stale or self._report_on_what_is_done()
            print_closing(self._run, self.failures(), has_report)
        self._workers.close()

    def _report_on_what_is_done(self) -> bool:
        """Snakemake runs nothing that follows a job which SLURM would not run."""
        lost = list(self.outline.folder.glob("jobs/**/*.failure"))
        if not (self._reports_regardless and lost) or self._failures:
            return False
        if not all(path.is_relative_to(self.outline.folder / "jobs/measure") for path in lost):
            return False
        self._failures = self.failures()
        if any(failure.kind == "interruption" for failure in self._failures):
            return False
        with contextlib.suppress(UserError):
            rest = Run(self._run.project)
            # Nothing is tried again here, so no failed launch may be set aside for that.
            rest.graph.retried.clear()
            runner = partial(self._workers.run, python=sys.executable)
            return bool(rest.execute(runner, skip=MEASURING).text)
        return False


def _can_be_input(file: str) -> bool:
    """Snakemake takes braces for wildcards, and fails a job whose input is dated in the future."""
    return "{" not in file and os.path.exists(file) and os.path.getmtime(file) <= time.time()
