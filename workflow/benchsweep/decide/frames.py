"""The summary as a data frame, and the questions that are asked of it everywhere."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from benchsweep.columns import Value
from benchsweep.config.values import written
from benchsweep.errors import suggest
from benchsweep.tables import grouping
from benchsweep.tables.model import Tables
from benchsweep.wording import scalar

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Texts = NDArray[np.object_]


def series_frame(tables: Tables) -> pd.DataFrame:
    """A row for each series, with its parameters and labels as categories in their order."""
    names = [*tables.info.parameters, "machine", "part", "metric", "unit", "status"]
    order = tables.info.order
    return pd.DataFrame({it: _categories(tables.summary[it], order.get(it)) for it in names})


def _categories(column: pa.ChunkedArray, order: Sequence[Value] | None) -> pd.Categorical:
    if pa.types.is_null(column.type) or pa.types.is_dictionary(column.type):
        column = column.cast(pa.string())
    # With Arrow's types, whole numbers stay whole beside a null.
    codes, found = pd.factorize(pd.arrays.ArrowExtensionArray(column), sort=True)
    values = found.tolist()
    categories = pd.Categorical.from_codes(codes, pd.Index(values, object), validate=False)
    if not order:
        return categories
    place = {scalar(value): index for index, value in enumerate(order)}
    values.sort(key=lambda value: place.get(scalar(value), len(place)))
    return categories.reorder_categories(pd.Index(values, object))


def group_numbers(frame: pd.DataFrame, names: Sequence[str]) -> Ints:
    """Numbers from 0 for the rows that agree on `names`, in sorted order with null first."""
    return grouping.group_numbers((frame[name].values for name in names), len(frame), sort=True)


def has_value(column: pd.Series, wanted: Value) -> Mask:
    """`8` finds the text "8" and the reverse, since a log's types are not the user's choice."""
    spellings = {scalar(wanted), written(wanted)}
    found = [
        scalar(value) in spellings
        or (value == wanted and isinstance(value, bool) == isinstance(wanted, bool))
        for value in [*column.cat.categories, None]
    ]
    return np.array(found)[column.array.codes]


def never_has(series: pd.DataFrame, wanted: dict[str, Value]) -> str | None:
    """`method is never x. Did you mean...`, for the first of the values that no series has."""
    for name, value in wanted.items():
        if value is not None and not has_value(series[name], value).any():
            cure = suggest(scalar(value), map(scalar, series[name].cat.categories[:30]))
            return f"{name} is never {scalar(value)}. {cure}"
    return None
