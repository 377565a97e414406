"""Turns a sweep's values into points: for the planner, and for a search while it runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from benchsweep import wording
from benchsweep.columns import Value
from benchsweep.config import grid
from benchsweep.config.models import SweepConfig
from benchsweep.errors import UserError
from benchsweep.measure.recipe import Point, identity_of
from benchsweep.plan.identity.recipes import RecipeBook
from benchsweep.plan.identity.revisions import SweepRevisions
from benchsweep.plan.identity.sources import Sources


class TravelsLight:
    """A dataclass that goes to a job as its fields alone, and works the rest out again there."""

    def __getstate__(self) -> dict[str, Any]:
        return {it.name: getattr(self, it.name) for it in fields(self)}  # type: ignore[arg-type]


@dataclass
class PointMaker(TravelsLight):
    sweep: SweepConfig
    revisions: SweepRevisions
    machine: str
    results: Path
    unwatched: list[str]
    #: What each `fingerprint` gave at planning, which a cluster's node might not repeat.
    fingerprints: dict[str, str] = field(default_factory=dict)

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.results, self.unwatched)

    @cached_property
    def book(self) -> RecipeBook:
        names = grid.parameter_names(self.sweep.params)
        return RecipeBook(
            self.sweep, self.machine, names, self.sources, self.revisions, self.fingerprints
        )

    @cached_property
    def textual(self) -> set[str]:
        return grid.textual_parameters(self.sweep.params) | set(self.revisions.by_parameter)

    @cached_property
    def _made(self) -> dict[str, Point]:
        return {}

    def slots(self, params: Mapping[str, Value], texts: dict[str, str]) -> dict[str, str]:
        """With the texts of the derived parameters that templates use."""
        return texts | self.book.derived.texts(params) if self.book.derived.used else texts

    def point(self, params: dict[str, Value], texts: dict[str, str]) -> Point:
        try:
            recipe = self.book.recipe(params, self.slots(params, texts))
        except KeyError as lacking:
            raise self._lacks_value(lacking.args[0], params) from None
        if self.textual:
            params = params | {name: texts.get(name) for name in self.textual}
        point = Point(identity_of(recipe), params, recipe)
        first = self._made.setdefault(point.identity, point)
        if first is not point and first.params != params:
            raise _same_identity(first, point)
        return first

    def _lacks_value(self, name: str, params: Mapping[str, Value]) -> UserError:
        key = next(template.key for template in self.book.templates() if name in template.names)
        cure = f"Give it one in every grid, or write {{{name}:optional}} for nothing in its place."
        cause = f"{{{name}}} has no value at the point {wording.point(params)}."
        return UserError(f"{cause} {cure}", key)


def _same_identity(first: Point, second: Point) -> UserError:
    unused = [name for name, value in first.params.items() if value != second.params[name]]
    name = (unused or list(first.params))[0]
    return UserError(
        f"the parameter '{name}' is unused: the points ({wording.point(first.params)}) and "
        f"({wording.point(second.params)}) would run exactly the same. Use {{{name}}} in "
        "`command`, `build` or `env`, or remove it. To repeat a point, raise `launches`.",
        ("params", name),
    )
