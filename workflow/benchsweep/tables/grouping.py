"""Rows numbered by what they have in common."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd


def group_numbers(columns: Iterable[Any], size: int, sort: bool = False) -> np.ndarray:
    """From 0, in order of appearance; with `sort`, in the order of the values or categories."""
    keys = [each.codes if isinstance(each, pd.Categorical) else each for each in columns]
    frame = pd.DataFrame(dict(enumerate(keys or [np.zeros(size)])), copy=False)
    return frame.groupby(list(frame), sort=sort, dropna=False).ngroup().to_numpy()


def first_rows(groups: np.ndarray) -> np.ndarray:
    return np.unique(groups, return_index=True)[1]


def numbers_within(outer: np.ndarray, columns: Iterable[Any]) -> np.ndarray:
    """Sorted group numbers that start again from 0 for each value of `outer`."""
    numbers = pd.Series(group_numbers([outer, *columns], len(outer), sort=True))
    return (numbers - numbers.groupby(outer).transform("min")).to_numpy()
