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
from benchsweep.formats.block import text_array
from benchsweep.tables.combine import import_folders
from benchsweep.tables.grouping import first_rows, group_numbers, numbers_within
from benchsweep.tables.labels import cells
from benchsweep.tables.labels.gathering import gather
from benchsweep.tables.labels.machines import mixed_hardware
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
) -> Tables:
    """`machine` labels imported logs. `params` are the config's, which all get a column."""
    tables, samples = normalise_lazily(records, reading, machine, params, order)
    return replace(tables, samples=pa.concat_tables(samples))


def normalise_lazily(
    records: Records,
    reading: Reading | None,
    machine: str,
    params: Sequence[str] = (),
    order: Order | None = None,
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
    entries = clean(entries, records)
    rejects = _rejects(remarks, strict=bool(reading and reading.strict))

    found, log = gather(entries, logs, params, remarks), entries["log"].to_numpy()
    labels = {name: cells.from_text(entries[name]) for name in ("part", "metric")}
    # A log's own `Total` would otherwise be added to the parts that it sums up.
    labels["part"] = cells.mapped(labels["part"], lambda p: "total" if p.lower() == "total" else p)
    labels["machine"] = cells.from_text(logs["machine"].to_pandas())[log]
    keys = [logs["source"].to_numpy()[log], *found.values(), labels["part"], labels["metric"]]
    logged = group_numbers(keys, len(entries))
    first = first_rows(logged)
    found, labels = ({name: each[first] for name, each in it.items()} for it in (found, labels))
    series = name_series(found, labels, first >= heard, reading, machine, order or {}, remarks)
    if series.pooled.any() and not series.edited:
        raise UserError(
            f"different points have the parameters {series.describe(int(series.pooled.argmax()))}, "
            "so the tables cannot tell them apart. Give them different values, not only different "
            "types"
        )

    entries = entries.drop(columns=list(parameters_in(list(entries)).values()))
    entries = _in_runs(with_missing_series(entries.assign(logged=logged), logs), series)
    made = summarise(entries, series, logs)
    summary, runs = made.summary, made.samples.runs
    tables = Tables(summary, SAMPLES_SCHEMA.empty_table(), rejects, reported=made.reported)
    tables.info = info = series.info(remarks)
    machines = summary["machine"].take(
        entries["series"].to_numpy()[first_rows(entries["run"].to_numpy())]
    )
    info.warnings += [*made.warnings, *mixed_hardware(machines, runs["sitting"], records.sittings)]
    used = set(runs["sitting"].unique().to_pylist())
    info.sittings = [each for each in records.sittings if each["id"] in used]
    if records.answers:
        for row in summary.select(["series", "origin"]).to_pylist():
            if answer := records.answers.get(row["origin"]):
                tables.answers[row["series"]] = with_parts_renamed(answer, reading)
    note_troubles(tables, records)
    info.commands |= remarks.commands
    return tables, made.samples.pieces()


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
    columns = [[row[at] for row in rejects] for at in range(len(REJECTS_SCHEMA))]
    files, lines_, texts, reasons = columns
    arrays = [
        text_array(files),
        pa.array(lines_, pa.int64()),
        text_array(texts),
        text_array(reasons),
    ]
    return pa.table(arrays, REJECTS_SCHEMA.names).cast(REJECTS_SCHEMA)
