"""The jobs of a whole run."""

import contextlib
from dataclasses import dataclass, field
from functools import cached_property

from benchsweep.config.models import Race
from benchsweep.config.project import Project
from benchsweep.decide.inference.looks import chances_to_err
from benchsweep.dependencies.present import contents_in
from benchsweep.engine.specs import CheckSpec, Job, ReportedSweep, ReportSpec
from benchsweep.engine.sweep_jobs import SweepJobs, calibrate_job, profile_name
from benchsweep.files import digest, read_cache, write_json
from benchsweep.formats.registry import check_format
from benchsweep.plan.checks.names import check_names, check_values
from benchsweep.plan.jobs.allocations import Allocation, allocation_for
from benchsweep.plan.jobs.batches import PlannedBatch, pack
from benchsweep.plan.jobs.resources import job_resources
from benchsweep.plan.points import plan_points
from benchsweep.plan.remaining.forecast import Forecast, forecast
from benchsweep.plan.remaining.pending import Pending, find_pending
from benchsweep.store.index import Index, LaunchRef
from benchsweep.store.observed import store_state, warnings_of_elsewhere
from benchsweep.verify.statistics import check_names as check_statistics

# The stages whose files the report reads, as `tables_and_figures` in common.smk has them.
_REPORTED = ("normalise", "select", "figure")


@dataclass
class Graph:
    #: Each job comes after those that it needs.
    jobs: dict[str, Job] = field(default_factory=dict)
    #: What each measuring job asks for.
    allocations: dict[str, Allocation] = field(default_factory=dict)
    retried: list[LaunchRef] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add(self, *jobs: Job) -> None:
        self.jobs |= {job.name: job for job in jobs}


class Planner:
    """Making one checks all that the config alone can tell. It writes nothing but caches."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.workspace = project.workspace
        self.contents = contents_in(self.workspace.work)
        self.sweeps: dict[str, SweepJobs] = {}
        for name in project.config.sweeps:
            self._plan_sweep(name)

    @cached_property
    def index(self) -> Index:
        return Index(self.workspace.store, self.workspace.index)

    def pending(self, name: str) -> Pending:
        jobs = self.sweeps[name]
        assert jobs.measured
        return find_pending(
            jobs.measured, self.index, self.workspace, jobs.rules, self._retries(name)
        )

    def _retries(self, name: str) -> bool:
        """A process may end well and give no usable number, which only the last run can tell."""
        last = read_cache(self.workspace.faults(name)) or {}
        return self.project.retry_failed or last.get("nothing_succeeded", False)

    def graph(self, on_cluster: bool) -> Graph:
        graph = Graph()
        store = store_state(self.workspace)
        for name, jobs in self.sweeps.items():
            with self.project.blaming(name):
                if jobs.measured:
                    self._add_measuring(graph, jobs, store, on_cluster)
                if jobs.parse:
                    graph.add(jobs.parse)
                self._add_normalising(graph, jobs)
                graph.add(jobs.select(self._race(name)), *jobs.exports(), *jobs.figures())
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
            if measured:
                check_values(measured.sweep)
            self.sweeps[name] = SweepJobs(name, self.project, measured, self.contents)

    def _add_measuring(self, graph: Graph, jobs: SweepJobs, store: str, on_cluster: bool) -> None:
        assert jobs.measured and jobs.parse
        # While neither the sweep nor the store changes, a million launches need not be counted.
        memo_path = self.workspace.work / "complete" / f"{jobs.name}.json"
        key = digest([jobs.parse.digest, jobs.rules, store])
        memo = read_cache(memo_path)
        if self._retries(jobs.name) or not memo or memo["key"] != key:
            pending = self.pending(jobs.name)
            memo = {"key": key, "reads": pending.measured.digest}
            memo["files"] = [str(self.index.path(it)) for it in pending.measured.sittings]
            memo["damage"] = self.index.damage(set(pending.ledger))
            memo["damage"] += warnings_of_elsewhere(self.index, pending.ledger)
            graph.retried += pending.retried
            if pending.problems:
                jobs.parse.waits_for = self._add_batches(graph, jobs, pending, on_cluster)
            elif jobs.rules is None:
                # A strategy's course may be deleted, which the key would not show.
                with contextlib.suppress(OSError):
                    write_json(memo_path, memo)
        jobs.parse.reads, jobs.parse.sources = memo["reads"], memo["files"]
        graph.warnings += [warning for warning in memo["damage"] if warning not in graph.warnings]

    def batches(
        self, name: str, pending: Pending, on_cluster: bool
    ) -> list[tuple[PlannedBatch, Allocation]]:
        planned = self.sweeps[name].measured
        assert planned
        is_needed = on_cluster or planned.searches
        times = forecast(planned, pending, self.index) if is_needed else Forecast()
        packed = pack(planned, pending, times, self.project.config.batches if on_cluster else None)
        return [(batch, allocation_for(batch, planned, pending, times)) for batch in packed]

    def _add_batches(
        self, graph: Graph, jobs: SweepJobs, pending: Pending, on_cluster: bool
    ) -> list[str]:
        names = []
        for number, (batch, share) in enumerate(self.batches(jobs.name, pending, on_cluster), 1):
            minutes = share.later_minutes
            resources = job_resources(dict(batch.resources), jobs.sweep.exclusive, minutes)
            spec = jobs.measure(batch.problems, minutes if on_cluster else None)
            names.append(name := f"measure/{jobs.name}/{number}")
            graph.add(Job(name, spec, resources=resources if on_cluster else {}))
            graph.allocations[name] = share
        return names

    def _add_normalising(self, graph: Graph, jobs: SweepJobs) -> None:
        cost = jobs.sweep.cost
        machines = self._machines(jobs.name) if cost and cost.profile is None else {}
        job = jobs.normalise({label: profile_name(label) for label in machines})
        for label, asked in machines.items():
            profile = self.workspace.profile(profile_name(label))
            if profile.exists():
                job.sources.append(str(profile))
            else:
                graph.add(calibration := calibrate_job(label, asked))
                job.waits_for.append(calibration.name)
        if machines and not job.waits_for:
            job.reads = digest(sorted(map(self.contents, job.sources[-len(machines) :])))
        graph.add(job)

    def _machines(self, name: str) -> dict[str, dict[str, str]]:
        machines = self.sweeps[name].machines()
        for other in self.sweeps[name].sweep.combine or ():
            machines |= self._machines(other)
        return machines

    def _race(self, name: str) -> Race | None:
        """The race whose looks the verdicts must allow for, in the sweep or those it combines."""
        sweep = self.sweeps[name].sweep
        races = filter(None, map(self._race, sweep.combine or ()))
        return sweep.launches.race or max(races, key=chances_to_err, default=None)

    def _add_ending(self, graph: Graph) -> None:
        configs = self.project.config.sweeps
        sweeps = [
            ReportedSweep(
                name, self.project.sweep_text(name), None if it.figures is None else [*it.figures]
            )
            for name, it in configs.items()
        ]
        shown = [name for name, job in graph.jobs.items() if job.spec.stage in _REPORTED]
        settings = [f"{key}={value}" for key, value in sorted(self.project.settings.items())]
        graph.add(Job("report", ReportSpec(sweeps, self.project.configfile, settings), shown))
        selects = [f"select/{name}" for name in configs]
        graph.add(Job("check", CheckSpec(list(configs)), [*selects, "report"]))
