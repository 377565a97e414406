"""The jobs of one sweep, each with its slice of the config."""

import glob
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from benchsweep.config import grid
from benchsweep.config.models import Race, SweepConfig
from benchsweep.config.project import Project
from benchsweep.config.sections import Compare, Reading, Verify
from benchsweep.config.templates import Template
from benchsweep.config.values import written
from benchsweep.engine.code import code_digest
from benchsweep.engine.specs import (
    CalibrateSpec,
    DispatchSpec,
    FigureSpec,
    Job,
    MeasureSpec,
    NormaliseSpec,
    Ordering,
    ParseSpec,
    SelectSpec,
    plain,
)
from benchsweep.files import digest
from benchsweep.formats.registry import reader_source
from benchsweep.plan.checks.doubts import find_doubts, refuse_too_large
from benchsweep.plan.jobs.resources import job_resources
from benchsweep.plan.points import MeasuredSweep, Problem
from benchsweep.tables.inputs import LogFile, find_logs

_CALIBRATE_MINUTES = 10
_IMPORT_MINUTES = 60
# No strategy looks at these, or the points and the other specs already stand for them.
_NOT_STEERING = {"params", "figures", "cost", "resources", "exclusive"}

_Section = TypeVar("_Section", Compare, Verify)


class SweepJobs:
    """`content` gives the digest of a file's or folder's content."""

    def __init__(
        self,
        name: str,
        project: Project,
        measured: MeasuredSweep | None,
        content: Callable[[str], str],
    ) -> None:
        self.name, self.measured = name, measured
        self.sweep: SweepConfig = measured.sweep if measured else project.config.sweeps[name]
        self._machine = self.sweep.machine or project.config.machine
        self._content = content
        self._is_combined = any(name in (it.combine or ()) for it in project.config.sweeps.values())
        self._compare = self._with_written(self.sweep.compare, "baseline")
        if self._compare and measured and measured.searches:
            # A search leaves too few points for the tables to see this by themselves.
            self._compare = _ignoring(self._compare, measured.descriptive)
        self.logs: list[LogFile] = (
            find_logs(self.sweep.files, project.workspace.root) if self.sweep.files else []
        )
        resolved = measured.sweep if measured else self.sweep
        refuse_too_large(resolved)
        self.doubts = find_doubts(resolved, filtered=bool(measured and measured.filtered))

    @cached_property
    def rules(self) -> str | None:
        """The digest of all that steers the strategy; None for a fixed count."""
        if not self.measured or self.sweep.strategy == "fixed":
            return None
        keys = self.sweep.model_dump(mode="json", exclude=_NOT_STEERING)
        steering: list[object] = [self.sweep.strategy, keys, self._reader, self.measured.order]
        if searches := self.measured.searches:
            steering.append([problem.key for problem in searches.problems.values()])
        return digest([code_digest("measure"), *steering])

    def measure(self, problems: list[Problem], runtime: int | None) -> MeasureSpec:
        assert self.measured
        compare = self._compare
        if compare and self.measured.descriptive and not self.measured.searches:
            # A job's own problems may not show that these only describe a candidate.
            compare = _ignoring(compare, self.measured.descriptive)
        return MeasureSpec(
            planned=replace(self.measured, problems=problems),
            share=len(problems) / len(self.measured.problems),
            rules=self.rules,
            format=self.sweep.log_format,
            normalise=replace(self._normalise({}), compare=compare, cost=None),
            compare=compare,
            runtime=runtime,
        )

    @cached_property
    def parse(self) -> Job | None:
        if self.sweep.combine:
            return None
        spec = ParseSpec(self.name, self.sweep.log_format, self._reader)
        if self.measured:
            spec = replace(
                spec, contents=[self.measured.digest], planned=self.measured, rules=self.rules
            )
            return Job(f"parse/{self.name}", spec)
        paths = [log.path for log in self.logs]
        spec = replace(spec, logs=self.logs, contents=list(map(self._content, paths)))
        asked = self.sweep.resources
        resources = job_resources(asked, False, _IMPORT_MINUTES) if asked else {}
        return Job(f"parse/{self.name}", spec, sources=paths, resources=resources)

    def normalise(self, profiles: dict[str, str]) -> Job:
        spec = self._normalise(profiles)
        needs = [f"normalise/{other}" for other in spec.combine or ()] or [f"parse/{self.name}"]
        return Job(f"normalise/{self.name}", spec, needs, sources=list(spec.contents))

    def select(self, race: Race | None) -> Job:
        first = self.sweep.launches.max if self.measured and self.sweep.history else None
        spec = SelectSpec(
            self.name, self._compare, race, self._is_combined, bool(self.sweep.function), first
        )
        spec = replace(spec, is_searched=bool(self.sweep.search))
        if dispatch := self.sweep.dispatch:
            reading = Reading(where=self.sweep.where, derive=self.sweep.derive)
            untexted = grid.untexted(self.sweep.params)
            spec = replace(spec, dispatch=dispatch, reading=reading, untexted=untexted)
        return Job(f"select/{self.name}", spec, [f"normalise/{self.name}"])

    def exports(self) -> Iterator[Job]:
        if dispatch := self.sweep.dispatch:
            spec = DispatchSpec(self.name, dispatch.name)
            yield Job(f"dispatch/{self.name}/{dispatch.name}", spec, [f"select/{self.name}"])

    def figures(self) -> Iterator[Job]:
        needs = [f"normalise/{self.name}", f"select/{self.name}"]
        if self.sweep.figures is None:
            yield Job(f"default_figures/{self.name}", FigureSpec(self.name, None), needs)
        for name, figure in (self.sweep.figures or {}).items():
            yield Job(f"figure/{self.name}/{name}", FigureSpec(self.name, (name, figure)), needs)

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

    @cached_property
    def _reader(self) -> str | None:
        source = self.sweep.log_format and reader_source(self.sweep.log_format)
        return self._content(str(source)) if source else None

    def _normalise(self, profiles: dict[str, str]) -> NormaliseSpec:
        sweep = self.sweep
        keys = {key: getattr(sweep, key) for key in Reading.model_fields}
        if self.measured and self.measured.filtered:
            keys["where"] = None
        compare = None
        if sweep.verify and self._compare:
            # The checks need to know the problems, but not how a winner is chosen.
            roles = ("among", "tune", "per", "ignore", "metric")
            compare = Compare(
                **{key: it for key, it in plain(self._compare).items() if key in roles}
            )
        named = (sweep.cost.plan, sweep.cost.profile) if sweep.cost else ()
        files = [file for template in named if template for file in _files_like(template)]
        return NormaliseSpec(
            sweep=self.name,
            reading=Reading.model_construct(**keys),
            machine="" if self.measured else self._machine,
            parameters=grid.parameter_names(sweep.params),
            combine=sweep.combine,
            verify=self._with_written(sweep.verify, "reference"),
            compare=compare,
            cost=sweep.cost,
            contents={file: self._content(file) for file in files},
            profiles=profiles,
            ordering=self._ordering(),
            doubts=self.doubts,
            is_searched=bool(sweep.search),
        )

    def _ordering(self) -> Ordering:
        over = self.sweep.history.over if self.sweep.history else None
        if planned := self.measured:
            return Ordering(
                over, planned.order, planned.revisions.labels, planned.revisions.warnings
            )
        return Ordering(
            over, {over: self.sweep.combine} if over == "sweep" and self.sweep.combine else {}
        )

    def _with_written(self, section: _Section | None, key: str) -> _Section | None:
        """The section, with the values under `key` spelt as the tables hold them."""
        if not (section and self.measured and (values := getattr(section, key))):
            return section
        textual = self.measured.textual
        spelt = {
            name: written(it) for name, it in values.items() if name in textual and it is not None
        }
        return section.model_copy(update={key: values | spelt})


def _ignoring(compare: Compare, names: Sequence[str]) -> Compare:
    return compare.model_copy(update={"ignore": [*compare.ignore, *names]})


def profile_name(label: str) -> str:
    """A file's name for a machine label."""
    is_plain = re.fullmatch(r"[A-Za-z0-9][\w.+-]{0,60}", label, re.ASCII)
    return label if is_plain else f"machine-{digest(label)[:8]}"


def calibrate_job(label: str, asked: dict[str, str]) -> Job:
    one_node = {
        name: text for name, text in asked.items() if not re.search("nodes?$|tasks$|time$", name)
    }
    resources = job_resources(one_node, True, _CALIBRATE_MINUTES)
    name = profile_name(label)
    return Job(f"calibrate/{name}", CalibrateSpec(name), resources=resources)


def _files_like(template: str) -> list[str]:
    pattern = Template(glob.escape(template), ("cost",))
    return sorted(
        filter(os.path.isfile, glob.glob(pattern.text_of(dict.fromkeys(pattern.names, "*"))))
    )
