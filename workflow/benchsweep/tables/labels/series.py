"""From what logs or earlier tables call their series to the sweep's own series, in order."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from benchsweep import wording
from benchsweep.columns import Value
from benchsweep.config.doubts import lookalikes
from benchsweep.tables.grouping import first_rows, group_numbers
from benchsweep.tables.info import SweepInfo
from benchsweep.tables.labels import cells
from benchsweep.tables.labels.cells import Columns
from benchsweep.tables.labels.editing import Editor
from benchsweep.tables.labels.ids import series_ids
from benchsweep.tables.labels.machines import label_machines
from benchsweep.tables.labels.types import storage_type, stored, to_arrow
from benchsweep.tables.remarks import Remarks

if TYPE_CHECKING:
    from benchsweep.config.sections import Reading

#: For each parameter that is not to be sorted by value, its values in order. Or else, for the
#: case that they are texts, a function that orders them, which gets them as they first appear.
Order = Mapping[str, Sequence[Value] | Callable[[list[str]], Sequence[Value]]]


@dataclass
class Series:
    """All but `of_given` have a row for each series. Their order depends on their content alone."""

    params: Columns
    #: `machine`, `part` and `metric`.
    labels: Columns
    ids: pa.Array
    point: np.ndarray
    #: The series that each given one became, or -1 if `where` left it out.
    of_given: np.ndarray
    #: Whether several given ones became this one.
    pooled: np.ndarray
    #: Whether the config changed any given label, and so may have meant to pool.
    edited: bool
    order: dict[str, list[Value]]

    def __len__(self) -> int:
        return len(self.point)

    def describe(self, row: int) -> str:
        values = {name: cells.value_at(column, row) for name, column in self.params.items()}
        return wording.point(values) or "the only point"

    def with_labels(self, own: Mapping[str, pa.Array]) -> pa.Table:
        """A summary: the parameters, the labels, and then the columns of `own`."""
        named = {name: to_arrow(column) for name, column in self.params.items()}
        named["series"] = self.ids
        named |= {name: to_arrow(self.labels[name]) for name in ("machine", "part", "metric")}
        return pa.table(named | {name: each for name, each in own.items() if name not in named})

    def info(self, remarks: Remarks) -> SweepInfo:
        known = {*self.params, "machine"}
        return SweepInfo(
            parameters=list(self.params),
            cut_from=[name for name in remarks.cut_from if name in self.params],
            derived={
                name: [each for each in inputs if each in known]
                for name, inputs in sorted(remarks.derived.items())
                if name in known
            },
            default_compare=remarks.compare,
            warnings=remarks.sentences(),
            order=self.order,
        )


def name_series(
    params: Columns,
    labels: Columns,
    silent: np.ndarray,
    reading: Reading | None,
    machine: str,
    order: Order,
    remarks: Remarks,
) -> Series:
    """The columns have a row for each given series. `silent` marks the points that gave none."""
    params, labels = dict(params), dict(labels)
    for name in order.keys() & params.keys():
        # A hash is text to an expression too, though it may have only digits.
        params[name] = stored(params[name])
    for name, text in remarks.misread.items():
        if not (reading and name in reading.rename):
            remarks.warn(
                f"The {name} {text} is read as the number {float(text)}. If it is a version, keep "
                f'it as text with `rename: {{{name}: {{{float(text)}: "{text}"}}}}`.'
            )
    own_machine = labels.pop("machine")
    if not cells.is_null(own_machine).any():
        labels["machine"] = own_machine
    editor = Editor(params, labels, remarks, silent)
    if reading:
        editor.edit(reading)
    # Last, since the label's template may use a tag or a derived parameter.
    if "machine" not in labels:
        labels["machine"] = label_machines(own_machine, machine, params, remarks)
    kept = np.flatnonzero(editor.kept(reading.where if reading else None))

    ordered = _orders(params, order, reading.rename if reading else {})
    params = {name: stored(each[kept], ordered.get(name, ())) for name, each in params.items()}
    labels = {name: stored(each[kept]) for name, each in labels.items()}
    for name, column in (params | labels).items():
        for doubt in lookalikes(name, [it for it in cells.distinct(column) if isinstance(it, str)]):
            remarks.warn(doubt)
    point = group_numbers([*params.values(), labels["machine"]], len(kept), sort=True)
    # Parts keep the order in which the logs first name them: a forward pass before a backward one.
    part = pd.factorize(labels["part"].codes)[0]
    series = group_numbers([point, part, labels["metric"]], len(kept), sort=True)
    of_given = np.full(len(silent), -1)
    of_given[kept] = series

    first = first_rows(series)
    params, labels = cells.rows_of(params, first), cells.rows_of(labels, first)
    ids = series_ids(params | labels, len(first))
    pooled = np.bincount(series) > 1
    edited = bool(reading and (reading.rename or editor.replaced))
    named = Series(params, labels, ids, point[first], of_given, pooled, edited, ordered)
    if edited and pooled.any():
        remarks.warn(
            f"`rename`, `tags` or `derive` pools what was measured apart into "
            f"{wording.count(int(pooled.sum()), 'series')}, such as "
            f"{named.describe(int(pooled.argmax()))}. "
            "If they are not the same thing, give them different values."
        )
    return named


def _orders(
    params: Columns, order: Order, rename: Mapping[str, Mapping[str, Value]]
) -> dict[str, list[Value]]:
    orders: dict[str, list[Value]] = {}
    for name in sorted(order.keys() & params.keys()):
        column, values = stored(params[name]), order[name]
        found = cells.distinct(column)
        is_text = storage_type(found) is str
        if callable(values):
            appearing = (found[code] for code in pd.unique(column.codes))
            values = values([it for it in appearing if isinstance(it, str)]) if is_text else []
        else:
            values = [rename.get(name, {}).get(wording.scalar(each), each) for each in values]
        if values:
            known = (each for each in values if each is not None)
            orders[name] = list(dict.fromkeys(map(wording.scalar, known) if is_text else known))
    return orders


def with_parts_renamed(answer: dict, reading: Reading | None) -> dict:
    """A function's answer is kept by part, and must stay with its series."""
    names = reading.rename.get("part") if reading else None
    if not names or "parts" not in answer:
        return answer
    parts = {wording.scalar(names.get(part, part)): each for part, each in answer["parts"].items()}
    return answer | {"parts": parts}
