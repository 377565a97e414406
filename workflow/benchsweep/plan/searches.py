"""A searched sweep's problems. The planner lists one point of each, which stands for its search."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from benchsweep import wording
from benchsweep.columns import Value
from benchsweep.config import grid
from benchsweep.config.expressions import Expression
from benchsweep.config.sections import Compare
from benchsweep.config.values import written
from benchsweep.decide.parameters import sources
from benchsweep.errors import Key, UserError, suggest
from benchsweep.files import digest
from benchsweep.measure.recipe import Point
from benchsweep.plan.derived import Derivation
from benchsweep.plan.identity.point_maker import PointMaker, TravelsLight
from benchsweep.search.axes import Configuration
from benchsweep.search.constraints import MAX_TESTS, Condition, clauses, parsed
from benchsweep.search.problems import SearchedProblem, descriptive, spaces_of
from benchsweep.search.space import Space
from benchsweep.store.history import stored_points
from benchsweep.store.index import Index


@dataclass
class Searches(TravelsLight):
    maker: PointMaker

    @cached_property
    def problems(self) -> dict[str, SearchedProblem]:
        """In the order of their values, each under the identity of the point that stands for it."""
        self._check()
        conditions = list(map(self._clause, self._where))
        spaces = spaces_of(self.maker.sweep.params, self._searched, conditions)
        problems = list(filter(None, map(self._problem, spaces)))
        _require([it.reference for it in problems], ("verify", "reference"))
        _require([it.baseline for it in problems], ("compare", "baseline"))
        return {self.point(it.space, it.example).identity: it for it in problems}

    @property
    def examples(self) -> list[tuple[dict[str, Value], dict[str, str]]]:
        """The values and the texts of those points."""
        problems = self.problems.values()
        return [(it.space.params(it.example), it.space.texts(it.example)) for it in problems]

    @cached_property
    def descriptive(self) -> list[str]:
        named = {*(self._compare.per or ()), *self._compare.ignore}
        return [it for it in descriptive(self.maker.sweep.params, self._chosen) if it not in named]

    def point(self, space: Space, configuration: Configuration) -> Point:
        return self.maker.point(space.params(configuration), space.texts(configuration))

    def point_with(self, params: Mapping[str, Value]) -> Point | None:
        """Today's point with the parameters of a stored one, if a search could try it."""
        space = next(iter(self.problems.values())).space
        own = self._by_values.get(tuple(map(params.get, space.problem)))
        configuration = own and own.find(params)
        return (
            self.point(own, configuration)
            if own and configuration and configuration in own
            else None
        )

    def tried(self, index: Index) -> list[Point]:
        """Its points that the store has."""
        pairs = ((it.identity, self.point_with(it.params)) for it in stored_points(index))
        return list({own: it for own, it in pairs if it and it.identity == own}.values())

    @cached_property
    def _by_values(self) -> dict[tuple[Value, ...], Space]:
        return {
            tuple(map(self.point(it.space, it.example).params.get, it.space.problem)): it.space
            for it in self.problems.values()
        }

    @property
    def _compare(self) -> Compare:
        return self.maker.sweep.compare or Compare()

    @cached_property
    def _derivation(self) -> Derivation:
        return Derivation(self.maker.sweep)

    @cached_property
    def _chosen(self) -> set[str]:
        return self.origins(self._compare.chosen)

    @cached_property
    def _searched(self) -> set[str]:
        return self._chosen | {*self.descriptive} | self.origins(self._compare.ignore)

    @cached_property
    def _where(self) -> list[Expression]:
        """Its clauses that need no log. The tables apply the others."""
        every = [Expression(it, ("where",)) for it in clauses(self.maker.sweep.where or "true")]
        return [clause for clause in every if clause.names <= set(self._derivation.names)]

    def origins(self, names: Collection[str]) -> set[str]:
        """The config's parameters behind `names`."""
        given = set(grid.parameter_names(self.maker.sweep.params))
        return given & {*names, *sources(list(names), self._derivation.inputs)}

    def _check(self) -> None:
        sweep, searched = self.maker.sweep, self._searched
        varying = {name for one in sweep.params for name, values in one.items() if len(values) > 1}
        if not self._chosen or (len(sweep.params) == 1 and self._chosen.isdisjoint(varying)):
            cure = suggest((self._compare.among or [""])[0], varying)
            raise UserError(
                f"nothing under `among` or `tune` has several values in `params`. {cure}",
                ("search",),
            )
        used = set()
        for template in self.maker.book.templates():
            used |= (names := self.origins(template.names))
            if template.key[0] in ("resources", "machine") and names & searched:
                raise UserError(
                    f"a search is one job, so this cannot follow {min(names & searched)}, "
                    "which is searched. Give the most that any configuration needs, or write a "
                    "sweep for each value.",
                    template.key,
                )
        for name in sorted(varying - used) if self.maker.sweep.command else ():
            raise UserError(
                f"the parameter '{name}' is unused, so its values would all run exactly the same. "
                f"Use {{{name}}} in `command`, `build` or `env`, or remove it.",
                ("params", name),
            )

    @cached_property
    def _altered(self) -> set[str]:
        """The parameters whose values in the tables are not the config's."""
        return {*self.maker.sweep.rename, *self._derivation.inputs}

    def _clause(self, clause: Expression) -> Condition:
        condition = self._condition(clause.names, clause)
        is_plain = self._altered.isdisjoint(clause.names)
        return replace(condition, clause=parsed(clause.text)) if is_plain else condition

    def _condition(self, names: set[str], holds: Any) -> Condition:
        """`holds` sees the parameters as the tables will."""
        derivation = Derivation(self.maker.sweep, names) if names else dict
        return Condition(frozenset(self.origins(names)), lambda it: holds(derivation(it)))

    def _problem(self, space: Space) -> SearchedProblem | None:
        """None where `where` leaves it nothing."""
        example = next(space.examples(), None)
        if example is None and not space.size.is_exact:
            inside = f" in {wording.point(space.problem)}" if space.problem else ""
            raise UserError(
                f"no configuration{inside} passes this, of {MAX_TESTS:,} that were tried at "
                "random, and there are too many to try all. Narrow `params`, or compute a "
                "parameter in the benchmark in place of constraining it.",
                ("where",),
            )
        if example is None:
            return None
        for box in space.boxes:
            # A template that lacks a value in some grid should not stop a search halfway.
            if (first := tuple(codes[0] for codes in box)) in space:
                self.point(space, first)
        sweep, compare = self.maker.sweep, self._compare
        steering = [it.text for it in self._where if self.origins(it.names) & self._searched]
        goal = [compare.metric, compare.better, sweep.search and sweep.search.seed]
        identity, among = self.point(space, example).identity, self.origins(compare.among or ())
        return SearchedProblem(
            space,
            example,
            digest([identity, sorted(_outline(space)), sorted(steering), goal]),
            self._part(space, sweep.verify.reference if sweep.verify else None),
            self._part(space, compare.baseline),
            [position for position, axis in enumerate(space.axes) if axis.name in among],
        )

    def _part(self, space: Space, wanted: Mapping[str, Value] | None) -> Space | None:
        """Where a reference or baseline may be. What only a log can tell narrows nothing."""
        if not wanted:
            return None
        plain = self._searched - self._altered
        others = wanted.keys() & set(self._derivation.names) - plain
        conditions = [self._condition({it}, partial(_has, it, wanted[it])) for it in sorted(others)]
        return space.having({name: wanted[name] for name in wanted.keys() & plain}, conditions)


def _require(parts: Sequence[Space | None], key: Key) -> None:
    """Before the budget is spent on a search that has nothing to be checked or compared against."""
    if parts and all(it and not any(it.examples()) and it.size.is_exact for it in parts):
        raise UserError(
            "no configuration has these values. Add them to `params`, and see that `where` keeps "
            "them.",
            key,
        )


def _has(name: str, value: Value, params: Mapping[str, Value]) -> bool:
    return params[name] == value or written(params[name]) == written(value)


def _outline(space: Space) -> Iterator[str]:
    """Each grid's values. A long axis is a range, which its length and its ends tell."""
    for box in space.boxes:
        yield digest(
            {
                axis.name: [len(codes), *(written(axis.values[code]) for code in _telling(codes))]
                for axis, codes in zip(space.axes, box, strict=True)
            }
        )


def _telling(codes: Any) -> list[int]:
    return list(codes) if len(codes) <= 1000 else [*codes[:500], *codes[-500:]]
