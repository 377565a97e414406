"""Rows of an Arrow table as Python values, for wording them."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa


def tuples(table: pa.Table, names: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    if not names:
        return iter([()] * len(table))
    return zip(*(table[name].to_pylist() for name in names), strict=True)


def distinct(table: pa.Table, name: str) -> list[Any]:
    """In the order in which they first appear."""
    return table[name].unique().to_pylist()


def are_numbers(values: Sequence[Any]) -> bool:
    return {type(value) for value in values} <= {int, float, type(None)}
