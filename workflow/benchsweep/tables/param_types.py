"""Each parameter's type, chosen so that no two values merge."""

import math
from collections.abc import Sequence
from typing import Any

from benchsweep.columns import Value
from benchsweep.formats.arrays import Coded
from benchsweep.formats.values import natural
from benchsweep.wording import scalar


def typed(column: Coded) -> Coded:
    """A column of text from logs or paths, with natural types."""
    pairs = [(text, text and natural(text)) for text in column.values]
    return column.recode(settle(pairs))


def settled(column: Coded) -> Coded:
    """A column of computed values, in which 2 and 2.0 are one number, and NaN is text."""
    whole: dict[float, int] = {value: value for value in column.values if type(value) is int}
    column = column.map(lambda value: whole.get(value, value) if type(value) is float else value)
    return column.recode(settle([(scalar(value), value) for value in column.values]))


def is_number(value: Value) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def settle(pairs: Sequence[tuple[str, Any]]) -> list[Value]:
    """A value for each distinct pair of spelling and meaning in one column.

    Where the column will be stored as text, `1.10` keeps its spelling. It will be if it holds
    any text, or if two spellings mean one number, as the versions `1.1` and `1.10` do.
    """
    values = [_plain(value) for _, value in pairs]
    if storage_type(values) is not str:
        return values
    return [
        value if value is None or isinstance(value, bool) or scalar(value) == text else text
        for (text, _), value in zip(pairs, values, strict=True)
    ]


def _plain(value: Any) -> Value:
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else scalar(value)
    plain: Value = value
    return plain


def storage_type(values: Sequence[Value]) -> type:
    """The one type that holds all `values` exactly and keeps them apart; text if none does."""
    present = [value for value in values if value is not None]
    kinds = set(map(type, present))
    whole = [abs(value) for value in present if type(value) is int]
    if kinds == {bool}:
        return bool
    if kinds == {int} and max(whole) < 2**63:
        return int
    exact = max(whole, default=0) <= 2**53 and len(set(present)) == len(present)
    return float if float in kinds and kinds <= {int, float} and exact else str


def stored(column: Coded) -> Coded:
    """`column` with all its values in their storage type, in ascending order."""
    column = column.sorted()
    kind = storage_type(column.values)
    convert = scalar if kind is str else kind
    return column.map(lambda value: None if value is None else convert(value))
