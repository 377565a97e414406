"""Finished tables as records again, for `combine` and the format `benchsweep`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep import columns
from benchsweep.columns import Value
from benchsweep.errors import UserError
from benchsweep.formats.arrays import Coded, Floats, Ints, Ragged, group, spans
from benchsweep.formats.arrow import to_coded, to_numpy
from benchsweep.formats.block import Block
from benchsweep.formats.results import Reported
from benchsweep.tables.inputs import LogFile
from benchsweep.tables.model import Tables
from benchsweep.tables.param_types import settled, typed
from benchsweep.tables.records import Logs, Records, Remarks, Sources, columns_of

# What samples alone cannot give back.
_CARRIED = (
    "status",
    "message",
    "value",
    "n_launches",
    "n_failed",
    "verified",
    "predicted",
    "origin",
)


def is_finished(logs: list[LogFile], format_name: str) -> bool:
    if format_name == "auto":
        return all(os.path.isfile(os.path.join(log.path, "summary.parquet")) for log in logs)
    return format_name == "benchsweep"


def folder_records(logs: list[LogFile]) -> Records:
    sweeps = [load_tables(Path(log.path)) for log in logs]
    wildcards = columns_of(log.params for log in logs)
    records = stacked_records(sweeps, {name: typed(text) for name, text in wildcards.items()})
    # A label that nobody chose gives way to the sweep's own.
    machine = records.sources.machine.map(lambda label: None if label == "default" else label)
    records.sources.machine = machine
    for log, tables in zip(logs, sweeps, strict=True):
        for sentence in tables.info.warnings:
            records.remarks.warn(sentence, log.path)
    return records


def load_tables(path: Path) -> Tables:
    """From a folder that a user named."""
    try:
        tables = Tables.load(path)
        tables.summary.select([*tables.info.parameters, *columns.SUMMARY])
        tables.samples.select(columns.SAMPLES)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{path} is not a sweep's folder of tables, such as results/tables/SWEEP: {error}",
            ("files",),
        ) from None
    return tables


def stacked_records(sweeps: Sequence[Tables], outer: Mapping[str, Coded]) -> Records:
    """`outer` has the parameters that tell the sweeps apart, with a row for each."""
    priced = [n for n in columns.COST if any(n in each.summary.column_names for each in sweeps)]
    summary = {name: _stacked(sweeps, name) for name in (*columns.SUMMARY, *priced)}
    sweep = np.repeat(np.arange(len(sweeps)), [len(tables.summary) for tables in sweeps])
    params = {name: column.take(sweep) for name, column in outer.items()}
    for name in dict.fromkeys(name for tables in sweeps for name in tables.info.parameters):
        chosen = name
        while chosen in params:
            chosen = f"param_{chosen}"
        params[chosen] = settled(_stacked(sweeps, name))
    source, first = group([sweep, *params.values(), summary["machine"]], len(sweep))

    entries, row, sitting, rounds = _entries(sweeps, summary)
    log, starts = group([source[row], entries.launch, sitting], len(row))
    nothing = Coded.repeat(None, len(starts))
    ids = summary["series"].tolist()
    commands: list[str | None] = [None] * len(first)
    for at, name in enumerate(ids):
        commands[source[at]] = commands[source[at]] or sweeps[sweep[at]].info.commands.get(name)
    return Records(
        entries,
        log,
        Logs(
            source[row[starts]],
            summary["origin"].take(row[starts]),
            sitting.take(starts),
            nothing,
            nothing,
            round=rounds.take(starts),
        ),
        Sources(
            {name: column.take(first) for name, column in params.items()},
            summary["machine"].take(first),
            commands,
            [sweeps[sweep[at]].answers.get(ids[at]) for at in first],
        ),
        _remarks(sweeps),
        list({each["id"]: each for tables in sweeps for each in tables.info.sittings}.values()),
        earlier={name: summary[name].take(row) for name in (*_CARRIED, *priced)},
    )


def _stacked(sweeps: Sequence[Tables], name: str) -> Coded:
    def column(table: pa.Table) -> Coded:
        return (
            to_coded(table[name]) if name in table.column_names else Coded.repeat(None, len(table))
        )

    return Coded.join([column(tables.summary) for tables in sweeps])


def _remarks(sweeps: Sequence[Tables]) -> Remarks:
    remarks = Remarks()
    for info in (tables.info for tables in sweeps):
        remarks.include(Remarks([], {}, info.default_compare, info.cut_from, info.derived))
        remarks.profiles |= info.profiles
    return remarks


def _entries(
    sweeps: Sequence[Tables], summary: Mapping[str, Coded]
) -> tuple[Block, Ints, Coded, Coded]:
    """An entry for each launch, with the row of its series and its sitting."""
    timed, row, sitting, rounds = _timed_launches(sweeps)
    size = len(summary["status"])
    usable = summary["status"].array(columns.USABLE_STATUSES.__contains__, bool)
    # A series that is wrong or skipped needs a launch that says so, should it be pooled.
    n_failed = np.maximum(summary["n_failed"].array(int, np.int64), ~usable)
    failed = np.repeat(np.arange(size), n_failed)
    status = summary["status"].map(lambda status: "failed" if status == "flaky" else status)
    failures = Block.build(
        len(failed),
        {},
        status=status.take(failed),
        message=summary["message"].map(lambda text: text or "").take(failed),
        launch=timed.launch.max(initial=0) + 1 + spans(np.zeros_like(n_failed), n_failed),
    )
    entries = Block.join([timed, failures])
    row = np.concatenate([row, failed])
    reported = np.stack([_floats(summary[f"reported_{name}"]) for name in Reported._fields], axis=1)
    reported = reported[row]
    # A launch's own value is its median, or its mean in a series that printed no median.
    own = np.flatnonzero(~np.isnan(entries.printed_value))
    reported[own, np.isnan(reported[own, 0]).astype(int)] = entries.printed_value[own]
    entries = replace(
        entries,
        part=summary["part"].take(row),
        metric=summary["metric"].take(row),
        unit=summary["unit"].take(row),
        resolution=np.nan_to_num(_floats(summary["printed_step"]))[row],
        reported=reported,
    )
    unknown = Coded.repeat(None, len(failed))
    return entries, row, Coded.join([sitting, unknown]), Coded.join([rounds, unknown])


def _floats(column: Coded) -> Floats:
    def number(value: Value) -> float:
        return np.nan if value is None else float(value)

    return column.array(number, np.float64)


def _timed_launches(sweeps: Sequence[Tables]) -> tuple[Block, Ints, Coded, Coded]:
    blocks, rows, sittings, rounds, offset = [], [], [], [], 0
    for tables in sweeps:
        for table in (tables.samples, tables.reported):
            row = pc.index_in(table["series"], tables.summary["series"].combine_chunks())
            known = table.filter(row.is_valid()) if row.null_count else table
            row, sitting = _numbers(row.drop_null()) + offset, to_coded(known["sitting"])
            run, first = group([row, _numbers(known["launch"]), sitting], len(known))
            blocks.append(_launches(known, run, first))
            rows.append(row[first])
            sittings.append(sitting.take(first))
            rounds.append(to_coded(known["round"]).take(first))
        offset += len(tables.summary)
    return Block.join(blocks), np.concatenate(rows), Coded.join(sittings), Coded.join(rounds)


def _launches(table: pa.Table, run: Ints, first: Ints) -> Block:
    """An entry for each `run` of samples, or of reported values."""
    block = Block.build(len(first), {}, launch=_numbers(table["launch"])[first])
    if "phase" not in table.column_names:
        block.reported[:, 0] = _numbers(table["value"])[first]
        return block
    order = np.argsort(run, kind="stable")
    values = Ragged(_numbers(table["value"])[order], np.bincount(run))
    warm = to_coded(table["phase"]).equals("warmup")[order]
    return replace(block, warmup=values.keep(warm), steady=values.keep(~warm))


def _numbers(column: pa.ChunkedArray) -> np.ndarray:
    return to_numpy(pa.concat_arrays([pa.nulls(0, column.type), *column.chunks]))
