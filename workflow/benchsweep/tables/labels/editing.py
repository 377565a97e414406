"""`rename`, `tags`, `derive` and `where`, applied to the labels of series."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from benchsweep import columns, wording
from benchsweep.columns import Value, is_number
from benchsweep.config.doubts import futile_comparisons
from benchsweep.config.expressions import Evaluator, Expression
from benchsweep.config.mixed_values import with_numbers
from benchsweep.config.needs import in_order_of_need
from benchsweep.errors import Key, UserError, suggest
from benchsweep.formats.values import natural
from benchsweep.tables.labels import cells
from benchsweep.tables.labels.cells import Columns, evaluate
from benchsweep.tables.labels.types import rank, settled, typed, untexted
from benchsweep.tables.remarks import Remarks

if TYPE_CHECKING:
    from benchsweep.config.sections import Reading, Tag


class Editor:
    """Applies `rename`, `tags` and `derive` to the given columns, in place, and asks `where`."""

    def __init__(
        self, params: Columns, labels: Columns, remarks: Remarks, unknown: np.ndarray
    ) -> None:
        self.params = params
        #: `part`, `metric` and `machine`, which can be renamed and used like parameters.
        self.labels = labels
        self.remarks = remarks
        #: The points that gave no series, and so lack the log's parameters.
        self.unknown = unknown
        self.replaced = False

    def edit(self, reading: Reading) -> None:
        for name, changes in sorted(reading.rename.items()):
            self._rename(name, changes)
        derive = {name: Expression(text, ("derive", name)) for name, text in reading.derive.items()}
        inputs = {name: {tag.source} for name, tag in reading.tags.items()}
        for name in sorted(derive.keys() & inputs):
            raise UserError(f"'{name}' is a tag too. Give one another name", ("derive", name))
        inputs |= {name: expression.names for name, expression in derive.items()}
        for name in in_order_of_need(inputs):
            if name in derive:
                self._define(name, "derive", inputs[name], self._derived(derive[name]))
            else:
                self._define(name, "tags", inputs[name], self._tagged(name, reading.tags[name]))

    def _column(self, name: str, key: Key) -> pd.Categorical:
        known = self.params | self.labels
        if name in known:
            return known[name]
        # Where every point failed, their error is the news, and no log names its parameters.
        if self.unknown.all():
            return cells.repeated(None, len(self.unknown))
        raise UserError(f"'{name}' is not a parameter. {suggest(name, known)}", key)

    def _bound(self, expression: Expression) -> tuple[Evaluator, Columns]:
        if not self.unknown.all():
            expression.require(self.params | self.labels)
        inputs = {name: self._column(name, expression.key) for name in sorted(expression.names)}
        numbers = {name: untexted(column) for name, column in inputs.items()}
        for doubt in futile_comparisons(
            expression, lambda name: [*cells.distinct(inputs[name]), *numbers[name].values()]
        ):
            self.remarks.warn(doubt)
        return with_numbers(expression, numbers), inputs

    def _rename(self, name: str, changes: Mapping[str, Value]) -> None:
        column = self._column(name, ("rename", name))
        known = cells.distinct(column)
        by_number = {number: old for old in changes if is_number(number := natural(old))}

        def old_name(value: Value) -> str | None:
            if wording.scalar(value) in changes:
                return wording.scalar(value)
            return by_number.get(value) if is_number(value) else None

        found = [old_name(value) for value in known]
        for old in sorted(changes.keys() - set(found)):
            hint = suggest(old, map(wording.scalar, known[:20]))
            self.remarks.warn(f"`rename` found no {name} '{old}'. {hint}")
        values = [
            value if old is None else changes[old] for old, value in zip(found, known, strict=True)
        ]
        if name in self.labels:
            self.labels[name] = cells.recoded(column, [wording.scalar(value) for value in values])
        elif name in self.params:
            self.params[name] = settled(cells.recoded(column, values))

    def _define(
        self, name: str, section: str, inputs: Iterable[str], column: pd.Categorical
    ) -> None:
        if name in columns.RESERVED:
            raise UserError(f"'{name}' is a column of the tables. Choose another", (section, name))
        if name in self.params and not cells.is_null(self.params[name]).all():
            self.replaced = True
            self.remarks.warn(f"`{section}` replaces the parameter '{name}' that the sweep had.")
        self.params[name] = column
        self.remarks.derived[name] = sorted(set(inputs) - {name})

    def _tagged(self, name: str, tag: Tag) -> pd.Categorical:
        source = self._column(tag.source, ("tags", name))
        if tag.source == "name" and name != "name":
            self.remarks.cut_from = sorted({*self.remarks.cut_from, "name"})
        cut = typed(cells.mapped(source, tag.cut))
        if not self.unknown.all() and all(v is None or v is False for v in cells.distinct(cut)):
            example = next(value for value in [*cells.distinct(source), ""] if value is not None)
            self.remarks.warn(f"The tag '{name}' matches no {tag.source}, such as '{example}'.")
        return cut

    def _derived(self, expression: Expression) -> pd.Categorical:
        return settled(evaluate(*self._bound(expression), len(self.unknown)))

    def kept(self, condition: str | None) -> np.ndarray:
        if condition is None:
            return np.ones(len(self.unknown), bool)
        where = Expression(condition, ("where",))
        holds, inputs = self._bound(where)
        keep = evaluate(lambda row: bool(holds(row)), inputs, len(self.unknown)) == "true"
        if self.unknown.all():
            return keep | ~keep.any()
        if not keep.any():
            seen = "; ".join(f"{name} is {_some(column)}" for name, column in inputs.items())
            raise UserError(
                f'"{where.text}" keeps no series. Here {seen or "it is false"}', where.key
            )
        # A failed point cannot show that the condition would have left it out.
        for column in inputs.values():
            keep |= self.unknown & cells.is_null(column)
        return keep | (self.unknown & bool(inputs.keys() & {"part", "metric"}))


def _some(column: pd.Categorical) -> str:
    values = sorted(cells.distinct(column.remove_unused_categories()), key=rank)
    shown = [repr(value) if isinstance(value, str) else wording.scalar(value) for value in values]
    return ", ".join(shown[:6]) + (" and so on" if len(values) > 6 else "")
