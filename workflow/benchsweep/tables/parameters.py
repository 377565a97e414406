"""Each entry's parameters: gathered from config, path and log, then edited as `Reading` says."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING, Any

import numpy as np

from benchsweep import columns, wording
from benchsweep.columns import Value
from benchsweep.config.expressions import Expression
from benchsweep.errors import Key, UserError, suggest
from benchsweep.formats.arrays import Coded, Mask, group
from benchsweep.formats.values import natural
from benchsweep.tables.param_types import is_number, settled, typed
from benchsweep.tables.records import Records, Remarks

if TYPE_CHECKING:
    from benchsweep.config.sections import Reading, Tag

Columns = dict[str, Coded]


def gather(records: Records, names: Iterable[str]) -> Columns:
    """Those of the config or the path by name, then the log's in its own order."""
    source = records.logs.source[records.log]
    outer = dict.fromkeys(names, Coded.repeat(None, len(records.sources.machine)))
    outer |= records.sources.params
    params = {name: outer[name].take(source) for name in sorted(outer)}
    if records.earlier:
        params = {name: params[name] for name in outer}
    for name, text in records.entries.params.items():
        column = typed(text)
        if name in params and _agree(params[name], column):
            params[name] = params[name].where(params[name].equals(None), column)
            continue
        chosen = name
        while chosen in params or chosen in columns.RESERVED:
            chosen = f"param_{chosen}"
        if name in params:
            records.remarks.warn(
                f"The log has its own '{name}', with other values than the sweep's. It is kept as "
                f"'{chosen}'; if the two should agree, check what the program was given."
            )
        params[chosen] = column
    return params


def _agree(outer: Coded, inner: Coded) -> bool:
    def meaning(value: Value) -> Value:
        return natural(value) if isinstance(value, str) else value

    pairs = ((outer[row], inner[row]) for row in group([outer, inner], len(outer))[1])
    return all(a is None or b is None or meaning(a) == meaning(b) for a, b in pairs)


def evaluate(rule: Callable[[Mapping[str, Any]], Any], inputs: Columns, size: int) -> Coded:
    """Calls `rule` once for each distinct combination of `inputs`."""
    groups, first = group(inputs.values(), size)
    distinct = {name: column.take(first).tolist() for name, column in inputs.items()}
    rows = ({name: values[row] for name, values in distinct.items()} for row in range(len(first)))
    return Coded.of([rule(row) for row in rows]).take(groups)


class Editor:
    """Applies `rename`, `tags` and `derive` to the given columns, in place, and asks `where`."""

    def __init__(self, params: Columns, labels: Columns, remarks: Remarks, unknown: Mask) -> None:
        self.params = params
        #: `part`, `metric` and `machine`, which can be renamed and used like parameters.
        self.labels = labels
        self.remarks = remarks
        #: The entries of points that gave no series, and so lack the log's parameters.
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
        for name in _in_order_of_need(inputs):
            if name in derive:
                self._define(name, "derive", inputs[name], self._derived(derive[name]))
            else:
                self._define(name, "tags", inputs[name], self._tagged(name, reading.tags[name]))

    def _column(self, name: str, key: Key) -> Coded:
        known = self.params | self.labels
        if name in known:
            return known[name]
        # Where every point failed, their error is the news, and no log names its parameters.
        if self.unknown.all():
            return Coded.repeat(None, len(self.unknown))
        raise UserError(f"'{name}' is not a parameter. {suggest(name, known)}", key)

    def _inputs(self, expression: Expression) -> Columns:
        if not self.unknown.all():
            expression.require(self.params | self.labels)
        return {name: self._column(name, expression.key) for name in sorted(expression.names)}

    def _rename(self, name: str, changes: Mapping[str, Value]) -> None:
        column = self._column(name, ("rename", name))
        by_number = {number: old for old in changes if is_number(number := natural(old))}

        def old_name(value: Value) -> str | None:
            if wording.scalar(value) in changes:
                return wording.scalar(value)
            return by_number.get(value) if is_number(value) else None

        found = [old_name(value) for value in column.values]
        for old in sorted(changes.keys() - set(found)):
            hint = suggest(old, map(wording.scalar, column.values[:20]))
            self.remarks.warn(f"`rename` found no {name} '{old}'. {hint}")
        values = [
            value if old is None else changes[old]
            for old, value in zip(found, column.values, strict=True)
        ]
        if name in self.labels:
            self.labels[name] = column.recode([wording.scalar(value) for value in values])
        elif name in self.params:
            self.params[name] = settled(column.recode(values))

    def _define(self, name: str, section: str, inputs: Iterable[str], column: Coded) -> None:
        if name in columns.RESERVED:
            raise UserError(f"'{name}' is a column of the tables. Choose another", (section, name))
        if name in self.params and self.params[name].values != [None]:
            self.replaced = True
            self.remarks.warn(f"`{section}` replaces the parameter '{name}' that the sweep had.")
        self.params[name] = column
        self.remarks.derived[name] = sorted(set(inputs) - {name})

    def _tagged(self, name: str, tag: Tag) -> Coded:
        source = self._column(tag.source, ("tags", name))
        if tag.source == "name" and name != "name":
            self.remarks.cut_from = sorted({*self.remarks.cut_from, "name"})
        cut = typed(source.map(lambda v: None if v is None else _cut(tag, wording.scalar(v))))
        if not self.unknown.all() and all(value is None or value is False for value in cut.values):
            example = next(value for value in [*source.values, ""] if value is not None)
            self.remarks.warn(f"The tag '{name}' matches no {tag.source}, such as '{example}'.")
        return cut

    def _derived(self, expression: Expression) -> Coded:
        return settled(evaluate(expression, self._inputs(expression), len(self.unknown)))

    def kept(self, condition: str | None) -> Mask:
        if condition is None:
            return np.ones(len(self.unknown), bool)
        where = Expression(condition, ("where",))
        inputs = self._inputs(where)
        keep = evaluate(lambda row: bool(where(row)), inputs, len(self.unknown)).equals(True)
        if self.unknown.all():
            return keep | ~keep.any()
        if not keep.any():
            seen = "; ".join(f"{name} is {_some(column)}" for name, column in inputs.items())
            raise UserError(
                f'"{where.text}" keeps no series. Here {seen or "it is false"}', where.key
            )
        # A failed point cannot show that the condition would have left it out.
        for column in inputs.values():
            keep |= self.unknown & column.equals(None)
        return keep | (self.unknown & bool(inputs.keys() & {"part", "metric"}))


def _cut(tag: Tag, text: str) -> str | None:
    if tag.first_of is not None:
        return next((choice for choice in tag.first_of if choice in text), None)
    if tag.contains is not None:
        return wording.scalar(tag.contains in text)
    match = re.search(tag.regex or "", text)
    return (match[1 if match.re.groups else 0] or None) if match else None


def _some(column: Coded) -> str:
    values = column.sorted().values
    shown = [repr(value) if isinstance(value, str) else wording.scalar(value) for value in values]
    return ", ".join(shown[:6]) + (" and so on" if len(values) > 6 else "")


def _in_order_of_need(inputs: Mapping[str, set[str]]) -> list[str]:
    """Whatever the order of the config's keys."""
    needs = {name: sorted(inputs[name] & inputs.keys() - {name}) for name in sorted(inputs)}
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        circle = " needs ".join(reversed(error.args[1]))
        raise UserError(f"these go in a circle: {circle}", ("derive",)) from None
