"""Arrow arrays with a list of samples in each row."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

_VALUES_AT_ONCE = 1 << 19
STATISTICS = ("mean", "min", "max", "stdev")


def lists_in(column: pd.Series) -> pa.ListArray:
    lists = pa.array(column)
    return lists.combine_chunks() if isinstance(lists, pa.ChunkedArray) else lists


def lists_of(values: np.ndarray, counts: np.ndarray) -> pa.ListArray:
    return pa.ListArray.from_arrays(np.append(0, np.cumsum(counts)), values)


def values_of(lists: pa.ListArray) -> np.ndarray:
    return lists.flatten().to_numpy(zero_copy_only=False)


def lengths(lists: pa.ListArray) -> np.ndarray:
    return np.diff(lists.offsets.to_numpy())


def merged(lists: pa.ListArray, groups: np.ndarray) -> pa.ListArray:
    """One list for each group. `groups` ascends."""
    return lists_of(values_of(lists), np.bincount(groups, lengths(lists)).astype(np.int64))


def keeping(lists: pa.ListArray, wanted: np.ndarray) -> pa.ListArray:
    """With only the `wanted` values left in each row."""
    if wanted.all():
        return lists
    counts = lengths(lists)
    dropped = np.searchsorted(np.flatnonzero(~wanted), np.cumsum(counts))
    return lists_of(values_of(lists)[wanted], counts - np.diff(dropped, prepend=0))


def stretches(counts: np.ndarray) -> Iterator[slice]:
    """The rows in pieces, so that work on each value needs little memory."""
    starts = np.unique(np.cumsum(counts) // _VALUES_AT_ONCE, return_index=True)[1]
    return map(slice, starts, [*starts[1:], len(counts)])


def describe(lists: pa.ListArray) -> pd.DataFrame:
    """Each row's `STATISTICS`, its `median`, and as `off_middle` how far that is from a sample."""
    pieces = [_describe(lists[rows]) for rows in stretches(lengths(lists))]
    return pd.concat(pieces, ignore_index=True)


def _describe(lists: pa.ListArray) -> pd.DataFrame:
    values, counts = values_of(lists), lengths(lists)
    rows = pd.Categorical.from_codes(np.repeat(np.arange(len(lists)), counts), range(len(lists)))
    by_row = pd.Series(values).groupby(rows, observed=False)
    median, low, high = (each.to_numpy() for each in (by_row.median(), by_row.min(), by_row.max()))
    off = pd.Series(values - np.repeat(median, counts))
    return pd.DataFrame(
        {
            "median": median,
            "off_middle": off.abs().groupby(rows, observed=False).min().to_numpy(),
            # Rounding must not move the mean of equal values off their value.
            "mean": by_row.mean().to_numpy().clip(low, high),
            "min": low,
            "max": high,
            # Around the median, a spread far below the values keeps all its digits.
            "stdev": off.groupby(rows, observed=False).std().to_numpy(),
        }
    )
