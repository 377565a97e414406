"""Failure as data: entries for what a log should have held, and did not."""

import numpy as np
import pandas as pd
import pyarrow as pa

from benchsweep.formats.block import block, join
from benchsweep.tables.grouping import first_rows
from benchsweep.tables.records import with_logs


def with_silent_sources(entries: pa.Table, logs: pa.Table) -> pa.Table:
    """Adds, at the end, a failure for each log of a source that gave no series at all."""
    source = logs["source"].to_numpy()
    heard = np.isin(source, source[entries["log"].to_numpy()])
    silent = np.flatnonzero(logs["status"].is_valid().to_numpy() & ~heard)
    if not len(silent):
        return entries
    failures = block(len(silent), {}, **_why(logs, silent))
    return join([entries, with_logs(failures, silent)])


def with_missing_series(entries: pd.DataFrame, logs: pa.Table) -> pd.DataFrame:
    """Adds a failure wherever a log lacks a `logged` series that others of its source have."""
    source = logs["source"].to_numpy()
    owing = np.flatnonzero(logs["status"].is_valid().to_numpy())
    if not len(owing):
        return entries
    logged, log = entries["logged"].to_numpy(), entries["log"].to_numpy()
    first = first_rows(logged)
    series = pd.DataFrame({"like": first, "source": source[log[first]]})
    expected = series.merge(pd.DataFrame({"log": owing, "source": source[owing]}))
    like, lacking = expected["like"].to_numpy(), expected["log"].to_numpy()
    absent = ~np.isin(logged[like] * len(logs) + lacking, logged * len(logs) + log)
    if not absent.any():
        return entries
    like, lacking = like[absent], lacking[absent]
    failures = entry_frame(with_logs(block(len(like), {}, **_why(logs, lacking)), lacking))
    failures = failures.assign(
        logged=logged[like], unit=entries["unit"].array[like], n_samples=0, printed=np.nan
    )
    return pd.concat([entries, failures], ignore_index=True)


def entry_frame(entries: pa.Table) -> pd.DataFrame:
    """The samples stay Arrow lists."""
    lists = entries.schema.field("steady").type
    return entries.to_pandas(types_mapper={lists: pd.ArrowDtype(lists)}.get, use_threads=False)


def _why(logs: pa.Table, rows: np.ndarray) -> dict[str, pa.ChunkedArray]:
    return {name: logs[name].take(rows) for name in ("status", "message")}
