"""The normalise stage: records to a sweep's samples and summary."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from benchsweep import wording
from benchsweep.errors import UserError
from benchsweep.formats.block import encodable
from benchsweep.tables.combine import import_folders
from benchsweep.tables.grouping import first_rows, group_numbers, numbers_within
from benchsweep.tables.labels.gathering import logged_series
from benchsweep.tables.labels.machines import add_sittings
from benchsweep.tables.labels.series import Order, Series, name_series, with_parts_renamed
from benchsweep.tables.measurements.cleaning import clean
from benchsweep.tables.measurements.gaps import (
    entry_frame,
    with_missing_series,
    with_silent_sources,
)
from benchsweep.tables.measurements.summary import summarise
from benchsweep.tables.model import REJECTS_SCHEMA, SAMPLES_SCHEMA, Tables
from benchsweep.tables.records import Records, parameters_in
from benchsweep.tables.remarks import Remarks, place
from benchsweep.tables.troubles import note_troubles

if TYPE_CHECKING:
    from benchsweep.config.sections import Reading


def normalise(
    records: Records,
    reading: Reading | None,
    machine: str,
    params: Sequence[str] = (),
    order: Order | None = None,
    keeps_rates: bool = True,
) -> Tables:
    """`machine` labels imported logs. `params` are the config's, which all get a column.

    With `keeps_rates`, a rate's unit depends on the other records, so it does not suit callers
    that compare values from several calls.
    """
    tables, samples = normalise_lazily(records, reading, machine, params, order, keeps_rates)
    return replace(tables, samples=pa.concat_tables(samples))


def normalise_lazily(
    records: Records,
    reading: Reading | None,
    machine: str,
    params: Sequence[str] = (),
    order: Order | None = None,
    keeps_rates: bool = True,
) -> tuple[Tables, Iterable[pa.Table]]:
    """Gives the samples apart and piece by piece, for callers that only write or skip them."""
    if records.folders:
        tables = import_folders(records.folders, reading, machine, order)
        return tables, [tables.samples]
    logs, heard, remarks = records.logs, len(records.entries), deepcopy(records.remarks)
    entries = entry_frame(with_silent_sources(records.entries, logs))
    if entries.empty:
        raise UserError("there are no launches to read. Run the sweep again to measure them")
    # Let go of the samples as they were read, which for a large log are most of the memory.
    records = replace(records, entries=Records().entries, remarks=remarks)
    entries = clean(entries, records, keeps_rates)
    rejects = _rejects(remarks, strict=bool(reading and reading.strict))

    found, labels, logged = logged_series(entries, logs, params, remarks)
    silent = first_rows(logged) >= heard
    series = name_series(found, labels, silent, reading, machine, order or {}, remarks)
    if series.pooled.any() and not series.edited:
        raise UserError(
            f"different points have the parameters {series.describe(int(series.pooled.argmax()))}, "
            "so the tables cannot tell them apart. Give them different values, not only different "
            "types"
        )

    entries = entries.drop(columns=list(parameters_in(list(entries)).values()))
    entries = _in_runs(with_missing_series(entries.assign(logged=logged), logs), series)
    made = summarise(entries, series, logs)

    info, runs = series.info(remarks), made.samples.runs
    info.warnings += made.warnings
    add_sittings(
        info, made.summary["machine"].take(made.series_of_run), runs["sitting"], records.sittings
    )
    answers = _answers(made.summary, records, reading)
    tables = Tables(
        made.summary, SAMPLES_SCHEMA.empty_table(), rejects, answers, info, made.reported
    )
    note_troubles(tables, records)
    info.commands |= remarks.commands
    return tables, made.samples.pieces()


def _answers(summary: pa.Table, records: Records, reading: Reading | None) -> dict[str, dict]:
    rows = summary.select(["series", "origin"]).to_pylist() if records.answers else []
    return {
        row["series"]: with_parts_renamed(answer, reading)
        for row in rows
        if (answer := records.answers.get(row["origin"]))
    }


def _in_runs(entries: pd.DataFrame, series: Series) -> pd.DataFrame:
    """The entries that `where` keeps, sorted by `series` and then by `launch` within the point."""
    of_entry = series.of_given[entries["logged"]]
    kept = np.flatnonzero(of_entry >= 0)
    of_entry = of_entry[kept]
    within = [entries[name].to_numpy()[kept] for name in ("log", "launch")]
    launch = numbers_within(series.point[of_entry], within)
    run = group_numbers([of_entry, launch], len(kept), sort=True)
    order = np.argsort(run, kind="stable")
    entries = entries.take(kept[order]).reset_index(drop=True)
    return entries.assign(series=of_entry[order], launch=launch[order], run=run[order])


def _rejects(remarks: Remarks, strict: bool) -> pa.Table:
    rejects = sorted({(file, line, text, why) for file, line, text, why in remarks.rejects})
    if rejects:
        file, line, _, reason = rejects[0]
        lines = wording.count(len(rejects), "line")
        first = f"{place(file, line)}: {reason.rstrip('.')}"
        if strict:
            raise UserError(
                f"{first}. In all, {lines} cannot be read. Mend the log, or leave out `strict` to "
                "go on without them",
                ("strict",),
            )
        remarks.warn(f"Left out {lines} that could not be read; rejects.csv has each. At {first}.")
    rows = [
        (encodable(file), line, encodable(text), encodable(why))
        for file, line, text, why in rejects
    ]
    return pa.Table.from_pylist(
        [dict(zip(REJECTS_SCHEMA.names, row, strict=True)) for row in rows], REJECTS_SCHEMA
    )
