"""Entries in base units, without the numbers that are no measurements."""

import numpy as np
import pandas as pd
import pyarrow as pa

from benchsweep.formats.block import REPORTED
from benchsweep.formats.units import base_unit, table_units
from benchsweep.tables.grouping import first_rows, group_numbers
from benchsweep.tables.measurements.lists import keeping, lengths, lists_in, lists_of, values_of
from benchsweep.tables.records import Records, log_name

# Beyond this, the sum of a few values is infinite.
_LARGEST = 1e300


def clean(entries: pd.DataFrame, records: Records, keeps_rates: bool) -> pd.DataFrame:
    """Each entry that loses samples joins the rejects. Adds `n_samples` and `printed`, which is
    the printed median, or else the mean, and can stand in for samples."""
    codes = group_numbers([entries["metric"], entries["unit"]], len(entries))
    spelt = list(entries[["metric", "unit"]].take(first_rows(codes)).itertuples(index=False))
    bases = [base_unit(spelling) for _, spelling in spelt]
    units = table_units(spelt) if keeps_rates else bases
    times, over = np.array([(unit.times, unit.over) for unit in units], float)[codes].T
    # A score or a counter may be negative, but a time or a rate cannot.
    signed = np.array([unit.name != "s" and not unit.name.endswith("/s") for unit in bases])[codes]

    def in_base_units(name: str) -> tuple[pa.ListArray, np.ndarray]:
        lists = lists_in(entries[name])
        counts = lengths(lists)

        def each(of_entry: np.ndarray) -> np.ndarray:
            return of_entry[:1] if len(units) == 1 else np.repeat(of_entry, counts)

        values = values_of(lists) * each(times)
        values /= each(over)
        usable = _usable(values, each(signed))
        return keeping(lists_of(values, counts), usable), usable

    with np.errstate(over="ignore"):
        steady, usable = in_base_units("steady")
        warmup, _ = in_base_units("warmup")
        reported = entries[REPORTED].to_numpy().T * times / over
    reported[~_usable(reported, signed)] = np.nan
    median, mean, *_ = reported
    return entries.assign(
        steady=pd.arrays.ArrowExtensionArray(steady),
        warmup=pd.arrays.ArrowExtensionArray(warmup),
        n_samples=lengths(steady),
        printed=np.where(np.isnan(median), mean, median),
        unit=pd.Categorical([unit.name for unit in units])[codes],
        message=entries["message"] if usable.all() else _reject(entries, usable, records),
        resolution=entries["resolution"].to_numpy() * times / over,
        **dict(zip(REPORTED, reported, strict=True)),
    )


def _usable(values: np.ndarray, signed: np.ndarray) -> np.ndarray:
    return (values < _LARGEST) & ((values >= 0) | (signed & (values > -_LARGEST)))


def _reject(entries: pd.DataFrame, usable: np.ndarray, records: Records) -> np.ndarray:
    """The entries' messages, with a reason for those that lost samples and had none."""
    spoilt = keeping(lists_in(entries["steady"]), ~usable)
    messages = entries["message"].to_numpy(object, copy=True)
    for entry in entries[lengths(spoilt) > 0].itertuples():
        value = spoilt[entry.Index][0].as_py()
        reason = f"{value:g} {entry.unit} is not a usable {entry.metric}"
        messages[entry.Index] = entry.message or reason
        name = log_name(records.logs, entry.log)
        records.remarks.rejects.append((name, entry.line, f"{value:g}", reason))
        origin = records.logs["origin"][entry.log].as_py()
        records.remarks.repeat_with(name, records.commands.get(origin))
    return messages
