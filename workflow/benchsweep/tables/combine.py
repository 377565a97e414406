"""Finished tables as one sweep, for `combine` and the format `benchsweep`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.columns import Value
from benchsweep.tables.grouping import first_rows, group_numbers
from benchsweep.tables.info import SweepInfo
from benchsweep.tables.inputs import LogFile
from benchsweep.tables.labels import cells
from benchsweep.tables.labels.cells import Columns
from benchsweep.tables.labels.gathering import free_name
from benchsweep.tables.labels.machines import add_sittings
from benchsweep.tables.labels.series import Order, Series, name_series, with_parts_renamed
from benchsweep.tables.labels.types import path_parameters, settled
from benchsweep.tables.measurements.pooling import pool
from benchsweep.tables.model import REPORTED_SCHEMA, SAMPLES_SCHEMA, Tables, load_tables
from benchsweep.tables.remarks import Remarks

if TYPE_CHECKING:
    from benchsweep.config.sections import Reading


def combine(sweeps: Mapping[str, Tables], reading: Reading, order: Order | None = None) -> Tables:
    """Several sweeps, told apart by the parameter `sweep`."""
    names = sorted(sweeps)
    outer = {"sweep": cells.cells_of(names)}
    return _stack([sweeps[name] for name in names], outer, reading, "default", order, Remarks())


def import_folders(
    folders: list[LogFile], reading: Reading | None, machine: str, order: Order | None
) -> Tables:
    sweeps, remarks = [load_tables(Path(folder.path)) for folder in folders], Remarks()
    for folder, tables in zip(folders, sweeps, strict=True):
        for sentence in tables.info.warnings:
            remarks.warn(sentence, folder.path)
    outer = path_parameters([folder.params for folder in folders], remarks)
    return _stack(sweeps, outer, reading, machine, order, remarks)


def _stack(
    sweeps: Sequence[Tables],
    outer: Columns,
    reading: Reading | None,
    machine: str,
    order: Order | None,
    remarks: Remarks,
) -> Tables:
    """`outer` has a row for each sweep. Each series keeps its machine, status and launches."""
    infos = [tables.info for tables in sweeps]
    for info in infos:
        remarks.include(Remarks([], {}, info.default_compare, info.cut_from, info.derived))
    own = [tables.summary.drop_columns(tables.info.parameters) for tables in sweeps]
    given = pa.concat_tables(own, promote_options="permissive")
    sweep = np.repeat(np.arange(len(sweeps)), list(map(len, own)))
    params = cells.rows_of(outer, sweep)
    for name in dict.fromkeys(name for info in infos for name in info.parameters):
        params[free_name(name, params)] = settled(cells.cells_of(_values(sweeps, name)))
    labels = {
        name: cells.cells_of(given[name].to_pylist()) for name in ("machine", "part", "metric")
    }
    source = group_numbers([sweep, *params.values(), labels["machine"]], len(sweep))
    if machine != "default":
        # A label that nobody chose gives way to the sweep's own.
        labels["machine"] = cells.mapped(labels["machine"], lambda m: None if m == "default" else m)

    order = {**(order or {}), **_united_orders(infos)}
    silent = np.zeros(len(sweep), bool)
    series = name_series(params, labels, silent, reading, machine, order, remarks)
    summary, launches = _rows(given, sweeps, series, source)

    info = series.info(remarks)
    sittings = (each for earlier in infos for each in earlier.sittings)
    add_sittings(info, summary["machine"].take(launches["series"]), launches["sitting"], sittings)
    answers = _carry_over(sweeps, series, info)
    answers = {name: with_parts_renamed(answer, reading) for name, answer in answers.items()}
    launches = launches.set_column(0, "series", series.ids.take(launches["series"]))
    is_sample = launches["phase"].is_valid()
    samples = launches.filter(is_sample).select(SAMPLES_SCHEMA.names).cast(SAMPLES_SCHEMA)
    reported = launches.filter(pc.invert(is_sample)).select(REPORTED_SCHEMA.names)
    return Tables(
        summary, samples, answers=answers, info=info, reported=reported.cast(REPORTED_SCHEMA)
    )


def _carry_over(sweeps: Sequence[Tables], series: Series, info: SweepInfo) -> dict[str, dict]:
    """Adds what the sweeps' own `info` says to that of the whole, and returns their answers."""
    answers: dict[str, dict] = {}
    ids, rows = series.ids.to_pylist(), iter(series.of_given.tolist())
    for tables in sweeps:
        earlier = tables.info
        info.profiles |= earlier.profiles
        for name, records in earlier.records.items():
            info.records.setdefault(name, []).extend(records)
        info.labels |= {k: info.labels.get(k, {}) | each for k, each in earlier.labels.items()}
        pairs = zip(tables.summary["series"].to_pylist(), rows, strict=False)
        renamed = {old: ids[row] for old, row in pairs if row >= 0}
        answers |= _rekeyed(tables.answers, renamed)
        info.commands |= _rekeyed(earlier.commands, renamed)
        info.outputs |= _rekeyed(earlier.outputs, renamed)
    return answers


def _rekeyed(by_series: Mapping[str, Any], renamed: Mapping[str, str]) -> dict[str, Any]:
    return {renamed[old]: each for old, each in by_series.items() if old in renamed}


def _values(sweeps: Sequence[Tables], name: str) -> Iterator[Value]:
    for tables in sweeps:
        has_it = name in tables.info.parameters
        yield from tables.summary[name].to_pylist() if has_it else [None] * len(tables.summary)


def _united_orders(infos: Sequence[SweepInfo]) -> dict[str, list[Value]]:
    """The longest order of each parameter comes first, since the others may be pieces of it."""
    united: dict[str, list[Value]] = {}
    for name, values in sorted(
        (i for info in infos for i in info.order.items()), key=lambda item: -len(item[1])
    ):
        united[name] = united.get(name, []) + values
    return united


def _rows(
    given: pa.Table, sweeps: Sequence[Tables], series: Series, source: np.ndarray
) -> tuple[pa.Table, pa.Table]:
    """The new summary, and all samples and reported values with their row in it as `series`."""
    pieces, start = [], 0
    for tables in sweeps:
        for table in (tables.samples, tables.reported):
            row = pc.index_in(table["series"], tables.summary["series"])
            table, row = table.filter(row.is_valid()), row.drop_null().to_numpy() + start
            table = table.set_column(0, "series", pa.array(series.of_given[row]))
            pieces.append(table.append_column("source", pa.array(source[row])))
        start += len(tables.summary)
    launches = pa.concat_tables(pieces, promote_options="default")
    launches = launches.filter(pc.field("series") >= 0).sort_by("series")

    kept = np.flatnonzero(series.of_given >= 0)
    rows = kept[first_rows(series.of_given[kept])]
    if series.pooled.any():
        frame = given.to_pandas().assign(series=series.of_given, source=source).iloc[kept]
        pooled, renumbered = pool(frame.reset_index(drop=True), launches.to_pandas(), series)
        launches = pa.Table.from_pandas(renumbered, launches.schema).replace_schema_metadata()
        rows = np.where(series.pooled, len(given) + np.arange(len(series)), rows)
        given = pa.concat_tables([given, pooled], promote_options="default")
    chosen = given.take(rows)
    return series.with_labels(dict(zip(chosen.column_names, chosen.columns, strict=True))), launches
