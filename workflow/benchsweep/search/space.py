"""The configurations of one problem. A large space is counted and drawn from, and never listed."""

import itertools
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from benchsweep.columns import Value
from benchsweep.config.values import unspelt, written
from benchsweep.search.axes import Configuration, SearchAxis
from benchsweep.search.constraints import Condition, Group, Solutions, tied_groups

#: For each axis, the codes that one grid has.
Box = tuple[Sequence[int], ...]

_OVERLAP_SAMPLE = 20_000
_EVERY_VALUE_UP_TO = 40
_GUESSES = 100


class Size(NamedTuple):
    total: int
    is_exact: bool

    def __str__(self) -> str:
        if self.is_exact and self.total < 10**15:
            return f"{self.total:,}"
        rounded = float(f"{self.total:.2g}")
        return f"about {rounded:,.0f}" if rounded < 1e15 else f"about {rounded:.2g}"


@dataclass(frozen=True)
class _SolvedBox:
    #: Each group's positions among the axes, and its allowed combinations.
    groups: Sequence[tuple[Sequence[int], Solutions]]

    @property
    def count(self) -> float:
        return math.prod(solutions.count for _, solutions in self.groups)

    @property
    def is_exact(self) -> bool:
        return all(solutions.is_exact for _, solutions in self.groups)

    def sample(self, most: int, chance: random.Random) -> list[Configuration]:
        """In random order, and all that are known if there are no more than `most`."""
        rows = [solutions.rows for _, solutions in self.groups]
        if math.prod(map(len, rows)) <= most:
            picks = list(itertools.product(*rows))
            chance.shuffle(picks)
        else:
            picks = list(zip(*(chance.choices(own, k=most) for own in rows), strict=True))
        positions = [position for own, _ in self.groups for position in own]
        order = sorted(range(len(positions)), key=positions.__getitem__)
        joined = (sum(pick, ()) for pick in picks)
        return [tuple([codes[index] for index in order]) for codes in joined]


@dataclass(frozen=True)
class Space:
    axes: Sequence[SearchAxis]
    boxes: Sequence[Box]
    #: The values of the parameters that make the problem, as the config spells them.
    problem: Mapping[str, Value] = field(default_factory=dict)
    conditions: Sequence[Condition] = ()
    #: Solved groups, which the problems of a sweep share where `where` does not tell them apart.
    solved: dict[Any, Solutions] = field(default_factory=dict)

    def params(self, configuration: Configuration) -> dict[str, Value]:
        return {name: unspelt(value) for name, value in self._spelt(configuration).items()}

    def texts(self, configuration: Configuration) -> dict[str, str]:
        """For templates, which have no text for a parameter that the grid lacks."""
        spelt = self._spelt(configuration)
        return {name: written(value) for name, value in spelt.items() if value is not None}

    def _spelt(self, configuration: Configuration) -> dict[str, Value]:
        pairs = zip(self.axes, configuration, strict=True)
        spelt = {**self.problem, **{axis.name: axis.values[code] for axis, code in pairs}}
        return {name: spelt[name] for name in sorted(spelt)}

    def find(self, params: Mapping[str, Value]) -> Configuration | None:
        """The configuration with these values, if the axes have them. It may not be allowed."""
        codes = [axis.code(params.get(axis.name)) for axis in self.axes]
        return None if None in codes else tuple(codes)  # type: ignore[arg-type]

    def __contains__(self, configuration: Configuration) -> bool:
        if not any(_inside(configuration, box) for box in self.boxes):
            return False
        params = self.params(configuration)
        return all(condition.holds(params) for condition in self.conditions)

    def having(self, values: Mapping[str, Value], more: Sequence[Condition] = ()) -> Self:
        """The part in which some axes have these values, and further conditions hold."""

        def narrowed(axis: SearchAxis, codes: Sequence[int]) -> Sequence[int]:
            if axis.name not in values:
                return codes
            code = axis.code(values[axis.name])
            return [code] if code is not None and code in codes else []

        boxes = filter(all, (tuple(map(narrowed, self.axes, box)) for box in self.boxes))
        return replace(self, boxes=list(boxes), conditions=[*self.conditions, *more], solved={})

    def examples(self) -> Iterator[Configuration]:
        """Always the same ones. A few guesses come first, which spare solving a loose space."""
        chance = random.Random(0)
        boxes = itertools.islice(itertools.cycle(self.boxes), _GUESSES)
        guesses = dict.fromkeys(tuple(map(chance.choice, box)) for box in boxes)
        yield from filter(self.__contains__, guesses)
        yield from (it for it in self.sample(_GUESSES, chance) if it not in guesses and it in self)

    @cached_property
    def size(self) -> Size:
        count, is_exact = 0.0, True
        for position, solved in enumerate(self._solved_boxes):
            own = self.boxes[position]
            earlier = [box for box in self.boxes[:position] if _overlap(box, own)]
            share = 1.0
            if earlier and (sample := solved.sample(_OVERLAP_SAMPLE, random.Random(0))):
                share -= sum(any(_inside(it, box) for box in earlier) for it in sample) / len(
                    sample
                )
                is_exact &= solved.count <= _OVERLAP_SAMPLE
            count += solved.count * share
            is_exact &= solved.is_exact
        return Size(round(count), is_exact)

    def sample(self, most: int, chance: random.Random) -> list[Configuration]:
        """The grids take turns, so that a small one is not lost beside a large one."""
        each = math.ceil(most / max(1, min(len(self.boxes), 8)))
        samples = [solved.sample(each, chance) for solved in self._solved_boxes]
        chance.shuffle(samples)
        turns = itertools.chain.from_iterable(itertools.zip_longest(*samples))
        return list(dict.fromkeys(it for it in turns if it is not None))

    def neighbours(self, configuration: Configuration) -> Iterator[Configuration]:
        """Those that differ in one parameter. They may not be allowed."""
        for position, (axis, own) in enumerate(zip(self.axes, configuration, strict=True)):
            length = len(axis.values)
            codes: Sequence[int] = range(length)
            if length > _EVERY_VALUE_UP_TO:
                strides = [2**power for power in range(length.bit_length())]
                codes = [own + sign * it for it in (*strides, 3) for sign in (-1, 1)]
            before, after = configuration[:position], configuration[position + 1 :]
            yield from ((*before, code, *after) for code in codes if 0 <= code < length)

    @cached_property
    def _solved_boxes(self) -> list[_SolvedBox]:
        return [self._solve(box) for box in self.boxes]

    def _solve(self, box: Box) -> _SolvedBox:
        position_of = {axis.name: position for position, axis in enumerate(self.axes)}
        free = [name for name, position in position_of.items() if len(box[position]) > 1]
        known = self.params(tuple(codes[0] for codes in box))
        if not all(it.may_hold(known) for it in self.conditions if it.names.isdisjoint(free)):
            return _SolvedBox([((), Solutions([], 0, True))])
        fixed = [position for name, position in position_of.items() if name not in free]
        groups = [(fixed, Solutions([tuple(box[position][0] for position in fixed)], 1, True))]
        for names in tied_groups(free, self.conditions):
            positions = [position_of[name] for name in names]
            conditions = [it for it in self.conditions if not it.names.isdisjoint(names)]
            read = {name: known[name] for it in conditions for name in it.names - set(names)}
            codes = [box[position] for position in positions]
            key = repr((names, codes, sorted(read.items())))
            if key not in self.solved:
                axes = [self.axes[position] for position in positions]
                self.solved[key] = Group(axes, codes, conditions, read).solve()
            groups.append((positions, self.solved[key]))
        return _SolvedBox(groups)


def _inside(configuration: Configuration, box: Box) -> bool:
    return all(code in codes for code, codes in zip(configuration, box, strict=True))


def _overlap(first: Box, second: Box) -> bool:
    return not any(set(a).isdisjoint(b) for a, b in zip(first, second, strict=True))
