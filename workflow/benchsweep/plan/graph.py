"""The jobs of a whole run."""

import os
from dataclasses import dataclass, field
from functools import cached_property

from benchsweep.config.project import Project
from benchsweep.files import digest, read_cache, write_json
from benchsweep.formats.registry import check_format
from benchsweep.plan.batches import pack, time_limit_minutes
from benchsweep.plan.code import code_digest
from benchsweep.plan.contents import Contents
from benchsweep.plan.forecast import Forecast, forecast
from benchsweep.plan.jobs import Job, SweepJobs, calibrate_job, profile_name
from benchsweep.plan.names import check_names
from benchsweep.plan.pending import Pending, find_pending
from benchsweep.plan.points import MeasuredSweep, plan_points
from benchsweep.plan.resources import job_resources
from benchsweep.store.index import Index, LaunchRef, store_files
from benchsweep.store.ledger import ledger_digest
from benchsweep.verify.statistics import check_names as check_statistics


@dataclass
class Graph:
    #: Each job comes after those that it needs.
    jobs: dict[str, Job] = field(default_factory=dict)
    #: For each measured sweep's parse job, the digest of the launches that it should have read.
    launches: dict[str, str] = field(default_factory=dict)
    retried: list[LaunchRef] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add(self, *jobs: Job) -> None:
        self.jobs |= {job.name: job for job in jobs}


class Planner:
    """Making one checks all that the config alone can tell. Only `graph` reads the store."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.workspace = project.workspace
        self.contents = Contents(self.workspace.work / "contents.json")
        self.sweeps: dict[str, SweepJobs] = {}
        for name in project.config.sweeps:
            self._plan_sweep(name)

    @cached_property
    def index(self) -> Index:
        return Index(self.workspace.store, self.workspace.index)

    def pending(self, name: str) -> Pending:
        jobs = self.sweeps[name]
        assert jobs.measured
        rules = digest(jobs.race_rules) if jobs.race_rules else None
        return find_pending(jobs.measured, self.index, self.workspace, rules, self._retries(name))

    def _retries(self, name: str) -> bool:
        """A process may end well and give no usable number, which only the last run can tell."""
        stamp = read_cache(self.workspace.stamp(f"select/{name}")) or {}
        return self.project.retry_failed or stamp.get("nothing_succeeded", False)

    def graph(self, on_cluster: bool) -> Graph:
        graph = Graph()
        store = digest(store_files(self.workspace.store))
        for name, jobs in self.sweeps.items():
            with self.project.blaming(name):
                if jobs.measured:
                    self._add_measuring(graph, jobs, store, on_cluster)
                if jobs.parse:
                    graph.add(jobs.parse)
                cost = jobs.sweep.cost
                machines = self._machines(name) if cost and cost.profile is None else {}
                graph.add(*(calibrate_job(label, asked) for label, asked in machines.items()))
                graph.add(jobs.normalise({label: profile_name(label) for label in machines}))
                graph.add(jobs.select(self._race(name)), *jobs.figures())
        self._add_ending(graph)
        return graph

    def _plan_sweep(self, name: str) -> None:
        sweep = self.project.config.sweeps[name]
        for other in sweep.combine or ():
            self._plan_sweep(other)
        if name in self.sweeps:
            return
        with self.project.blaming(name):
            if sweep.log_format:
                check_format(sweep.log_format)
            if sweep.verify:
                check_statistics(sweep.verify.statistics)
            check_names(sweep)
            measured = plan_points(name, self.project.config) if sweep.is_measured else None
            self.sweeps[name] = SweepJobs(name, self.project, measured, self.contents)

    def _add_measuring(self, graph: Graph, jobs: SweepJobs, store: str, on_cluster: bool) -> None:
        assert jobs.measured and jobs.parse
        # While neither the sweep nor the store changes, a million launches need not be counted.
        memo_path = self.workspace.work / "complete" / f"{jobs.name}.json"
        key = digest([jobs.parse.digest, jobs.race_rules, store])
        memo = read_cache(memo_path)
        if self._retries(jobs.name) or not memo or memo["key"] != key:
            pending = self.pending(jobs.name)
            memo = {"key": key, "launches": ledger_digest(pending.ledger)}
            memo["damage"] = self.index.damage(set(pending.ledger))
            graph.retried += pending.retried
            if pending.problems:
                batches = self._measure_jobs(jobs.measured, pending, jobs, on_cluster)
                graph.add(*batches)
                jobs.parse.needs = [batch.name for batch in batches]
            else:
                write_json(memo_path, memo)
        graph.launches[jobs.parse.name] = memo["launches"]
        graph.warnings += [warning for warning in memo["damage"] if warning not in graph.warnings]

    def _measure_jobs(
        self, planned: MeasuredSweep, pending: Pending, jobs: SweepJobs, on_cluster: bool
    ) -> list[Job]:
        times = forecast(planned, pending, self.index) if on_cluster else Forecast()
        batches = pack(planned, pending, times, self.project.config.batches if on_cluster else None)
        # A name for this run alone, which no job that an earlier run left on a cluster shares. It
        # also keeps the specs apart, so their problems need no key.
        run = os.urandom(5).hex()
        made = []
        for number, batch in enumerate(batches, 1):
            minutes = time_limit_minutes(batch, planned, pending)
            resources = job_resources(dict(batch.resources), planned.sweep.exclusive, minutes)
            used = {point.recipe.get("sources") for it in batch.problems for point in it.points}
            spec = {
                "stage": "measure",
                "sweep": planned.name,
                "problems": [[point.row() for point in it.points] for it in batch.problems],
                "whole": [problem.whole for problem in batch.problems],
                "policy": vars(planned.policy),
                "race": jobs.race_rules,
                "source_sets": {key: it for key, it in planned.source_sets.items() if key in used},
                "runtime": resources["runtime"] if on_cluster else None,
            }
            name = f"measure/{planned.name}/{run}-{number}"
            made.append(Job(name, spec, resources=resources if on_cluster else {}))
        return made

    def _machines(self, name: str) -> dict[str, dict[str, str]]:
        machines = self.sweeps[name].machines()
        for other in self.sweeps[name].sweep.combine or ():
            machines |= self._machines(other)
        return machines

    def _race(self, name: str) -> tuple[int, int] | None:
        """The race whose looks the verdicts must allow for, in the sweep or those it combines."""
        sweep = self.sweeps[name].sweep
        races = filter(None, map(self._race, sweep.combine or ()))
        return sweep.launches.race or max(races, key=lambda race: race[1] / race[0], default=None)

    def _add_ending(self, graph: Graph) -> None:
        names = list(self.project.config.sweeps)
        selects = [f"select/{name}" for name in names]
        figures = {name: [job.name for job in self.sweeps[name].figures()] for name in names}
        sweeps = [[name, self.project.sweep_text(name), figures[name]] for name in names]
        spec = {"stage": "report", "code": code_digest("report"), "sweeps": sweeps}
        graph.add(Job("report", spec, selects + [job for name in names for job in figures[name]]))
        graph.add(Job("check", {"stage": "check", "selects": selects}, [*selects, "report"]))
