"""Columns of parameters' values.

Until it is stored, one column may hold `8`, `8.0`, `true` and `auto`. No Arrow type does, and to
pandas 1, 1.0 and True are one value. So a column is a Categorical of its values' JSON.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from benchsweep.columns import Value
from benchsweep.tables.grouping import first_rows, group_numbers

Columns = dict[str, pd.Categorical]

_spelling = lru_cache(maxsize=1 << 16, typed=True)(json.dumps)


def cells_of(values: Iterable[Value]) -> pd.Categorical:
    """The categories are in order of appearance."""
    return from_json(np.array(list(map(_spelling, values)), object))


def from_json(spellings: Any) -> pd.Categorical:
    codes, categories = pd.factorize(spellings)
    return pd.Categorical.from_codes(codes, pd.Index(categories.tolist(), object), validate=False)


def from_text(texts: pd.Series) -> pd.Categorical:
    codes, known = pd.factorize(texts)
    # A missing text has the code -1, and so takes the last.
    return cells_of([*known, None] if (codes < 0).any() else known)[codes]


def repeated(value: Value, size: int) -> pd.Categorical:
    return cells_of([value])[np.zeros(size, int)]


def distinct(column: pd.Categorical) -> list[Any]:
    """The value of each category, whether a row has it or not."""
    return list(map(json.loads, column.categories.tolist()))


def value_at(column: pd.Categorical, row: int) -> Any:
    return json.loads(column[row])


def rows_of(columns: Columns, rows: np.ndarray) -> Columns:
    return {name: column[rows] for name, column in columns.items()}


def is_null(column: pd.Categorical) -> np.ndarray:
    return np.asarray(column == "null")


def recoded(column: pd.Categorical, values: Iterable[Value]) -> pd.Categorical:
    """With each distinct value replaced by its counterpart in `values`."""
    return cells_of(values)[column.codes]


def mapped(column: pd.Categorical, change: Callable[[Any], Value]) -> pd.Categorical:
    return recoded(column, map(change, distinct(column)))


def filled(column: pd.Categorical, other: pd.Categorical) -> pd.Categorical:
    """With the values of `other` in place of nulls."""
    both = pd.api.types.union_categoricals([column, other])
    return both[np.arange(len(column)) + len(column) * is_null(column)]


def evaluate(
    rule: Callable[[Mapping[str, Any]], Any], inputs: Columns, size: int
) -> pd.Categorical:
    """Calls `rule` once for each distinct combination of `inputs`."""
    groups = group_numbers(inputs.values(), size)
    first = first_rows(groups)
    values = {
        name: np.array(distinct(each), object)[each.codes[first]] for name, each in inputs.items()
    }
    rows = ({name: each[row] for name, each in values.items()} for row in range(len(first)))
    return cells_of(map(rule, rows))[groups]
