"""The config file, as typed models. The JSON Schema is generated from them."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictInt, model_validator

from benchsweep.config.grid import Grids
from benchsweep.config.sections import (
    Compare,
    Cost,
    Dispatch,
    Figure,
    Format,
    History,
    Reading,
    Search,
    Section,
    Verify,
)
from benchsweep.config.values import Duration, Text, Texts

MAX_LAUNCHES = 1_000_000
ORIGINS = ("command", "function", "files", "combine")

Count = Annotated[StrictInt, Field(ge=1, le=MAX_LAUNCHES)]
#: The least and the most launches of a point, or the race of `launches: auto`.
Race = tuple[int, int] | Literal["auto"]
AUTO_LAUNCHES = 4, 200


class Launches(Section):
    """How many processes to start for a point. Between `min` and `max`, candidates race."""

    min: Count
    max: Count

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min > self.max:
            raise ValueError("min is above max")
        if self.min == 1 < self.max:
            raise ValueError("a race needs a min of at least 2, to see the noise")
        return self

    @property
    def race(self) -> Race | None:
        return (self.min, self.max) if self.min < self.max else None


class AutoLaunches(Launches):
    """`launches: auto`."""

    @property
    def race(self) -> Race:
        return "auto"


def _fixed_launches(value: Any) -> Any:
    if isinstance(value, dict | Launches):
        return value
    if value == "auto":
        return AutoLaunches(min=AUTO_LAUNCHES[0], max=AUTO_LAUNCHES[1])
    if type(value) is not int or not 1 <= value <= MAX_LAUNCHES:
        raise ValueError(
            f"give a whole number from 1 to {MAX_LAUNCHES:,}, auto, or {{min: 5, max: 40}}"
        )
    return {"min": value, "max": value}


def _cores(value: Any) -> Any:
    if value is None or (type(value) is int and value > 0):
        return value
    if isinstance(value, list) and value and all(type(it) is int and it >= 0 for it in value):
        return sorted(set(value))
    raise ValueError("give how many cores, such as 1, or a list of which, such as [2, 3]")


class SweepConfig(Reading):
    """A named set of measurements, with how to read, compare and draw them."""

    command: Text | None = Field(None, description="The command to time; a template.")
    function: str | None = Field(None, description="module:name, which returns what to time.")
    files: Texts | None = Field(None, min_length=1, description="Logs: paths, globs, {wildcards}.")
    combine: Texts | None = Field(None, min_length=1, description="Other sweeps, as one table.")

    params: Grids = Field([], description="A grid of values, or a list of grids to unite.")
    shell: bool = Field(False, description="Run `command` in a shell.")
    stdout: Literal["keep", "discard"] = Field("keep", description="What `command` prints.")
    build: Texts = Field([], description="Shell lines that write {exe}.")
    parallel_builds: StrictInt = Field(1, ge=1, le=256, description="Builds to run at a time.")
    env: dict[str, Text] = Field({}, description="Environment variables; templates.")
    setup: Texts = Field([], description="Shell lines whose environment the launches get.")
    before: Texts = Field([], description="Shell lines to run before each launch, untimed.")
    after: Texts = Field([], description="Shell lines to run after each launch, untimed.")
    python: Text | None = Field(None, description="The interpreter for a `function`.")
    imports: Texts | None = Field(None, description="Where a `function` finds the tested code.")
    sources: Texts = Field([], description="Files and globs that the measurement depends on.")
    fingerprint: Text | None = Field(None, description="A command whose output is a dependency.")
    launches: Annotated[
        Launches,
        BeforeValidator(_fixed_launches, json_schema_input_type=Count | Literal["auto"] | Launches),
    ] = Field(10, validate_default=True, description="A number, auto, or {min, max} to race.")
    budget: Duration | None = Field(None, description="The measuring time that auto may spend.")
    warmup: StrictInt = Field(3, ge=0, le=MAX_LAUNCHES, description="Warm-up iterations.")
    iterations: Count = Field(10, description="Steady iterations in a `function`'s launch.")
    interleave: bool = Field(False, description="A problem's functions take turns call by call.")
    pin: Annotated[int | list[int] | None, BeforeValidator(_cores)] = Field(
        None, description="How many cores a launch is held to, or a list of which."
    )
    timeout: Duration = Field(600.0, description="The limit for one launch, such as 10min.")
    recheck: bool = Field(False, description="Measure a whole problem again when a point joins.")
    resources: dict[str, Text] = Field({}, description="Cluster resources; templates.")
    exclusive: bool = Field(True, description="Ask SLURM for whole nodes.")
    machine: Text | None = Field(None, description="This sweep's machine label; a template.")

    format: Annotated[
        Format | None,
        BeforeValidator(lambda value: value, json_schema_input_type=str | Format | None),
    ] = Field(None, description="A format's name, or a mapping with `name` and its options.")
    verify: Verify | None = None
    cost: Cost | None = None
    compare: Compare | None = None
    history: History | None = None
    search: Search | None = None
    dispatch: Dispatch | None = None
    figures: dict[str, Figure] | None = Field(None, description="Left out, a few are chosen.")

    @model_validator(mode="before")
    @classmethod
    def _finalists_race(cls, keys: Any) -> Any:
        if isinstance(keys, dict) and keys.get("search") is not None:
            return {"launches": {"min": 5, "max": 20}} | keys
        return keys

    @property
    def origin(self) -> str:
        """Which of `ORIGINS` the numbers come from."""
        return next(key for key in ORIGINS if getattr(self, key) is not None)

    @property
    def is_measured(self) -> bool:
        return self.origin in ("command", "function")

    @property
    def strategy(self) -> str:
        """The module in `measure.strategies` that says what to launch."""
        if self.launches.race == "auto":
            return "auto"
        if self.search:
            return "search"
        if self.history:
            return "bisect"
        return "race" if self.launches.race else "fixed"

    @property
    def log_format(self) -> Format | None:
        """None where there is no log: a function's timer needs no format."""
        default = {"command": "wall", "files": "auto"}.get(self.origin)
        chosen = (self.format or Format(name=default)) if default else None
        if chosen and chosen.name == "wall" and self.compare and self.compare.metric == "cpu_time":
            return Format.model_validate({"name": "wall", **chosen.options, "cpu_time": True})
        return chosen


class Batches(Section):
    """How measuring is cut into cluster jobs."""

    minutes: float = Field(30, gt=0, description="The length to aim for.")
    max: Count | None = Field(None, description="The most jobs that one sweep may submit.")
    max_node_hours: float | None = Field(None, gt=0, description="The most that a run may ask for.")
    max_builds: StrictInt | None = Field(None, ge=0, description="The most that a run may make.")


class Config(Section):
    """A benchsweep config."""

    results: Text = Field("results", min_length=1, description="The output folder.")
    workdir: Text = Field(".", description="Where launches and all other paths start.")
    machine: Text = Field("default", description="A label for where this is measured.")
    unwatched: Texts = Field([], description="Files and tools whose changes measure nothing.")
    batches: Batches = Field(default_factory=Batches)
    sweeps: dict[str, SweepConfig] = Field(min_length=1)
