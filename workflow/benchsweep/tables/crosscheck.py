"""Checks the summary that a log printed against the samples that it printed."""

import numpy as np

from benchsweep import wording
from benchsweep.formats.arrays import Floats, group
from benchsweep.formats.results import Reported
from benchsweep.tables.arrange import Arranged
from benchsweep.tables.segments import Statistics, describe

# Logs that state no resolution still print as few as six digits.
_ROUNDING = 2e-5


def crosscheck(rows: Arranged) -> list[str]:
    entries = rows.records.entries
    printed = ~np.isnan(entries.reported).all(axis=1)
    sampled = entries.steady.counts > 0
    if not printed.any() or not sampled.any():
        return []
    found = describe(entries.steady)
    logs, first = group([rows.series, rows.records.log], len(entries))
    size = len(first)
    # An entry with only a summary speaks of all its series' samples in the log, if it is alone.
    alone = printed & ~sampled & (np.bincount(logs[printed], minlength=size) == 1)[logs]
    if alone.any():
        for own, pooled in zip(found, describe(entries.steady.pooled(logs, size)), strict=True):
            own[alone] = pooled[logs[alone]]

    warnings = []
    in_log = np.bincount(logs[sampled], minlength=size) > 0
    in_series = np.bincount(rows.series[sampled], minlength=len(rows.series_start)) > 0
    for row in np.flatnonzero(printed & ~in_log[logs] & in_series[rows.series])[:1].tolist():
        warnings.append(
            f"Some logs, such as {rows.records.place(row)}, print only a summary of a series that "
            "has samples in others. `value` comes from those samples alone."
        )
    for column, name in enumerate(Reported._fields):
        stated = entries.reported[:, column]
        wrong = np.flatnonzero(_outside(stated, name, found, entries.resolution))
        if len(wrong):
            row, checked = int(wrong[0]), int((~np.isnan(stated + found.min)).sum())
            unit = entries.unit[row]
            warnings.append(
                f"The printed {name} disagrees with the log's own samples in {len(wrong):,} of "
                f"{wording.count(checked, 'result')}: {rows.records.place(row)} prints "
                f"{stated[row]:.6g} {unit}, and its samples give {getattr(found, name)[row]:.6g} "
                f"{unit}. `value` comes from the samples, and the printed number is kept as "
                f"`reported_{name}`."
            )
    return warnings


def _outside(stated: Floats, name: str, found: Statistics, resolution: Floats) -> np.ndarray:
    low, high = (found.low, found.high) if name == "median" else (getattr(found, name),) * 2
    # Rounding keeps the order of samples, but shifts their mean by up to a step.
    steps = 1.001 if name == "mean" else 0.501
    slack = np.where(resolution > 0, resolution * steps, np.abs(high) * _ROUNDING)
    slack = np.maximum(slack, np.abs(high) * 1e-12)
    return (stated < low - slack) | (stated > high + slack)
