"""Sorted entries to a row for each series, and its samples. A run is one launch of one series."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep import columns
from benchsweep.errors import UserError
from benchsweep.formats.block import REPORTED
from benchsweep.formats.results import Reported
from benchsweep.tables.grouping import first_rows
from benchsweep.tables.labels.series import Series
from benchsweep.tables.measurements.crosscheck import crosscheck
from benchsweep.tables.measurements.lists import (
    STATISTICS,
    describe,
    keeping,
    lengths,
    lists_in,
    merged,
)
from benchsweep.tables.measurements.samples import Samples
from benchsweep.tables.measurements.statuses import OK, judge_runs, judge_series
from benchsweep.tables.model import REPORTED_SCHEMA, SUMMARY_SCHEMA
from benchsweep.tables.records import place_of

#: How several printed statistics of one series become one: the median of medians, and so on.
REPORTED_BY = dict(zip(REPORTED, Reported._fields, strict=True))


@dataclass
class Summarised:
    summary: pa.Table
    samples: Samples
    reported: pa.Table
    warnings: list[str]
    series_of_run: np.ndarray


def summarise(entries: pd.DataFrame, series: Series, logs: pa.Table) -> Summarised:
    """`entries` are sorted by `series`, and then by `run`."""
    runs = judge_runs(entries)
    run, series_of_run = entries["run"].to_numpy(), runs["series"].to_numpy()
    usable = runs["level"].to_numpy() == OK
    all_steady = lists_in(entries["steady"])
    warmup, steady = (
        _of_runs(each, run, usable) for each in (lists_in(entries["warmup"]), all_steady)
    )

    # Often each entry is a whole series, and one description serves for all three.
    of_entries = describe(all_steady)
    of_runs = of_entries if len(runs) == len(entries) and usable.all() else describe(steady)
    of_series = of_runs if len(series) == len(runs) else describe(merged(steady, series_of_run))
    n_samples = np.bincount(series_of_run, lengths(steady)).astype(int)

    counted = usable[run] & ((entries["n_samples"] > 0) | entries["printed"].notna()).to_numpy()
    stands_in = counted & (n_samples == 0)[entries["series"]]
    printed = entries["printed"].where(stands_in).groupby(run).median().to_numpy()
    run_values = pd.Series(np.where(lengths(steady) > 0, of_runs["median"], printed))

    own = judge_series(entries, runs) | printed_columns(entries, counted)
    is_ranked = np.isin(own["status"], columns.USABLE_STATUSES)
    own["value"] = run_values.groupby(series_of_run).median().where(is_ranked)
    own |= {name: of_series[name] for name in STATISTICS}
    own |= {
        "n_samples": n_samples,
        "unit": unit_column(entries, counted, series, lambda row: place_of(logs, entries, row)),
    }
    own["origin"] = _origins(entries, logs)
    summary = series.with_labels(typed_columns(own, len(series)))

    log = runs["log"].to_numpy()
    named = {
        "series": series.ids.take(series_of_run),
        "sitting": logs["sitting"].take(log).cast(pa.string()),
        "launch": runs["launch"].to_numpy(),
        "round": logs["round"].take(log),
    }
    reported = pa.table(named | {"value": printed}, REPORTED_SCHEMA).filter(~np.isnan(printed))
    warnings = list(crosscheck(entries, of_entries, logs))
    return Summarised(
        summary, Samples(pa.table(named), warmup, steady), reported, warnings, series_of_run
    )


def typed_columns(own: Mapping[str, Any], size: int) -> dict[str, pa.Array]:
    """All of the summary's own columns. Those that `own` lacks are null, as is NaN."""
    return {
        field.name: pa.array(own[field.name], field.type, from_pandas=True)
        if field.name in own
        else pa.nulls(size, field.type)
        for field in SUMMARY_SCHEMA
    }


def _of_runs(lists: pa.ListArray, run: np.ndarray, usable: np.ndarray) -> pa.ListArray:
    lists = merged(lists, run)
    return keeping(lists, np.repeat(usable, lengths(lists)))


def printed_columns(entries: pd.DataFrame, counted: np.ndarray) -> dict[str, Any]:
    numbers = entries[[*REPORTED, "resolution"]].to_numpy(copy=True)
    numbers[~counted] = np.nan
    by_series = pd.DataFrame(numbers, columns=[*REPORTED, "resolution"]).groupby(
        entries["series"].to_numpy()
    )
    own = {name: by_series[name].agg(statistic) for name, statistic in REPORTED_BY.items()}
    # The finest step counts: a program that prints 1.25 and 1.5 has dropped a zero, not a digit.
    return own | {"printed_step": by_series["resolution"].min().fillna(0)}


def unit_column(
    entries: pd.DataFrame, counted: np.ndarray, series: Series, place: Callable[[int], str]
) -> np.ndarray:
    """Each series' unit, which the rows that are `counted` must agree on."""
    of_row, numbered = entries["series"].to_numpy(), np.flatnonzero(counted)
    unit = entries["unit"].to_numpy(object)
    chosen = first_rows(of_row)
    chosen[of_row[numbered]] = numbered
    for row in numbered[unit[numbered] != unit[chosen[of_row[numbered]]]][:1]:
        other = chosen[of_row[row]]
        raise UserError(
            f"one series ({series.describe(of_row[row])}) is in {unit[row]} at {place(row)} and in "
            f"{unit[other]} at {place(other)}. Give each quantity its own `metric`",
            ("format",),
        )
    return unit[chosen]


def _origins(entries: pd.DataFrame, logs: pa.Table) -> pa.Array:
    first = first_rows(entries["series"].to_numpy())
    log, line = entries["log"].to_numpy()[first], entries["line"].to_numpy()[first]
    in_file = (line > 0) & logs["number"].is_null().to_numpy()[log]
    pieces = (logs["origin"].take(log), pa.array(line, mask=~in_file))
    texts = (each.cast(pa.string()) for each in pieces)
    return pc.binary_join_element_wise(*texts, ":", null_handling="skip").combine_chunks()
