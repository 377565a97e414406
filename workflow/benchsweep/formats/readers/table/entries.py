"""A table's rows as entries: one value each."""

import re
from contextlib import suppress

import numpy as np

from benchsweep.errors import UserError
from benchsweep.formats.arrays import Coded, Floats, Ints, Ragged, group, occurrence
from benchsweep.formats.block import Block
from benchsweep.formats.options import metric_of
from benchsweep.formats.parsing.delimited import AmbiguousNumber, find_decimal, plain_number
from benchsweep.formats.phases import is_warmup, mind_phases
from benchsweep.formats.reader import UNENDED, Log
from benchsweep.formats.readers.table.columns import Cells, no_such_column, read_cells
from benchsweep.formats.results import Results
from benchsweep.formats.units import base_unit, default_metric
from benchsweep.formats.values import natural, printed_step, snake_case

_ROLES = ("value", "unit_column", "launch", "part", "phase")
# What pandas calls its row numbers after they have been through a file.
_ROW_NUMBERS = re.compile(r"|Unnamed: \d+|__index_level_\d+__")
_PLAIN_DECIMALS = re.compile(r"(?:-?[0-9]++(?:\.[0-9]++)?;)++")
_DECIMAL_PLACES = re.compile(r"\.([0-9]+)")
_SUM_LABEL = re.compile(r"(?:grand )?totals?:?|average", re.IGNORECASE)


def table_entries(log: Log, results: Results) -> Block | None:
    cells = read_cells(log, results)
    size, options = len(cells.line), log.options
    roles, params = _sort_columns(cells, log)
    if not size:
        return None
    # Only the measured column can tell: a parameter such as `4,4` need not be a number.
    decimal = options.get("decimal") or find_decimal(roles["value"].values)
    if decimal in (".", ",") and ("decimal" in options or "," in "".join(roles["value"].values)):
        params = {name: _plainly_written(column, decimal) for name, column in params.items()}
    else:
        _mind_commas(params, decimal, results)

    numbers, problem, step = _numbers(roles["value"], decimal, cells.line)
    unit = roles.get("unit_column") or Coded.repeat(options["unit"], size)
    metric, bad_unit = _metrics(unit, options.get("metric"))
    problem = problem.where(problem.equals(""), bad_unit)
    readable = problem.equals("")
    for row in np.flatnonzero(~readable).tolist():
        text = ",".join(column[row] for column in cells.columns)
        results.reject(int(cells.line[row]), text, problem[row])
    _mind_last_row(cells, params, log, results)
    _mind_unit_column(params, options.get("unit"), results)

    part = roles.get("part", Coded.repeat("", size)).map(lambda name: name or "total")
    phase = roles.get("phase", Coded.repeat("", size))
    mind_phases(phase.values, results)
    warm = phase.array(is_warmup, bool)
    steady, warmup = readable & ~warm, readable & warm
    return Block.build(
        size,
        params,
        steady=Ragged.singles(numbers, steady),
        warmup=Ragged.singles(numbers, warmup),
        part=part,
        metric=metric,
        unit=unit,
        status=problem.map(lambda reason: "invalid" if reason else "ok"),
        message=problem,
        line=cells.line,
        launch=_launches(log, roles, [*params.values(), part, metric], size),
        resolution=0.0 if cells.is_binary and step < 1 else step,
    )


def _sort_columns(cells: Cells, log: Log) -> tuple[dict[str, Coded], dict[str, Coded]]:
    """The columns that options name, by option, and the parameters."""

    def named(name: object, option: str) -> list[int]:
        exact = [at for at, each in enumerate(cells.names) if each == name]
        alike = [
            at for at, each in enumerate(cells.names) if snake_case(each) == snake_case(str(name))
        ]
        if not alike:
            raise no_such_column(str(name), cells.names, option)
        return exact or alike

    def twice(name: str) -> UserError:
        return UserError(f"two columns are called '{name}'. Rename one", ("format",))

    roles, used = {}, set()
    for option in filter(log.options.__contains__, _ROLES):
        at, *others = named(log.options[option], option)
        if others:
            raise twice(cells.names[at])
        roles[option] = cells.columns[at]
        used.add(at)
    ignore = log.options.get("ignore", ())
    for name in [ignore] if isinstance(ignore, str) else ignore:
        used.update(named(name, "ignore"))
    params = {}
    for at, name in enumerate(cells.names):
        if name in params and at not in used:
            raise twice(name)
        if at not in used and not _ROW_NUMBERS.fullmatch(name):
            params[name] = _spelt_once(cells.columns[at])
    return roles, params


def _spelt_once(text: Coded) -> Coded:
    """Joined exports often have `8` in some rows and `8.0` in others, for one value."""
    whole = {f"{cell}.0": cell for cell in text.values if cell.isdigit()}
    return text if whole.keys().isdisjoint(text.values) else text.map(lambda c: whole.get(c, c))


def _plainly_written(column: Coded, decimal: str) -> Coded:
    """A parameter of a file whose numbers hold commas. `1.024` may be 1024 there, or a version."""
    is_grouped = find_decimal(column.values) != "."

    def plain(cell: str) -> str:
        with suppress(ValueError):
            return plain_number(cell, decimal) if is_grouped or "," in cell else cell
        return cell

    return column.map(plain)


def _mind_commas(params: dict[str, Coded], decimal: str | None, results: Results) -> None:
    """`1,024` stays text where no measured value shows what a comma in a number means."""
    for name, column in params.items():
        example = next((cell for cell in column.values if "," in cell), None)
        if example and all(_may_be_number(cell, decimal) for cell in column.values if cell):
            results.warn(
                f"The column '{name}' is kept as text, since '{example}' is ambiguous: its comma "
                "may mark thousands, decimals or a list. To read it as a number, give the format "
                'its decimal mark: `decimal: "."` or `decimal: ","`.'
            )


def _may_be_number(cell: str, decimal: str | None) -> bool:
    try:
        return bool(plain_number(cell, decimal))
    except ValueError as error:
        return isinstance(error, AmbiguousNumber)


def _mind_last_row(cells: Cells, params: dict[str, Coded], log: Log, results: Results) -> None:
    line = int(cells.line[-1])
    if not cells.is_binary and line == log.unended_line and log.text[-1] not in '",;':
        results.warn(UNENDED, line)
    for column in params.values():
        label = column[len(column) - 1]
        if _SUM_LABEL.fullmatch(label) and column.equals(label).sum() == 1:
            results.warn(
                f"The last row is labelled '{label}', and is read as a series like the others. "
                "If it sums them up, delete it or leave it out with `where`.",
                line,
            )


def _numbers(column: Coded, decimal: str | None, line: Ints) -> tuple[Floats, Coded, float]:
    """The values, why each is unreadable ("" if it is not), and the finest printed step."""
    joined = "".join(f"{cell};" for cell in column.values)
    is_plain = joined.count(";") == len(column.values) and _PLAIN_DECIMALS.fullmatch(joined)
    if is_plain and decimal in (None, "."):
        return _plain_decimals(column, joined)
    numbers, problems, step = [], [], np.inf
    for code, cell in enumerate(column.values):
        try:
            text, problem = plain_number(cell, decimal), ""
        except AmbiguousNumber as error:
            raise UserError(
                f"on line {line[np.argmax(column.codes == code)]}, {error}. Give the format its "
                'decimal mark: `decimal: "."` or `decimal: ","`',
                ("format",),
            ) from None
        except ValueError as error:
            text, problem = "nan", str(error)
        numbers.append(float(text))
        problems.append(problem)
        if text[-1] not in "nNfFyY":
            step = min(step, printed_step(text))
    return np.array(numbers)[column.codes], column.recode(problems), step if step < np.inf else 0.0


def _plain_decimals(column: Coded, joined: str) -> tuple[Floats, Coded, float]:
    """The usual column, whose million different values should not be checked one by one."""
    numbers = np.fromiter(map(float, column.values), np.float64, len(column.values))
    decimals = max(map(len, _DECIMAL_PLACES.findall(joined)), default=0)
    return numbers[column.codes], Coded.repeat("", len(column)), 10.0**-decimals


def _metrics(unit: Coded, metric: str | None) -> tuple[Coded, Coded]:
    """Each row's metric, and why its unit is unreadable."""
    metrics, problems = [], []
    for spelling in unit.values:
        try:
            metrics.append(metric_of(spelling, metric))
            problems.append("")
        except ValueError as error:
            metrics.append(metric or "time")
            problems.append(str(error))
    return unit.recode(metrics), unit.recode(problems)


def _mind_unit_column(params: dict[str, Coded], unit: str | None, results: Results) -> None:
    for name, column in params.items():
        stated = filter(default_metric, column.values) if snake_case(name) == "unit" else ()
        if unit and any(base_unit(each) != base_unit(unit) for each in stated):
            results.warn(
                f"All values are read as {unit}, but the column '{name}' names other units. "
                f"To use those, write `unit_column: {name}` in place of `unit`."
            )


def _launches(log: Log, roles: dict[str, Coded], series: list[Coded], size: int) -> Ints:
    if "launch" in roles:
        return roles["launch"].map(natural).sorted().codes
    # The rows that one process printed are not independent, whatever they look like.
    return np.zeros(size, np.int64) if log.is_launch else occurrence(group(series, size)[0])
