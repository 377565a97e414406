"""Sorts entries into points, series and launches, in an order that their content decides."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from benchsweep import wording
from benchsweep.errors import UserError
from benchsweep.formats.arrays import Coded, Ints, Mask, group
from benchsweep.tables.machines import label_machines
from benchsweep.tables.param_types import stored
from benchsweep.tables.parameters import Columns, Editor, gather
from benchsweep.tables.records import Records

if TYPE_CHECKING:
    from benchsweep.config.sections import Reading


@dataclass
class Arranged:
    """A run is one launch of one series. Entries are sorted by series, and then by run."""

    records: Records
    #: For each entry.
    params: Columns
    machine: Coded
    series: Ints
    run: Ints
    #: The number of the entry's launch within its point, which the point's series share.
    launch: Ints
    #: The first entry of each series, and of each run.
    series_start: Ints
    run_start: Ints
    #: For each series: whether several were pooled to make it.
    pooled: Mask

    def describe(self, entry: int) -> str:
        values = {name: column[entry] for name, column in self.params.items()}
        return wording.point(values) or "the only point"


def arrange(
    records: Records, reading: Reading | None, machine: str, names: Sequence[str], silent: Mask
) -> Arranged:
    """`silent` marks the entries that stand for a point that gave no series."""
    entries, size = records.entries, len(records.entries)
    source = records.logs.source[records.log]
    params = gather(records, names)
    as_read = group([source, *params.values(), entries.part, entries.metric], size)[1]

    editor = Editor(
        params, {"part": entries.part, "metric": entries.metric}, records.remarks, silent
    )
    own_machine = records.sources.machine.take(source)
    if None not in own_machine.values:
        editor.labels["machine"] = own_machine
    if reading:
        editor.edit(reading)
    if "machine" not in editor.labels:
        editor.labels["machine"] = label_machines(own_machine, machine, params, records.remarks)
    kept = editor.kept(reading.where if reading else None)
    entries = replace(
        entries, params={}, part=editor.labels["part"], metric=editor.labels["metric"]
    )

    params = {name: stored(column.take(kept)) for name, column in params.items()}
    labels = {name: column.take(kept).sorted() for name, column in editor.labels.items()}
    log, size = records.log[kept], int(kept.sum())
    point = group([*params.values(), labels["machine"]], size)[0]
    series = group([point, labels["part"], labels["metric"]], size)[0]
    launch = _launch_numbers(point, log, entries.launch[kept])
    run = group([series, launch], size)[0]

    order = np.argsort(run, kind="stable")
    chosen = np.flatnonzero(kept)[order]
    origins = np.zeros(len(kept), bool)
    origins[as_read] = True
    arranged = Arranged(
        replace(
            records,
            entries=entries.take(chosen),
            log=log[order],
            earlier={name: column.take(chosen) for name, column in records.earlier.items()},
        ),
        {name: column.take(order) for name, column in params.items()},
        labels["machine"].take(order),
        series[order],
        run[order],
        launch[order],
        _starts(series[order]),
        _starts(run[order]),
        np.bincount(series, origins[kept]) > 1,
    )
    asked = bool(reading and (reading.rename or editor.replaced))
    if records.earlier and not arranged.pooled.any():
        arranged.launch = arranged.records.entries.launch
    # Finished tables meet unasked only through `{launch}`, whose purpose that is.
    elif asked or not records.earlier:
        _mind_pooling(arranged, asked)
    return arranged


def _starts(ascending: Ints) -> Ints:
    return np.flatnonzero(np.diff(ascending, prepend=-1))


def _launch_numbers(point: Ints, log: Ints, inner: Ints) -> Ints:
    launch, first = group([point, log, np.unique(inner, return_inverse=True)[1]], len(point))
    return launch - _starts(point[first])[point]


def _mind_pooling(rows: Arranged, asked: bool) -> None:
    if not rows.pooled.any():
        return
    example = rows.describe(int(rows.series_start[rows.pooled][0]))
    if not asked:
        raise UserError(
            f"different points have the parameters {example}, so the tables cannot tell them "
            "apart. Give them different values, not only different types"
        )
    rows.records.remarks.warn(
        f"`rename`, `tags` or `derive` pools what was measured apart into "
        f"{wording.count(int(rows.pooled.sum()), 'series')}, such as {example}. "
        "If they are not the same thing, give them different values."
    )
