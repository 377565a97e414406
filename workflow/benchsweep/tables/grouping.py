"""Rows numbered by what they have in common."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa


def tuples(table: pa.Table, names: Sequence[str]) -> list[tuple[Any, ...]]:
    """Each row's values of `names`, which may be none."""
    columns = (table[name].to_pylist() for name in names)
    return list(zip(*columns, strict=True)) if names else [()] * len(table)


def group_numbers(columns: Iterable[Any], size: int, sort: bool = False) -> np.ndarray:
    """From 0, in order of appearance; with `sort`, in the order of the values or categories."""
    # As `groupby(...).ngroup()`, which spends most of its time on an index of the groups.
    numbers = np.zeros(size, np.int64)
    for column in columns:
        keys = column.codes if isinstance(column, pd.Categorical) else column
        codes, values = pd.factorize(keys, sort=sort, use_na_sentinel=False)
        if len(values) > 1:
            numbers = pd.factorize(numbers * len(values) + codes, sort=sort)[0]
    return numbers


def first_rows(groups: np.ndarray) -> np.ndarray:
    return np.unique(groups, return_index=True)[1]


def numbers_within(outer: np.ndarray, columns: Iterable[Any]) -> np.ndarray:
    """Sorted group numbers that start again from 0 for each value of `outer`."""
    numbers = group_numbers([outer, *columns], len(outer), sort=True)
    present = np.bincount(outer[first_rows(numbers)])
    return numbers - (np.cumsum(present) - present)[outer]


def largest(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Of each group. `groups` ascends, and skips no number."""
    return np.maximum.reduceat(values, np.flatnonzero(np.diff(groups, prepend=-1)))


def distinct(table: pa.Table, name: str) -> list[Any]:
    """In the order in which they first appear."""
    return table[name].unique().to_pylist()


def varying(table: pa.Table, names: Iterable[str]) -> list[str]:
    return [name for name in names if len(table[name].unique()) > 1]
