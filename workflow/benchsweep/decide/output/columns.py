"""The tables that a selection writes: parameters first, and then columns of our own."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from benchsweep.decide.contests.lineup import Lineup
from benchsweep.decide.frames import Ints, Mask


def take(values: pa.ChunkedArray | Sequence[str], at: Ints, valid: Mask | None = None) -> Any:
    column = values if isinstance(values, pa.ChunkedArray) else pa.array(values, pa.string())
    return column.take(pa.array(at, pa.int64(), mask=None if valid is None else ~valid))


def parameters_of(lineup: Lineup, entrants: Ints, named: Mask | None = None) -> dict[str, Any]:
    """Their problem's, their candidate's where `named`, and their setting's where it is usable."""
    summary, roles, rows = lineup.catalogue.summary, lineup.roles, lineup.row[entrants]
    table = {name: take(summary[name], lineup.problem_row[entrants]) for name in roles.per}
    table |= {name: take(summary[name], rows, named) for name in roles.among}
    table |= {name: take(summary[name], rows, lineup.usable[entrants]) for name in roles.tune}
    return table | {"part": take(lineup.catalogue.parts, lineup.part[entrants])}


def table_of(name: str, parameters: Mapping[str, Any], own: Mapping[str, Any]) -> pa.Table:
    """A column of ours gives way to a parameter of its name. NaN becomes null."""
    table = dict(parameters)
    for column, values in own.items():
        if isinstance(values, np.ndarray):
            kind = pa.string() if values.dtype == object else None
            values = pa.array(values, kind, from_pandas=True)
        table[f"{name}_{column}" if column in parameters else column] = values
    return pa.table(table)
