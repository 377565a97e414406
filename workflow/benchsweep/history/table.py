"""A history's steps as the rows of steps.parquet."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from benchsweep.config.sections import Compare
from benchsweep.decide.metrics import usual_better
from benchsweep.history.blind_spots import blind_spots
from benchsweep.history.columns import column_names
from benchsweep.history.steps import Steps, find_steps
from benchsweep.tables.model import Tables
from benchsweep.tables.parquet import write_parquet

# How many values on each side of a step give its two levels.
_NEAREST = 10


def write_steps(
    tables: Tables, compare: Compare | None, first_launches: int | None, folder: Path
) -> list[str]:
    """Gives the warnings that go with them."""
    steps = find_steps(tables, compare, first_launches)
    write_parquet(steps_table(tables, steps, compare), folder / "steps.parquet")
    return blind_spots(steps, is_measured=first_launches is not None)


def steps_table(tables: Tables, steps: Steps, compare: Compare | None) -> pa.Table:
    tracks, found = steps.tracks, steps.found
    before, after = (tracks.series.loc[found.index - back] for back in (1, 0))
    old, new = _levels(tracks.series, found.index)
    has_ratio = (old > 0) & (new > 0)
    size, width = found["size"].to_numpy(), found["half_width"].to_numpy()
    # What was measured side by side says more than levels from different hours do.
    is_paired = found["side_by_side"].isin(["confirmed", "undecided"]).to_numpy()
    new = np.where(has_ratio & is_paired, old * np.exp(size), new)
    keys = tracks.keys.iloc[after["track"]]
    wants_more = [
        _better(metric, unit, compare) == "higher"
        for metric, unit in keys[["metric", "unit"]].to_numpy()
    ]
    start, end = before["position"].to_numpy() + 1, after["position"].to_numpy()
    broken = np.searchsorted(tracks.tried, end) - np.searchsorted(tracks.tried, start)

    def change(score: np.ndarray) -> pa.Array:
        return pa.array(np.where(has_ratio, np.expm1(score), np.nan), from_pandas=True)

    own = {
        "before": tables.summary[tracks.over].take(before["row"].to_numpy()),
        "after": tables.summary[tracks.over].take(after["row"].to_numpy()),
        "change": change(size),
        "change_low": change(size - width),
        "change_high": change(size + width),
        "confirmed": pa.array(found["side_by_side"] == "confirmed", pa.bool_()),
        "side_by_side": pa.array(found["side_by_side"], pa.string()),
        "outcome": pa.array(np.where((size > 0) == wants_more, "better", "worse"), pa.string()),
        "value_before": old,
        "value_after": new,
        "broken": broken,
        "unmeasured": end - start - broken,
    }
    table = tables.summary.select(list(tracks.keys)).take(after["row"].to_numpy())
    for name, column in column_names(tracks.parameters).items():
        table = table.append_column(column, [own[name]])
    return table


def _levels(series: pd.DataFrame, places: pd.Index) -> tuple[np.ndarray, np.ndarray]:
    starts = series.index.isin(places) | (series["track"].diff() != 0)
    edges = np.append(np.flatnonzero(starts), len(series))
    values, at = series["value"].to_numpy(), np.searchsorted(edges, places)
    sides = [
        [np.median(values[first:step][-_NEAREST:]), np.median(values[step:end][:_NEAREST])]
        for first, step, end in zip(edges[at - 1], edges[at], edges[at + 1], strict=True)
    ]
    old, new = np.reshape(sides, (-1, 2)).T
    return old, new


def _better(metric: str, unit: str | None, compare: Compare | None) -> str:
    if compare and compare.better and compare.metric == metric:
        return compare.better
    return usual_better(metric, [unit or ""])
