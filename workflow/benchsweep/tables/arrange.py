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
    source = records.logs.source[records.log]
    labels = {"part": records.entries.part, "metric": records.entries.metric}
    params = gather(records, names)
    opens_series = np.zeros(len(source), bool)
    opens_series[group([source, *params.values(), *labels.values()], len(source))[1]] = True

    editor = Editor(params, labels, records.remarks, silent)
    own_machine = records.sources.machine.take(source)
    if None not in own_machine.values:
        labels["machine"] = own_machine
    if reading:
        editor.edit(reading)
    # Last, since the label's template may use a tag or a derived parameter.
    if "machine" not in labels:
        labels["machine"] = label_machines(own_machine, machine, params, records.remarks)
    kept = np.flatnonzero(editor.kept(reading.where if reading else None))
    rows = _sort(records, params, labels, kept, opens_series)

    asked = bool(reading and (reading.rename or editor.replaced))
    if records.earlier and not rows.pooled.any():
        rows.launch = rows.records.entries.launch
    # Finished tables meet unasked only through `{launch}`, whose purpose that is.
    elif asked or not records.earlier:
        _mind_pooling(rows, asked)
    return rows


def _sort(
    records: Records, params: Columns, labels: Columns, kept: Ints, opens_series: Mask
) -> Arranged:
    """`opens_series` marks one entry of each series as it was before any edit."""
    entries = replace(records.entries, params={}, part=labels["part"], metric=labels["metric"])
    params = {name: stored(column.take(kept)) for name, column in params.items()}
    labels = {name: column.take(kept).sorted() for name, column in labels.items()}
    point = group([*params.values(), labels["machine"]], len(kept))[0]
    # Parts keep the order in which the logs first name them: a forward pass before a backward one.
    part, first = group([labels["part"]], len(kept))
    series = group([point, first[part], labels["metric"]], len(kept))[0]
    launch = _launch_numbers(point, records.log[kept], entries.launch[kept])
    run = group([series, launch], len(kept))[0]

    order = np.argsort(run, kind="stable")
    chosen = kept[order]
    earlier = {name: column.take(chosen) for name, column in records.earlier.items()}
    return Arranged(
        replace(records, entries=entries.take(chosen), log=records.log[chosen], earlier=earlier),
        {name: column.take(order) for name, column in params.items()},
        labels["machine"].take(order),
        series[order],
        run[order],
        launch[order],
        _starts(series[order]),
        _starts(run[order]),
        pooled=np.bincount(series, opens_series[kept]) > 1,
    )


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
