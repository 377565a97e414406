"""The nested sections of a sweep: how it is read, checked, compared, priced and drawn."""

import builtins
import keyword
import re
from collections.abc import Mapping
from typing import Any, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StrictInt,
    ValidationError,
    field_validator,
    model_validator,
)

from benchsweep.config.values import Percentage, Scalar, Text, Texts, unspelt
from benchsweep.errors import UserError, suggest
from benchsweep.wording import scalar


class Section(BaseModel):
    # Each job uses few of the models, and building them all would slow its start.
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        serialize_by_alias=True,
        defer_build=True,
    )


_Section = TypeVar("_Section", bound=Section)


def section_from(model: type[_Section], given: Mapping[str, Any]) -> _Section:
    """For keys that come from a call or a command line, and so have no line in a file."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"]))
        if first["type"] == "extra_forbidden" and len(first["loc"]) == 1:
            raise UserError(f"'{name}' is unknown. {suggest(name, model.model_fields)}") from None
        cause = first["msg"].removeprefix("Value error, ")
        raise UserError(f"{name}: {cause}" if name else cause) from None


class Format(Section):
    """A log format and its options, which the format itself checks."""

    model_config = ConfigDict(extra="allow")
    name: str

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: unspelt(option) for key, option in value.items()}
        return {"name": value} if isinstance(value, str) else value

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Tag(Section):
    """A parameter cut from the text of another."""

    source: str = Field("name", alias="from", description="The parameter to cut it from.")
    first_of: Texts | None = Field(None, description="The first of these that the text holds.")
    contains: Text | None = Field(None, description="True where the text holds this.")
    regex: str | None = Field(None, description="The first group, or else the whole match.")

    @field_validator("regex")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"this is not a regular expression: {error}") from None
        return pattern

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if [self.first_of, self.contains, self.regex].count(None) != 2:
            raise ValueError("give exactly one of first_of, contains and regex")
        return self

    def cut(self, value: object) -> str | None:
        """The tag's text, from its source's value."""
        if value is None:
            return None
        text = scalar(value)
        if self.first_of is not None:
            return next((choice for choice in self.first_of if choice in text), None)
        if self.contains is not None:
            return scalar(self.contains in text)
        match = re.search(self.regex or "", text)
        return (match[1 if match.re.groups else 0] or None) if match else None


class Reading(Section):
    """What turns parsed records into a sweep's tables."""

    rename: dict[str, dict[Text, Scalar]] = Field({}, description="Parameter to {old: new}.")
    tags: dict[str, Tag] = Field({}, description="Parameters cut from another's text.")
    derive: dict[str, Text] = Field({}, description="Parameters computed by expressions.")
    where: Text | None = Field(None, description="An expression that keeps a point or series.")
    strict: bool = Field(False, description="Fail on a damaged line.")


class Compare(Section):
    """What competes with what."""

    among: Texts | None = Field(None, description="The parameters that make a candidate.")
    tune: Texts | None = Field(None, description="Each candidate stands at its best of these.")
    per: Texts | None = Field(None, description="The parameters that make a problem.")
    ignore: Texts = Field([], description="Parameters to leave out of the default `per`.")
    metric: str = Field("time", description="The metric to compare.")
    better: Literal["lower", "higher"] | None = Field(
        None, description="By default higher for a rate, and lower for all else."
    )
    baseline: dict[str, Scalar] | None = Field(None, description="The baseline's parameters.")
    margin: Percentage = Field(0.02, description="A difference too small to matter.")
    drift: Percentage = Field(0.05, description="How far a machine drifts between sittings.")
    fail_if_slower: Percentage | None = Field(
        None, description="Fail the run if a candidate is this much slower than its baseline."
    )
    allow_missing: bool = Field(False, description="Let fail_if_slower pass a removed benchmark.")
    fail_if_undecided: bool = Field(
        False, description="Fail what is shown neither over nor under fail_if_slower."
    )
    scaling: Literal["strong", "weak"] | None = Field(
        None, description="Whether the work stays the same as workers are added, or grows."
    )
    trade_off: str | None = Field(
        None, description="A second metric: marks the candidates that nothing beats on both."
    )

    @property
    def chosen(self) -> list[str]:
        """The parameters in which rivals differ."""
        return [*(self.among or ()), *(self.tune or ())]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        named = [*self.chosen, *(self.per or []), *self.ignore]
        if twice := sorted({name for name in named if named.count(name) > 1}):
            raise ValueError(f"'{twice[0]}' is named twice in among, tune, per and ignore")
        if self.among == []:
            raise ValueError("among is empty. Name the parameters that make a candidate")
        if self.fail_if_slower is not None and not self.baseline:
            raise ValueError("fail_if_slower needs a baseline, such as baseline: {version: old}")
        for key in ("allow_missing", "fail_if_undecided"):
            if getattr(self, key) and self.fail_if_slower is None:
                raise ValueError(f"{key} needs a limit, such as fail_if_slower: 5%")
        if self.trade_off == self.metric:
            raise ValueError(f"trade_off names a second metric, but {self.metric} is the first")
        return self


class History(Section):
    """Where a benchmark changed, along an ordered parameter."""

    over: str = Field(description="The ordered parameter, such as one of git revisions.")
    budget: StrictInt | None = Field(
        None, ge=2, description="The most of its values to measure; left out, all."
    )


class Verify(Section):
    """Which answer is right, and how near the others must come."""

    reference: dict[str, Scalar] = Field(min_length=1, description="The reference's parameters.")
    rtol: float = Field(1e-5, ge=0, description="Relative tolerance.")
    atol: float = Field(0.0, ge=0, description="Absolute tolerance.")
    statistics: Texts = Field(["max", "min", "l2norm"], description="The statistics to compare.")


class Cost(Section):
    """The work that a point does: counts of operations and bytes, or a SystemDS plan."""

    flops: Text | None = Field(None, description="An expression: floating-point operations.")
    bytes: Text | None = Field(None, description="An expression: bytes moved.")
    plan: str | None = Field(None, description="The path of a SystemDS plan; a template.")
    profile: str | None = Field(
        None, description="The path of a machine profile, a template; measured if left out."
    )
    precision: Text | None = Field(
        None,
        description="single or double, a template; by default the parameter `precision`, "
        "or else double.",
    )
    returns: dict[str, Texts] = Field(
        {}, description="A plan's function to its results' names, in declared order."
    )

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.plan is None) == (self.flops is None and self.bytes is None):
            raise ValueError("give either flops and bytes, or plan")
        if self.plan is None and self.returns:
            raise ValueError("returns describes the functions of a plan, and there is no plan")
        if self.plan is not None and self.precision is not None:
            raise ValueError("a plan is always priced in double precision. Remove precision")
        return self


class Search(Section):
    """Tries only some of the configurations that `among` and `tune` make."""

    budget: StrictInt = Field(
        100, ge=1, le=100_000, description="How many configurations to try in each problem."
    )
    seed: StrictInt = Field(1, description="Another seed is another search.")


class Dispatch(Section):
    """A function that picks the candidate and setting for a problem."""

    name: str = Field("pick", description="The name of the function, and of its files.")
    max_candidates: StrictInt | None = Field(None, ge=1, description="The most that it may pick.")

    @field_validator("name")
    @classmethod
    def _names_a_function(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,60}", name):
            raise ValueError("this names a function. Use letters, digits and _, as in pick_gemm")
        is_taken = keyword.iskeyword(name) or hasattr(builtins, name)
        if is_taken or name in ("CANDIDATES", "PARAMETERS"):
            raise ValueError(f"the exported Python needs the word '{name}'. Try pick_{name}")
        return name


FigureKind = Literal[
    "winners",
    "bars",
    "lines",
    "heatmap",
    "scatter",
    "scatter3d",
    "spread",
    "trace",
    "roofline",
    "predicted",
    "trade_off",
    "history",
    "progress",
    "importance",
    "regions",
]


class Figure(Section):
    """One figure. Its facets are the panels of one file."""

    kind: FigureKind
    title: Text | None = None
    x: Texts | None = Field(None, description="The parameters, or the metric, along x.")
    y: Texts | None = Field(
        None,
        description="A metric, speedup, slowdown, ratio, efficiency, gflops or gbps; "
        "parameters in winners, heatmap and scatter3d.",
    )
    z: Text | None = Field(None, description="What heatmap and scatter3d show over x and y.")
    color: Texts | None = Field(None, description="The parameters that colours tell apart.")
    facet: Texts | None = Field(None, description="The parameters that panels tell apart.")
    part: Text | None = Field(None, description="The part to draw.")
    where: Text | None = Field(None, description="An expression that keeps a series.")
    best: Texts = Field([], description="Draw only the best over these parameters.")
    top: int | None = Field(None, ge=1, description="Draw only this many of the best candidates.")
    tuned: bool = Field(True, description="Each candidate at its best setting, or at every one.")
    against: Literal["baseline", "first"] | None = Field(
        None, description="What a speedup in lines is against: the baseline, or the first x."
    )
    log: bool | Literal["x", "y", "xy"] | None = Field(None, description="Logarithmic axes.")
    scaling: Literal["strong", "weak"] | None = Field(
        None, description="For a speedup or efficiency: weak if the work grows with x."
    )
    pdf: bool | None = Field(
        None, description="true gives the PDF TrueType fonts in place of Type 3; false writes none."
    )
