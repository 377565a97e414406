"""A table's rows as entries: one for each measured cell."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from benchsweep.errors import UserError
from benchsweep.formats.block import block
from benchsweep.formats.options import UNIT_KEY, metric_of
from benchsweep.formats.parsing.delimited import find_decimal
from benchsweep.formats.parsing.quantities import MeasuredField, split_cell, split_header
from benchsweep.formats.phases import is_warmup, mind_phases
from benchsweep.formats.reader import UNENDED, Log
from benchsweep.formats.readers.table import parameters
from benchsweep.formats.readers.table.cells import Cells, read_cells
from benchsweep.formats.readers.table.headers import keep_results
from benchsweep.formats.readers.table.numbers import Numbers, are_plain, read_numbers
from benchsweep.formats.readers.table.text_columns import (
    Column,
    column_of,
    mapped,
    matching,
    recoded,
    repeated,
    spread,
    values,
)
from benchsweep.formats.results import Results
from benchsweep.formats.units import base_unit
from benchsweep.formats.values import natural

_ROLES = ("unit_column", "launch", "part", "phase", "divide_by")


def add_entries(log: Log, measured: list[MeasuredField], results: Results) -> None:
    cells, options = read_cells(log, measured[0], results), log.options
    keep_results(cells, _place(cells, measured[0].name, measured[0].option), log, results)
    places = [_place(cells, each.name, each.option) for each in measured]
    roles = {role: _place(cells, options[role], role) for role in _ROLES if role in options}
    ignore = options.get("ignore", ())
    names = [ignore] if isinstance(ignore, str) else map(str, ignore)
    # Only a file of several tables has the column `table`.
    wanted = [name for name in names if name != "table" or name in cells.names]
    ignored = {at for name in wanted for at in cells.find(name, "ignore")}
    if not len(cells.line):
        return
    columns = {at: cells.column(at) for at in (*places, *roles.values())}
    # Only measured cells can tell: a parameter such as `4,4` need not be a number.
    odd = [columns[at] for at in places if not are_plain(columns[at])]
    texts = [split_cell(cell)[0] for at in places if odd for cell in values(columns[at])]
    decimal = options.get("decimal") or find_decimal(texts)
    is_settled = decimal in (".", ",") and ("decimal" in options or "," in "".join(texts))
    params = parameters.parameters(cells, {*columns, *ignored}, decimal if is_settled else None)
    if not is_settled:
        parameters.mind_commas(params, decimal or ".", results)
    last = int(cells.line[-1])
    parameters.mind_parameters(params, columns[places[0]], last, options, results)
    if not cells.is_binary and last == log.unended_line and log.text[-1] not in '",;':
        results.warn(UNENDED, last)

    rows = _Rows(cells, params, {k: columns[at] for k, at in roles.items()}, decimal, log, results)
    for each, at in zip(measured, places, strict=True):
        rows.add(each, cells.names[at], columns[at])


def _place(cells: Cells, name: str, option: str) -> int:
    at, *others = cells.find(name, option)
    if others:
        raise parameters.twice(cells.names[at])
    return at


class _Rows:
    """What the measured columns have in common."""

    def __init__(
        self,
        cells: Cells,
        params: dict[str, Column],
        roles: dict[str, Column],
        decimal: str | None,
        log: Log,
        results: Results,
    ) -> None:
        self.cells, self.params, self.roles, self.decimal = cells, params, roles, decimal
        self.log, self.results = log, results
        self.nothing = repeated("", len(cells.line))
        self.part = mapped(roles.get("part", self.nothing), lambda name: name or "total")
        phase = roles.get("phase", self.nothing)
        mind_phases(values(phase), results)
        self.is_warm = matching(phase, is_warmup)
        self.failure = _failures(cells, log) if "failed" in log.options else self.nothing

    def add(self, measured: MeasuredField, header: str, column: Column) -> None:
        cells, expected = self.cells, measured.unit or split_header(header)[1]
        numbers = read_numbers(column, self.decimal, cells.line, expected)
        named = measured.metric(self.log.options, header)
        unit = self._unit(numbers, measured, header, is_needed=named in (None, "time"))
        metric, bad_unit = _metrics(unit, named)
        count, bad_count = self._counts()
        problem = _first_of(numbers.problem, bad_unit, bad_count)
        message = _first_of(self.failure, problem)
        has_failed, is_spoilt = matching(self.failure, bool), matching(message, bool)
        # With several columns, an empty cell only says that this one was not measured.
        present = matching(column, lambda cell: cell or measured.option == "value") | has_failed
        for row in np.flatnonzero(is_spoilt & present & ~has_failed).tolist():
            text = ",".join(cells.row(row))
            self.results.reject(int(cells.line[row]), text, problem[row].as_py())
        own = measured.candidate(header, self.params)
        params = self.params | {key: repeated(name, len(column)) for key, name in own.items()}
        is_exact = cells.is_binary & (numbers.step < 1)
        fields = {
            "steady": _singles(numbers.values / count, ~is_spoilt & ~self.is_warm),
            "warmup": _singles(numbers.values / count, ~is_spoilt & self.is_warm),
            "part": self.part,
            "metric": metric,
            "unit": unit,
            "status": column_of(["ok", "invalid", "failed"]).take(is_spoilt + 1 * has_failed),
            "message": message,
            "line": pa.array(cells.line),
            "launch": pa.array(self._launches(metric)),
            "resolution": pa.array(np.where(is_exact, 0.0, numbers.step / count)),
        }
        if not present.all():
            params, fields = (
                {k: v.filter(present) for k, v in d.items()} for d in (params, fields)
            )
        self.results.blocks.append(block(int(present.sum()), params, **fields))

    def _unit(
        self, numbers: Numbers, measured: MeasuredField, header: str, is_needed: bool
    ) -> Column:
        """From the cell, else the options, else the header."""
        in_header = split_header(header)[1]
        if measured.unit and in_header and base_unit(measured.unit) != base_unit(in_header):
            self.results.warn(
                f"The column '{header}' is read in {measured.unit}, as the format says, but its "
                f"name says {in_header}. To use that, leave out `unit`."
            )
        if "unit_column" in self.roles and measured.option != "metrics":
            return _first_of(numbers.unit, self.roles["unit_column"])
        unit = measured.unit or in_header
        in_cells = {*values(numbers.unit)} - {""}
        bare = ~matching(numbers.unit, bool) & ~matching(numbers.problem, bool)
        if not unit and is_needed and (not in_cells or (bare & (numbers.values != 0)).any()):
            raise UserError(
                f"the column '{header}' states no unit on line {self.cells.line[bare.argmax()]}, "
                "and table never guesses one. Give `unit: ms` (or ns, us, s), or `unit_column`",
                UNIT_KEY,
            )
        return mapped(numbers.unit, lambda own: own or unit or min(in_cells, default=""))

    def _counts(self) -> tuple[NDArray[np.float64] | float, Column]:
        """What to divide each value by, and why that cannot be done."""
        if "divide_by" not in self.roles:
            return 1.0, self.nothing
        counts = read_numbers(self.roles["divide_by"], self.decimal, self.cells.line).values
        is_bad = ~(counts > 0)
        problem = column_of(["", "its count is not a number above zero"]).take(1 * is_bad)
        return np.where(is_bad, 1.0, counts), problem

    def _launches(self, metric: Column) -> NDArray[np.int64]:
        if launch := self.roles.get("launch"):
            labels = [natural(cell) for cell in values(launch)]
            ordered = sorted({*labels}, key=lambda v: (v is None, isinstance(v, str), v or 0))
            number = {label: at for at, label in enumerate(ordered)}
            return spread(launch, [number[label] for label in labels], np.int64)
        # The rows that one process printed are not independent, whatever they look like.
        if self.log.is_launch:
            return np.zeros(len(metric), np.int64)
        keys = [column.indices for column in (*self.params.values(), self.part, metric)]
        series = pa.table(keys, names=[str(at) for at in range(len(keys))]).to_pandas()
        return np.asarray(series.groupby(list(series)).cumcount(), np.int64)


def _failures(cells: Cells, log: Log) -> Column:
    """For each row, the line that marks it as failed: its own, or one before the next row."""
    failed, messages = re.compile(log.options["failed"]), [""] * len(cells.line)
    rows = ((at + 1, ",".join(cells.row(at))) for at in range(len(messages)))
    starts = np.arange(1, len(messages) + 1) if cells.is_binary else cells.line
    for number, line in rows if cells.is_binary else log.lines():
        if failed.search(line) and (row := np.searchsorted(starts, number, "right")):
            messages[row - 1] = line.strip()[:200]
    return column_of(messages)


def _metrics(unit: Column, named: str | None) -> tuple[Column, Column]:
    """Each row's metric, and why its unit is unreadable."""
    metrics, problems = [], []
    for spelling in values(unit):
        try:
            metrics.append(metric_of(spelling, named))
            problems.append("")
        except ValueError as error:
            metrics.append(named or "time")
            problems.append(str(error))
    return recoded(unit, metrics), recoded(unit, problems)


def _first_of(*columns: Column) -> Column:
    """In each row, the first cell that is not empty."""
    first, *others = [column for column in columns if values(column) != [""]] or columns[:1]
    for other in others:
        texts = (each.dictionary_decode() for each in (first, other))
        first = column_of(pc.if_else(matching(first, bool), *texts))
    return first


def _singles(numbers: NDArray[np.float64], present: NDArray[np.bool_]) -> pa.ListArray:
    return pa.ListArray.from_arrays(np.append(0, np.cumsum(present)), numbers[present])
