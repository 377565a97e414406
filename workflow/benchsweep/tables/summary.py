"""Arranged entries to a row for each series, and its samples."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep import columns
from benchsweep.errors import UserError
from benchsweep.formats.arrays import Coded, Floats, Ints, Mask, Ragged
from benchsweep.formats.arrow import from_coded, from_list, from_numpy
from benchsweep.formats.results import Reported
from benchsweep.tables.arrange import Arranged
from benchsweep.tables.model import REPORTED_SCHEMA, SUMMARY_SCHEMA
from benchsweep.tables.param_types import storage_type
from benchsweep.tables.samples import Samples
from benchsweep.tables.segments import describe, describe_groups
from benchsweep.tables.series_ids import series_ids
from benchsweep.tables.statuses import Outcomes, judge

_KINDS = {pa.string(): str, pa.float64(): float, pa.int64(): int, pa.bool_(): bool}


class Summarised(NamedTuple):
    summary: pa.Table
    samples: Samples
    reported: pa.Table
    #: For each series.
    status: Coded


def summarise(rows: Arranged) -> Summarised:
    records, first = rows.records, rows.series_start
    entries, outcomes = records.entries, judge(rows)
    params = {name: column.take(first) for name, column in rows.params.items()}
    labels = {"machine": rows.machine, "part": entries.part, "metric": entries.metric}
    labels = {name: column.take(first) for name, column in labels.items()}
    rounds = records.logs.round or Coded.repeat(None, len(records.logs.source))
    samples = Samples(
        series_ids(params | labels, len(first)),
        rows.series[rows.run_start],
        records.logs.sitting.take(records.log[rows.run_start]),
        rows.launch[rows.run_start],
        rounds.take(records.log[rows.run_start]),
        _of_usable_runs(entries.warmup, rows, outcomes),
        _of_usable_runs(entries.steady, rows, outcomes),
    )
    counted = entries.has_number & outcomes.usable[rows.run]
    printed = _printed_by_run(rows, samples, counted)
    labels |= {"unit": _unit(rows, counted), "status": outcomes.status, "message": outcomes.message}
    numbers = _numbers(rows, samples.steady, printed, counted, outcomes)

    own = {name: from_coded(column) for name, column in labels.items()}
    own |= {name: from_numpy(values) for name, values in numbers.items()}
    own |= {"series": samples.ids, "origin": _origins(rows)}
    own = {f.name: own.get(f.name, pa.nulls(len(first), f.type)) for f in SUMMARY_SCHEMA}
    for name, column in records.earlier.items():
        unknown = pa.nulls(len(first), pa.string() if name == "bound_by" else pa.float64())
        own[name] = _unless_pooled(column.take(first), own.get(name, unknown), rows.pooled)
    typed = {name: from_coded(each, storage_type(each.values)) for name, each in params.items()}
    summary = pa.Table.from_arrays([*typed.values(), *own.values()], [*typed, *own])
    return Summarised(summary, samples, _reported_table(samples, printed), outcomes.status)


def _printed_by_run(rows: Arranged, samples: Samples, counted: Mask) -> Floats:
    """What each run printed as its own value; NaN in the series that have samples."""
    sampled = np.bincount(samples.series, samples.steady.counts) > 0
    wanted = counted & ~sampled[rows.series]
    printed = rows.records.entries.printed_value[wanted]
    return describe_groups(printed, rows.run[wanted], len(rows.run_start)).median


def _reported_table(samples: Samples, printed: Floats) -> pa.Table:
    runs = np.flatnonzero(~np.isnan(printed))
    cells = [
        samples.ids.take(from_numpy(samples.series[runs])),
        from_coded(samples.sitting.take(runs)),
        from_numpy(samples.launch[runs]),
        from_numpy(printed[runs]),
        from_coded(samples.round.take(runs), int),
    ]
    return pa.Table.from_arrays(cells, schema=REPORTED_SCHEMA)


def _of_usable_runs(column: Ragged, rows: Arranged, outcomes: Outcomes) -> Ragged:
    pooled = column.pooled(rows.run, len(rows.run_start))
    return pooled.keep(np.repeat(outcomes.usable, pooled.counts))


def _unit(rows: Arranged, counted: Mask) -> Coded:
    unit, chosen = rows.records.entries.unit, rows.series_start.copy()
    numbered = np.flatnonzero(counted)
    chosen[rows.series[numbered]] = numbered
    for entry in numbered[unit.codes[numbered] != unit.codes[chosen[rows.series[numbered]]]][:1]:
        other = chosen[rows.series[entry]]
        raise UserError(
            f"one series ({rows.describe(entry)}) is in {unit[entry]} at "
            f"{rows.records.place(entry)} and in {unit[other]} at {rows.records.place(other)}. "
            "Give each quantity its own `metric`",
            ("format",),
        )
    return unit.take(chosen)


def _numbers(
    rows: Arranged, steady: Ragged, printed: Floats, counted: Mask, outcomes: Outcomes
) -> dict[str, Floats | Ints]:
    entries, size = rows.records.entries, len(rows.series_start)
    series_of_run = rows.series[rows.run_start]
    of_runs, pooled = describe(steady), steady.pooled(series_of_run, size)
    of_series = of_runs if len(series_of_run) == size else describe(pooled)

    reported = np.where(counted[:, None], entries.reported, np.nan)
    run_values = np.where(steady.counts > 0, of_runs.median, printed)
    value = describe_groups(run_values, series_of_run, size).median
    value[~outcomes.status.array(columns.USABLE_STATUSES.__contains__, bool)] = np.nan
    # The finest step counts: a program that prints 1.25 and 1.5 has dropped a zero, not a digit.
    steps = np.minimum.reduceat(np.where(counted, entries.resolution, np.inf), rows.series_start)
    return {
        "value": value,
        "n_launches": outcomes.n_launches,
        "n_failed": outcomes.n_failed,
        "n_samples": pooled.counts,
        "printed_step": np.where(np.isinf(steps), 0.0, steps),
        **{name: getattr(of_series, name) for name in ("mean", "min", "max", "stdev")},
        **{
            f"reported_{name}": getattr(describe_groups(column, rows.series, size), name)
            for name, column in zip(Reported._fields, reported.T, strict=True)
        },
    }


def _origins(rows: Arranged) -> pa.Array:
    records = rows.records
    origin = records.logs.origin.take(records.log[rows.series_start])
    if records.logs.number is not None or records.earlier:
        return from_coded(origin)
    line = records.entries.line[rows.series_start]
    number = from_numpy(line, valid=line > 0).cast(pa.string())
    colon = from_list([":"], str)[0]
    return pc.binary_join_element_wise(from_coded(origin), number, colon, null_handling="skip")


def _unless_pooled(earlier: Coded, fresh: pa.Array, pooled: Mask) -> pa.Array:
    """A series that came whole from finished tables keeps what they said of it."""
    both = pa.concat_arrays([from_coded(earlier, _KINDS[fresh.type]), fresh])
    return both.take(from_numpy(np.arange(len(fresh)) + len(fresh) * pooled))
