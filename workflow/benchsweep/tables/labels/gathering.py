"""The series as the logs name them, with the parameters of the config or the path."""

from collections.abc import Container, Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from benchsweep import columns
from benchsweep.columns import Value
from benchsweep.formats.values import natural
from benchsweep.tables.grouping import first_rows, group_numbers
from benchsweep.tables.labels import cells
from benchsweep.tables.labels.cells import Columns
from benchsweep.tables.labels.types import misread, typed
from benchsweep.tables.records import parameters_in
from benchsweep.tables.remarks import Remarks


def logged_series(
    entries: pd.DataFrame, logs: pa.Table, names: Iterable[str], remarks: Remarks
) -> tuple[Columns, Columns, np.ndarray]:
    """The parameters and other labels of each series before any edit, and each entry's series."""
    params, log = _parameters(entries, logs, names, remarks), entries["log"].to_numpy()
    labels = {name: cells.from_text(entries[name]) for name in ("part", "metric")}
    # A log's own `Total` would otherwise be added to the parts that it sums up.
    labels["part"] = cells.mapped(labels["part"], lambda p: "total" if p.lower() == "total" else p)
    labels["machine"] = cells.from_text(logs["machine"].to_pandas())[log]
    keys = [logs["source"].to_numpy()[log], *params.values(), labels["part"], labels["metric"]]
    logged = group_numbers(keys, len(entries))
    first = first_rows(logged)
    return cells.rows_of(params, first), cells.rows_of(labels, first), logged


def _parameters(
    entries: pd.DataFrame, logs: pa.Table, names: Iterable[str], remarks: Remarks
) -> Columns:
    """Those of the config or the path by name, then the log's in its own order."""
    params = {name: cells.repeated(None, len(entries)) for name in names}
    for name, key in parameters_in(logs.column_names).items():
        params[name] = cells.from_json(logs[key].to_pandas())[entries["log"].to_numpy()]
    params = dict(sorted(params.items()))
    for name, key in parameters_in(list(entries)).items():
        texts = cells.from_text(entries[key])
        column = typed(texts)
        if name in params and _agree(params[name], column):
            params[name] = cells.filled(params[name], column)
            continue
        chosen = free_name(name, {*params, *columns.RESERVED})
        if name in params:
            remarks.warn(
                f"The log has its own '{name}', with other values than the sweep's. It is kept as "
                f"'{chosen}'; if the two should agree, check what the program was given."
            )
        params[chosen] = column
        remarks.misread |= misread(texts, chosen, may_be_padded=True)
    return params


def free_name(name: str, taken: Container[str]) -> str:
    return free_name(f"param_{name}", taken) if name in taken else name


def _agree(outer: pd.Categorical, inner: pd.Categorical) -> bool:
    def meaning(value: Value) -> Value:
        return natural(value) if isinstance(value, str) else value

    rows = first_rows(group_numbers([outer, inner], len(outer)))
    pairs = ((cells.value_at(outer, row), cells.value_at(inner, row)) for row in rows)
    return all(a is None or b is None or meaning(a) == meaning(b) for a, b in pairs)
