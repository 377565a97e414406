"""Checks the summary that a log printed against the samples that it printed."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from benchsweep import wording
from benchsweep.formats.block import REPORTED
from benchsweep.formats.results import Reported
from benchsweep.tables.grouping import group_numbers
from benchsweep.tables.measurements.lists import describe, lists_in, merged
from benchsweep.tables.records import place_of

# Logs that state no resolution still print as few as six digits.
_ROUNDING = 2e-5


def crosscheck(entries: pd.DataFrame, found: pd.DataFrame, logs: pa.Table) -> Iterator[str]:
    """`found` describes each entry's samples."""
    printed = entries[REPORTED].notna().to_numpy().any(axis=1)
    sampled = entries["n_samples"].to_numpy() > 0
    if not printed.any() or not sampled.any():
        return
    if (only_printed := printed & ~sampled).any():
        series = entries["series"].to_numpy()
        in_log = group_numbers([series, entries["log"].to_numpy()], len(entries))
        # An entry with only a summary speaks of all its series' samples in the log, if it is alone.
        alone = only_printed & (np.bincount(in_log, printed) == 1)[in_log]
        found = found.copy()
        found.loc[alone] = describe(merged(lists_in(entries["steady"]), in_log)).values[
            in_log[alone]
        ]
        apart = only_printed & ~np.isin(in_log, in_log[sampled]) & np.isin(series, series[sampled])
        if apart.any():
            yield (
                f"Some logs, such as {place_of(logs, entries, apart.argmax())}, print only a "
                "summary of a series that has samples in others. `value` comes from those samples "
                "alone."
            )
    for name in Reported._fields:
        stated, own = entries[f"reported_{name}"].to_numpy(), found[name].to_numpy()
        wrong = np.abs(stated - own) > _slack(name, found, entries["resolution"].to_numpy())
        if wrong.any():
            row, checked = int(wrong.argmax()), int((~np.isnan(stated + own)).sum())
            unit = entries["unit"].iloc[row]
            yield (
                f"The printed {name} disagrees with the log's own samples in {wrong.sum():,} of "
                f"{wording.count(checked, 'result')}: {place_of(logs, entries, row)} prints "
                f"{stated[row]:.6g} {unit}, and its samples give {own[row]:.6g} {unit}. `value` "
                f"comes from the samples, and the printed number is kept as `reported_{name}`."
            )


def _slack(name: str, found: pd.DataFrame, resolution: np.ndarray) -> np.ndarray:
    # Some tools print the lower or the upper of the two middle samples as their median.
    leeway = found["off_middle"].to_numpy() if name == "median" else 0
    size = np.abs(found[name].to_numpy()) + leeway
    # Rounding keeps the order of samples, but shifts their mean by up to a step.
    steps = 1.001 if name == "mean" else 0.501
    rounding = np.where(resolution > 0, resolution * steps, size * _ROUNDING)
    return leeway + np.maximum(rounding, size * 1e-12)
