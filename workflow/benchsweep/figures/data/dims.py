"""The dimensions of a DataFrame of series: its parameters, part, metric, unit and status.

Each is a categorical column, whose categories lie in the order in which they are drawn. Its name
has a prefix, so that a parameter may be called `x` or `id` like a column of numbers.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.figures.palette import natural_order

Values = tuple[Any, ...]
_PREFIX = "="


def from_arrow(
    table: pa.Table, names: Sequence[str], numbers: Iterable[str], orders: Mapping[str, list[Any]]
) -> pd.DataFrame:
    """`orders` has the values of the dimensions that are not drawn in sorted order."""
    data = {name: table[name].cast(pa.float64()).to_numpy() for name in numbers}
    for name in names:
        found = table[name].drop_null().unique()
        places = pc.index_in(table[name], found).fill_null(-1).to_numpy()
        values = pd.Categorical.from_codes(places, pd.Index(found.to_pylist(), dtype=object))
        ordered = _ordered(found.to_pylist(), orders.get(name, []))
        data[column(name)] = values.set_categories(pd.Index(ordered, dtype=object))
    # A figure looks columns up thousands of times, which is slower among Arrow strings.
    return pd.DataFrame(data, columns=pd.Index(data, dtype=object))


def _ordered(found: list[Any], order: list[Any]) -> list[Any]:
    rest = sorted(set(found) - set(order), key=natural_order if str in map(type, found) else None)
    return [*order, *rest]


def column(name: str) -> str:
    return _PREFIX + name


def codes(rows: pd.DataFrame, name: str) -> np.ndarray:
    """Each row's place in `level(rows, name)`."""
    return rows[column(name)].array.codes.astype(np.int64) + 1


def level(rows: pd.DataFrame, name: str) -> list[Any]:
    """None, and then each value that the dimension has anywhere in the sweep."""
    return [None, *rows[column(name)].array.categories.tolist()]


def values(rows: pd.DataFrame, name: str) -> np.ndarray:
    return np.array(level(rows, name), object)[codes(rows, name)]


def numeric(rows: pd.DataFrame, name: str) -> np.ndarray:
    return values(rows, name).astype(float)


def is_numeric(rows: pd.DataFrame, name: str) -> bool:
    return set(map(type, level(rows, name)[1:])) in ({int}, {float})


def is_flag(rows: pd.DataFrame, name: str) -> bool:
    return isinstance(level(rows, name)[-1], bool)


def has(rows: pd.DataFrame, name: str, *wanted: Any) -> np.ndarray:
    return np.array([value in wanted for value in level(rows, name)])[codes(rows, name)]


def ids(rows: pd.DataFrame, names: Sequence[str]) -> np.ndarray:
    """For each row, the place of its values of `names` in `keys(rows, names)`.

    A figure asks this hundreds of times, and `groupby(...).ngroup()` takes a millisecond.
    """
    found = np.zeros(len(rows), np.int64)
    for name in names:
        own = codes(rows, name)
        found = np.unique(found * (own.max(initial=0) + 1) + own, return_inverse=True)[1]
    return found


def count(rows: pd.DataFrame, names: Sequence[str]) -> int:
    return int(ids(rows, names).max(initial=-1)) + 1


def determines(rows: pd.DataFrame, names: Sequence[str], other: str) -> bool:
    return count(rows, [*names, other]) == count(rows, names)


def keys(rows: pd.DataFrame, names: Sequence[str]) -> list[Values]:
    """The distinct combinations of `names`, in order."""
    first = np.unique(ids(rows, names), return_index=True)[1]
    columns = [values(rows, name)[first] for name in names]
    return list(zip(*columns, strict=True)) if names else [()] * len(first)


def groups(rows: pd.DataFrame, names: Sequence[str]) -> list[tuple[Values, pd.DataFrame]]:
    places = ids(rows, names)
    members = np.split(np.argsort(places, kind="stable"), np.cumsum(np.bincount(places))[:-1])
    return [(key, rows.take(own)) for key, own in zip(keys(rows, names), members, strict=False)]


def mapped(rows: pd.DataFrame, names: Sequence[str], call: Callable[[Values], Any]) -> np.ndarray:
    """`call` of each row's values, made once for each distinct combination."""
    return np.array([call(key) for key in keys(rows, names)])[ids(rows, names)]


def first_of_each(rows: pd.DataFrame, names: Sequence[str], *order: Any) -> pd.DataFrame:
    """From each group the row that sorts first by the columns `order`. NaN sorts last."""
    places = np.lexsort(order[::-1]) if order else np.arange(len(rows))
    return rows.take(places[np.unique(ids(rows, names)[places], return_index=True)[1]])


def leading(
    rows: pd.DataFrame, names: Sequence[str], within: Sequence[str], cost: pd.Series, most: int
) -> pd.DataFrame:
    """The `most` groups of `names` with the best mean rank by `cost` in those of `within`."""
    group = ids(rows, names)
    rank = cost.groupby(ids(rows, within)).rank(method="first", na_option="bottom")
    return rows[np.isin(group, rank.groupby(group).mean().nsmallest(most).index)]


def match(rows: pd.DataFrame, other: pd.DataFrame, names: Sequence[str]) -> np.ndarray:
    """For each row, a row of `other` with the same values of `names`, or -1."""
    found = {key: row for row, key in enumerate(_each_key(other, names))}
    return np.array([found.get(key, -1) for key in _each_key(rows, names)], np.int64)


def _each_key(rows: pd.DataFrame, names: Sequence[str]) -> Iterable[Values]:
    return zip(*(values(rows, name) for name in names), strict=True) if names else [()] * len(rows)


def pick(column: pd.Series, rows: np.ndarray) -> np.ndarray:
    """The column at the rows that `match` gave, with NaN where it found none."""
    return np.append(column, np.nan)[rows]


def with_values(rows: pd.DataFrame, name: str, new: Any) -> pd.DataFrame:
    """`new` is one value of the level for all rows, or one for each."""
    values = np.broadcast_to(np.array(new, object), len(rows))
    return rows.assign(**{column(name): pd.Categorical(values, dtype=rows[column(name)].dtype)})


def stacked(*frames: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(frames, ignore_index=True)
