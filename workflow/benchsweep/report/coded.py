"""Columns in the form that the page's script reads: each distinct text once, and a code a row.

The texts are in the order of their values, so the script sorts by code and formats nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from benchsweep.figures.palette import natural_order
from benchsweep.report.escaping import printable
from benchsweep.wording import quantity, scalar

Kind = Literal["text", "number", "candidate", "badge"]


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
    distinct = set(values) - {None, ""}
    if order is None and any(isinstance(value, str) for value in distinct):
        order = natural_order
    texts, code_of = [""], {}
    for value in sorted(distinct, key=order):
        text = printable(spell(value))
        if text != texts[-1]:
            texts.append(text)
        code_of[value] = len(texts) - 1
    return Coded(printable(title), kind, texts, [code_of.get(value, 0) for value in values])


def coded_key(name: str, values: Sequence[Any]) -> Coded:
    column = coded(name, values, "number" if are_numbers(values) else "text")
    column.is_key = True
    return column


def coded_quantities(
    title: str, values: Sequence[float | None], units: Sequence[str | None]
) -> Coded:
    pairs = [
        None if value is None else (unit or "", value)
        for value, unit in zip(values, units, strict=True)
    ]
    return coded(title, pairs, "number", lambda pair: quantity(pair[1], pair[0]))


def are_numbers(values: Sequence[Any]) -> bool:
    return {type(value) for value in values} <= {int, float, type(None)}
