"""Each parameter's type, chosen so that no two values merge."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from benchsweep.columns import Value
from benchsweep.formats.block import text_array
from benchsweep.formats.values import natural
from benchsweep.tables.labels import cells
from benchsweep.tables.remarks import Remarks
from benchsweep.wording import scalar

_SHORT_VERSION = re.compile(r"[0-9]+\.[1-9][0-9]?0")
_VERSION_NAME = re.compile("(?:^|_)(?:ver|version|release|tag|python|py)(?:_|$)")


def typed(column: pd.Categorical) -> pd.Categorical:
    """A column of text from logs or paths, with natural types."""
    pairs = [(text, text and natural(text)) for text in cells.distinct(column)]
    return cells.recoded(column, settle(pairs))


def untexted(column: pd.Categorical) -> dict[str, Value]:
    """The numbers and booleans that are text only because a word, such as `auto`, is among them."""
    meant = {it: natural(it) for it in cells.distinct(column) if it and isinstance(it, str)}
    if not any(isinstance(it, str) for it in meant.values()):
        return {}
    return {text: it for text, it in meant.items() if it != text and scalar(it) == text}


def misread(texts: pd.Categorical, name: str, may_be_padded: bool) -> dict[str, str]:
    """Names a text such as `3.10` that `typed` makes a number of, though it may be a version."""
    known = [text for text in cells.distinct(texts) if text]
    decimals = [text for text in known if "." in text]
    # A program that prints 0.50 beside 0.25 only pads its numbers.
    padded = len({len(text.partition(".")[2]) for text in decimals}) == 1
    if may_be_padded and padded and not _VERSION_NAME.search(name):
        return {}
    lost = [text for text in decimals if _SHORT_VERSION.fullmatch(text)]
    return {name: lost[0]} if lost and storage_type(list(map(natural, known))) is float else {}


def path_parameters(paths: Sequence[Mapping[str, str]], remarks: Remarks) -> cells.Columns:
    params = {}
    for name in sorted({name for path in paths for name in path}):
        texts = cells.cells_of(path.get(name) for path in paths)
        params[name] = typed(texts)
        remarks.misread |= misread(texts, name, may_be_padded=False)
    return params


def settled(column: pd.Categorical) -> pd.Categorical:
    """A column of computed values, in which 2 and 2.0 are one number, and NaN is text."""
    whole: dict[float, int] = {
        value: value for value in cells.distinct(column) if type(value) is int
    }
    column = cells.mapped(column, lambda v: whole.get(v, v) if type(v) is float else v)
    return cells.recoded(column, settle([(scalar(v), v) for v in cells.distinct(column)]))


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


def stored(column: pd.Categorical, order: Sequence[Value] = ()) -> pd.Categorical:
    """With the values in use, in their storage type. Its categories ascend, after `order`'s."""
    column = column.remove_unused_categories()
    values = cells.distinct(column)
    kind = storage_type(values)
    convert = scalar if kind is str else kind
    converted = [None if value is None else convert(value) for value in values]
    places = {value: place for place, value in enumerate(order)}
    ascending = sorted(
        range(len(values)), key=lambda at: (places.get(converted[at], len(order)), rank(values[at]))
    )
    return cells.cells_of(converted[at] for at in ascending)[np.argsort(ascending)][column.codes]


def rank(value: Value) -> tuple[int, Any]:
    """Sorts booleans, then numbers, then text, then null."""
    if value is None:
        return 3, 0
    return (2 if isinstance(value, str) else 0 if isinstance(value, bool) else 1), value


def to_arrow(column: pd.Categorical) -> pa.Array:
    """Of a column that is `stored`."""
    values = cells.distinct(column)
    is_text = storage_type(values) is str
    return (text_array(values).cast(pa.string()) if is_text else pa.array(values)).take(
        column.codes
    )
