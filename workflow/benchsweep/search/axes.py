"""A parameter's values across all grids, each under a code: its position among them."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from benchsweep.columns import Value, is_number
from benchsweep.config.grid import Grid, Range
from benchsweep.config.values import unspelt, written

#: One code for each axis of a space.
Configuration = tuple[int, ...]


@dataclass(frozen=True)
class SearchAxis:
    name: str
    #: As the config spells them, in an order that does not depend on the config's.
    values: Sequence[Any]
    #: For each grid, the codes that it has. One that lacks the parameter has the code of null.
    codes_in: Sequence[Sequence[int]]

    @classmethod
    def of(cls, name: str, grids: Sequence[Grid]) -> Self:
        given = [grid.get(name, [None]) for grid in grids]
        if len(given) == 1 and isinstance(given[0], Range):
            return cls(name, given[0], [range(len(given[0]))])
        distinct = {_spelling(value): value for values in given for value in values}
        values = sorted(distinct.values(), key=_order)
        codes = {_spelling(value): code for code, value in enumerate(values)}
        return cls(name, values, [sorted(codes[_spelling(it)] for it in own) for own in given])

    @cached_property
    def numbers(self) -> int:
        """How many of the values are numbers. They come first, in order."""
        is_range = isinstance(self.values, Range)
        return len(self.values) if is_range else sum(map(is_number, self.values))

    @cached_property
    def is_whole(self) -> bool:
        """Whether its numbers are all integers."""
        if isinstance(self.values, Range):
            return self.values.whole
        return all(isinstance(value, int) for value in self.values[: self.numbers])

    def value(self, code: int) -> Value:
        return unspelt(self.values[code])

    def code(self, value: Value) -> int | None:
        """Of a value as a config or the store gives it, which may be the text that it spells."""
        if isinstance(self.values, Range) and not isinstance(value, str):
            return _place_in(self.values, value) if is_number(value) else None
        return self._codes.get(_spelling(value), self._codes.get(value))

    @cached_property
    def _codes(self) -> Mapping[Value, int]:
        codes: dict[Value, int] = {}
        for code, value in enumerate(self.values):
            codes[unspelt(value)] = codes[_spelling(value)] = code
        return codes


def _place_in(values: Range, number: Any) -> int | None:
    """By halving, since a range may have a million values."""
    sign = 1 if values[0] <= values[len(values) - 1] else -1
    place = bisect_left(values, sign * number, key=lambda it: sign * it)
    return place if place < len(values) and values[place] == number else None


def _spelling(value: Value) -> str | None:
    return None if value is None else written(value)


def _order(value: Value) -> tuple[bool, Any, str]:
    return not is_number(value), value if is_number(value) else 0, _spelling(value) or ""
