"""Columns in the form that the page's script reads: each distinct text once, and a code a row.

The texts are in the order of their values, so the script sorts by code and formats nothing.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np

from benchsweep.columns import are_numbers
from benchsweep.figures.palette import natural_order
from benchsweep.report.terms import BADGES, OUTCOMES
from benchsweep.texttable import Column
from benchsweep.wording import printable, quantity, scalar

Kind = Literal["text", "number", "candidate", "badge"]
_NUMBER = re.compile(r"([-+]?[\d,]*\.?\d+(?:e[-+]?\d+)?) ?(?:([nµm])s|([kMGT])B)?")
_MULTIPLES = {"n": 1e-9, "µ": 1e-6, "m": 1e-3, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}


@dataclass
class Coded:
    title: str
    kind: Kind
    #: The first is the empty text of a missing value.
    texts: list[str]
    codes: list[int]
    #: Whether the column tells which problem or series a row is about.
    is_key: bool = False

    def text(self, row: int) -> str:
        return self.texts[self.codes[row]]

    @property
    def is_empty(self) -> bool:
        return len(self.texts) == 1


def coded(
    title: str,
    values: Sequence[Any],
    kind: Kind = "text",
    spell: Callable[[Any], str] = scalar,
    order: Callable[[Any], Any] | None = None,
) -> Coded:
    ordered, places = _sorted_once(values, order)
    text_at = cache(lambda index: printable(spell(ordered[index])))
    starts = [0, *_changes(text_at, 0, len(ordered) - 1)] if ordered else []
    codes = np.searchsorted(starts, places, side="right").tolist()
    return Coded(printable(title), kind, ["", *map(text_at, starts)], codes)


def _sorted_once(
    values: Sequence[Any], order: Callable[[Any], Any] | None
) -> tuple[list[Any], np.ndarray]:
    """The distinct values in order, and each row's place among them: -1 where it has none."""
    first = next((value for value in values if value is not None), None)
    if isinstance(first, float):
        numbers = np.array(values, float)
        distinct, places = np.unique(numbers, return_inverse=True)
        return distinct[~np.isnan(distinct)].tolist(), np.where(np.isnan(numbers), -1, places)
    order = order or (natural_order if isinstance(first, str) else None)
    ordered = sorted(set(values) - {None, ""}, key=order)
    place_of = {None: -1, "": -1} | {value: place for place, value in enumerate(ordered)}
    return ordered, np.fromiter(map(place_of.__getitem__, values), int, len(values))


def _changes(text_at: Callable[[int], str], low: int, high: int) -> list[int]:
    """Where a text differs from the one before it.

    Rounding gives long runs of sorted numbers one text, so bisection spells few of them.
    """
    if text_at(low) == text_at(high):
        return []
    if high == low + 1:
        return [high]
    middle = (low + high) // 2
    return _changes(text_at, low, middle) + _changes(text_at, middle, high)


def coded_key(name: str, values: Sequence[Any], order: list[Any] | None) -> Coded:
    """`order` has all values of a parameter with an order of its own."""
    places = {value: place for place, value in enumerate(order or ())}
    kind: Kind = "number" if are_numbers(values) else "text"
    column = coded(name, values, kind, order=(lambda it: places.get(it, -1)) if order else None)
    column.is_key = True
    return column


def coded_cells(column: Column, order: list[Any] | None) -> Coded:
    """Cells that are text already. Numbers are sorted by what they spell."""
    title, cells = column.title, column.cells
    if order:
        return coded_key(title, cells, list(map(scalar, order)))
    if column.numeric:
        return coded(title, cells, "number", order=lambda cell: (_number_in(cell), cell))
    if title.endswith(("outcome", "standing", "status")) and set(cells) <= BADGES:
        return coded(title, cells, "badge", order=[*OUTCOMES, *sorted(BADGES)].index)
    return coded(title, cells)


def _number_in(cell: str) -> float:
    match = _NUMBER.search(cell)
    if not match:
        return math.inf
    return float(match[1].replace(",", "")) * _MULTIPLES.get(match[2] or match[3], 1)


def coded_quantities(
    title: str, values: Sequence[float | None], units: Sequence[str | None]
) -> Coded:
    if len(known := set(units) - {None}) == 1:
        only = known.pop() or ""
        return coded(title, values, "number", lambda value: quantity(value, only))
    pairs = [
        None if value is None else (unit or "", value)
        for value, unit in zip(values, units, strict=True)
    ]
    return coded(title, pairs, "number", lambda pair: quantity(pair[1], pair[0]))
