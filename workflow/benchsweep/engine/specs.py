"""A job, and the spec of each stage. A spec holds all of the config that its job depends on."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from pydantic import BaseModel

from benchsweep.config.models import Race
from benchsweep.config.sections import Compare, Cost, Dispatch, Figure, Format, Reading, Verify
from benchsweep.engine.code import code_digest
from benchsweep.files import digest
from benchsweep.plan.jobs.resources import JobResources
from benchsweep.plan.points import MeasuredSweep
from benchsweep.tables.inputs import LogFile


@dataclass(frozen=True)
class Spec:
    """A field with `compare=False` is no part of the digest, so another must stand for it."""

    #: The module in `stages` that runs it.
    stage: ClassVar[str]


@dataclass(frozen=True)
class ParseSpec(Spec):
    stage = "parse"
    sweep: str
    format: Format | None
    #: The digest of a user's own reader.
    reader: str | None
    logs: Sequence[LogFile] = ()
    #: The digest of each log, or of the planned points.
    contents: Sequence[str] = ()
    planned: MeasuredSweep | None = field(default=None, compare=False)
    #: Finds the strategy's courses. What they lead to is in the job's `reads`.
    rules: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Ordering:
    """The fields of `SweepInfo` that the planner knows, and its warnings about revisions."""

    history: str | None
    order: dict[str, list[Any]] = field(default_factory=dict)
    labels: dict[str, dict[str, dict[str, str]]] = field(default_factory=dict)
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class NormaliseSpec(Spec):
    stage = "normalise"
    sweep: str
    reading: Reading
    machine: str
    parameters: Sequence[str]
    combine: Sequence[str] | None
    verify: Verify | None
    #: As much of it as tells the problems, for `verify`.
    compare: Compare | None
    cost: Cost | None
    #: The digest of each plan and profile that `cost` names.
    contents: dict[str, str]
    #: For each machine label, the name of its measured profile.
    profiles: dict[str, str]
    ordering: Ordering
    #: Warnings about the config itself.
    doubts: Sequence[str] = ()
    is_searched: bool = False


@dataclass(frozen=True)
class MeasureSpec(Spec):
    stage = "measure"
    #: With only this job's problems.
    planned: MeasuredSweep = field(compare=False)
    #: The part of the sweep's problems that those are.
    share: float
    #: The digest of all that steers the strategy; None for a fixed count.
    rules: str | None
    #: How the strategy reads what it has seen.
    format: Format | None
    normalise: NormaliseSpec
    compare: Compare | None
    #: The time limit in minutes that a cluster was asked for; None for a local job.
    runtime: int | None


@dataclass(frozen=True)
class CalibrateSpec(Spec):
    stage = "calibrate"
    profile: str


@dataclass(frozen=True)
class SelectSpec(Spec):
    stage = "select"
    sweep: str
    compare: Compare | None
    #: The least and the most launches of a point, where they were raced.
    race: Race | None
    is_combined: bool
    is_function: bool
    #: In a history that the sweep measures itself, the launches that each point gets at first.
    first_launches: int | None
    is_searched: bool = False
    dispatch: Dispatch | None = None
    #: For dispatch, `where` and `derive`, which say where a candidate is allowed.
    reading: Reading | None = None
    #: For dispatch, the config's numbers and booleans that the tables hold as text.
    untexted: dict[str, dict[str, Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class DispatchSpec(Spec):
    stage = "dispatch"
    sweep: str
    name: str


@dataclass(frozen=True)
class FigureSpec(Spec):
    stage = "figure"
    sweep: str
    #: A name and its figure; None for the default figures.
    figure: tuple[str, Figure] | None


@dataclass(frozen=True)
class ReportedSweep:
    name: str
    config: str
    #: None for the default figures.
    figures: Sequence[str] | None


@dataclass(frozen=True)
class ReportSpec(Spec):
    stage = "report"
    sweeps: Sequence[ReportedSweep]
    #: For the commands that the report offers: the config, and the words after `--config`.
    configfile: str | None
    settings: Sequence[str]


@dataclass(frozen=True)
class CheckSpec(Spec):
    stage = "check"
    sweeps: Sequence[str]


@dataclass
class Product:
    #: Every file that the stage wrote, and that may be removed once it is stale.
    files: Sequence[Path] = ()
    #: What it found in place of the job's `reads`.
    reads: str | None = None


@dataclass
class Job:
    #: The rule, then what tells its jobs apart: `figure/SWEEP/NAME`.
    name: str
    spec: Spec
    #: The jobs whose files it reads.
    needs: list[str] = field(default_factory=list)
    #: Jobs that add to the store or the profiles first. They exist only while something is lacking.
    waits_for: list[str] = field(default_factory=list)
    #: The files that it reads and that no job makes.
    sources: list[str] = field(default_factory=list)
    #: A digest of the launches or profiles that it would read, which this run may yet change.
    reads: str | None = None
    resources: JobResources = field(default_factory=dict)

    @property
    def sweep(self) -> str | None:
        spec = self.spec
        return spec.planned.name if isinstance(spec, MeasureSpec) else getattr(spec, "sweep", None)

    @cached_property
    def digest(self) -> str:
        return digest([self.name, code_digest(self.spec.stage), plain(self.spec)])


def plain(value: Any) -> Any:
    """As JSON, for a digest."""
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_unset=True)
    if dataclasses.is_dataclass(value):
        names = (it.name for it in dataclasses.fields(value) if it.compare)
        return {name: plain(getattr(value, name)) for name in names}
    return list(map(plain, value)) if isinstance(value, list | tuple) else value
