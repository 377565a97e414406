"""Entries in base units, without the numbers that are no measurements."""

from dataclasses import replace

import numpy as np

from benchsweep.formats.arrays import Coded, Floats, Mask, Ragged
from benchsweep.formats.block import Block
from benchsweep.formats.units import base_unit
from benchsweep.tables.records import Records


def clean(records: Records) -> Block:
    """Each entry that loses samples joins the rejects."""
    entries = records.entries
    times = entries.unit.array(lambda unit: base_unit(unit).times, np.float64)
    over = entries.unit.array(lambda unit: base_unit(unit).over, np.float64)
    unit = entries.unit.map(lambda unit: base_unit(unit).name)
    # A score or a counter may be negative, but a time or a rate cannot.
    signed = unit.array(lambda name: name != "s" and not name.endswith("/s"), bool)

    steady, warmup = _scaled(entries.steady, times, over), _scaled(entries.warmup, times, over)
    usable = _usable(steady, signed)
    positions = np.flatnonzero(~usable)
    spoilt, first = np.unique(steady.rows_of(positions), return_index=True)
    reasons = np.full(len(entries), "", object)
    for row, value in zip(spoilt.tolist(), entries.steady.values[positions[first]], strict=True):
        reasons[row] = f"{value:g} {entries.unit[row]} is not a usable {entries.metric[row]}"
        origin, line = records.log_name(row), int(entries.line[row])
        records.remarks.rejects.append((origin, line, f"{value:g}", reasons[row]))
        if commands := records.sources.commands:
            records.remarks.repeat_with(origin, commands[records.logs.source[records.log[row]]])

    with np.errstate(over="ignore"):
        reported = entries.reported * times[:, None] / over[:, None]
    unusable = np.isinf(reported) | ((reported < 0) & ~signed[:, None])
    reported[unusable] = np.nan
    return replace(
        entries,
        steady=steady.keep(usable),
        warmup=warmup.keep(_usable(warmup, signed)),
        # A log's own `Total` would otherwise be added to the parts that it sums up.
        part=entries.part.map(lambda name: "total" if name.lower() == "total" else name),
        unit=unit,
        message=_with_reasons(entries.message, reasons) if len(spoilt) else entries.message,
        resolution=entries.resolution * times / over,
        reported=reported,
    )


def _scaled(column: Ragged, times: Floats, over: Floats) -> Ragged:
    def each(factors: Floats) -> Floats:
        return factors[:1] if (factors == factors[:1]).all() else np.repeat(factors, column.counts)

    if not len(column.values):
        return column
    with np.errstate(over="ignore"):
        values = column.values * each(times)
    values /= each(over)
    return Ragged(values, column.counts)


def _usable(column: Ragged, signed: Mask) -> Mask:
    return np.isfinite(column.values) & ((column.values >= 0) | np.repeat(signed, column.counts))


def _with_reasons(message: Coded, reasons: np.ndarray) -> Coded:
    return message.where(message.equals("") & (reasons != ""), Coded.of(reasons.tolist()))
