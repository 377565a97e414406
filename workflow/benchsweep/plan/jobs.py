"""A job, and the specs of the stages after measuring. A spec holds all that its job depends on."""

import dataclasses
import glob
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pydantic import BaseModel

from benchsweep.config import grid
from benchsweep.config.models import SweepConfig
from benchsweep.config.project import Project
from benchsweep.config.sections import Reading
from benchsweep.config.templates import Template
from benchsweep.config.values import written
from benchsweep.files import digest
from benchsweep.formats.registry import reader_source
from benchsweep.plan.code import code_digest
from benchsweep.plan.points import MeasuredSweep
from benchsweep.plan.resources import JobResources, job_resources
from benchsweep.tables.inputs import LogFile, find_logs

_LIGHT_JOB_MINUTES = 10
_IMPORT_MINUTES = 60


@dataclass
class Job:
    #: The stage, then what tells its jobs apart: `figure/SWEEP/NAME`.
    name: str
    spec: dict[str, Any]
    needs: list[str] = field(default_factory=list)
    resources: JobResources = field(default_factory=dict)

    #: Stands for the spec's `problems` in the digest, since hashing every recipe again is slow.
    problems_key: Any = None

    @cached_property
    def digest(self) -> str:
        return digest([self.name, self.spec | {"problems": self.problems_key}])


def section(model: BaseModel | None) -> dict[str, Any] | None:
    return None if model is None else model.model_dump(mode="json", exclude_unset=True)


class SweepJobs:
    """The jobs of one sweep. `content` gives the digest of a file's or folder's content."""

    def __init__(
        self,
        name: str,
        project: Project,
        measured: MeasuredSweep | None,
        content: Callable[[str], str],
    ) -> None:
        self.name, self.measured = name, measured
        self.sweep: SweepConfig = project.config.sweeps[name]
        self._machine = self.sweep.machine or project.config.machine
        self._content = content
        self._is_combined = any(name in (it.combine or ()) for it in project.config.sweeps.values())
        self.logs: list[LogFile] = find_logs(self.sweep.files) if self.sweep.files else []

    @cached_property
    def parse(self) -> Job | None:
        if self.sweep.combine:
            return None
        spec = self._spec("parse", **self._format())
        if self.measured:
            spec["policy"] = vars(self.measured.policy)
            problems = [problem.points for problem in self.measured.problems]
            if not self.sweep.recheck:
                # Problems follow from `compare`, and only a recheck reads launches by problem.
                problems = [sorted(self.measured.points, key=lambda point: point.identity)]
            spec["problems"] = [[point.row() for point in points] for points in problems]
            # An identity is its recipe's digest, and all points have the same parameters.
            key: list[Any] = [list(problems[0][0].params), list(map(len, problems))]
            key += [point.identity for points in problems for point in points]
            key += [it for points in problems for point in points for it in point.params.values()]
            return Job(f"parse/{self.name}", spec, problems_key=key)
        spec["logs"] = [dataclasses.asdict(log) for log in self.logs]
        spec["contents"] = [self._content(log.path) for log in self.logs]
        resources = (
            job_resources(self.sweep.resources, False, _IMPORT_MINUTES)
            if self.sweep.resources
            else {}
        )
        return Job(f"parse/{self.name}", spec, resources=resources)

    def normalise(self, profiles: dict[str, str]) -> Job:
        sweep = self.sweep
        spec = self._spec(
            "normalise", **self._reading(), combine=sweep.combine, cost=section(sweep.cost)
        )
        spec["profiles"] = profiles
        if sweep.verify:
            # The checks need to know the problems, but not how a winner is chosen.
            compare = self._with_written(sweep.compare, "baseline")
            spec["compare"] = compare and {
                key: compare[key]
                for key in ("among", "tune", "per", "ignore", "metric")
                if key in compare
            }
        if sweep.cost:
            files = (
                file
                for text in (sweep.cost.plan, sweep.cost.profile)
                if text
                for file in _files_like(text)
            )
            spec["contents"] = {file: self._content(file) for file in files}
        needs = [f"normalise/{other}" for other in sweep.combine or ()] or [f"parse/{self.name}"]
        needs += [f"calibrate/{name}" for name in profiles.values()]
        return Job(f"normalise/{self.name}", spec, needs)

    def select(self, race: tuple[int, int] | None) -> Job:
        spec = self._spec(
            "select", compare=self._with_written(self.sweep.compare, "baseline"), race=race
        )
        spec["is_combined"] = self._is_combined
        return Job(f"select/{self.name}", spec, [f"normalise/{self.name}"])

    def figures(self) -> Iterator[Job]:
        needs = [f"select/{self.name}"]
        if self.sweep.figures is None:
            yield Job(f"default_figures/{self.name}", self._spec("figure", figures=None), needs)
        for name, figure in (self.sweep.figures or {}).items():
            spec = self._spec("figure", figures={name: section(figure)})
            yield Job(f"figure/{self.name}/{name}", spec, needs)

    @cached_property
    def race_rules(self) -> dict[str, Any] | None:
        """All that decides a race."""
        if not self.measured or not self.sweep.launches.race:
            return None
        rules = {"code": code_digest("measure"), "bounds": self.sweep.launches.race}
        compare = self._with_written(self.sweep.compare, "baseline")
        if compare and self.measured.following:
            compare["ignore"] = [*compare.get("ignore", ()), *self.measured.following]
        return rules | self._format() | self._reading() | {"compare": compare}

    def machines(self) -> dict[str, dict[str, str]]:
        """Each machine label, with the resources of a job that runs there."""
        if self.measured:
            return {
                point.recipe["machine"]: dict(problem.resources)
                for problem in self.measured.problems
                for point in problem.points
            }
        label = Template(self._machine, ("machine",))
        return {
            label.text_of(log.params): {} for log in self.logs if label.names <= log.params.keys()
        }

    def _spec(self, stage: str, **parts: Any) -> dict[str, Any]:
        return {"stage": stage, "code": code_digest(stage), "sweep": self.name, **parts}

    def _format(self) -> dict[str, Any]:
        log = self.sweep.log_format
        reader = log and reader_source(log)
        return {"format": section(log), "reader": reader and self._content(str(reader))}

    def _reading(self) -> dict[str, Any]:
        reading = self.sweep.model_dump(mode="json", include=set(Reading.model_fields))
        if self.measured and self.measured.filtered:
            reading["where"] = None
        return {
            "reading": reading,
            "machine": "" if self.measured else self._machine,
            "parameters": grid.parameter_names(self.sweep.params),
            "verify": self._with_written(self.sweep.verify, "reference"),
        }

    def _with_written(self, model: BaseModel | None, key: str) -> dict[str, Any] | None:
        """The section, with the values under `key` spelt as the tables hold them."""
        data = section(model)
        if data and data.get(key) and self.measured:
            for name, value in getattr(model, key).items():
                if name in self.measured.textual and value is not None:
                    data[key][name] = written(value)
        return data


def profile_name(label: str) -> str:
    """A file's name for a machine label."""
    plain = re.fullmatch(r"[A-Za-z0-9][\w.+-]{0,60}", label, re.ASCII)
    return label if plain else f"machine-{digest(label)[:8]}"


def calibrate_job(label: str, asked: dict[str, str]) -> Job:
    one_node = {
        name: text for name, text in asked.items() if not re.search("nodes?$|tasks$|time$", name)
    }
    spec = {"stage": "calibrate", "profile": profile_name(label)}
    return Job(
        f"calibrate/{profile_name(label)}",
        spec,
        resources=job_resources(one_node, True, _LIGHT_JOB_MINUTES),
    )


def _files_like(template: str) -> list[str]:
    pattern = Template(glob.escape(template), ("cost",))
    return sorted(
        filter(os.path.isfile, glob.glob(pattern.text_of(dict.fromkeys(pattern.names, "*"))))
    )
