"""The columns of a table that no option names, and what looks wrong about them."""

import re
from contextlib import suppress

from benchsweep.errors import UserError
from benchsweep.formats.parsing.delimited import AmbiguousNumber, find_decimal, plain_number
from benchsweep.formats.parsing.quantities import is_measure, split_cell, split_header
from benchsweep.formats.reader import Options
from benchsweep.formats.readers.table.cells import Cells
from benchsweep.formats.readers.table.text_columns import Column, mapped, matching, values
from benchsweep.formats.results import Results
from benchsweep.formats.units import base_unit, default_metric
from benchsweep.formats.values import snake_case

# What pandas calls its row numbers after they have been through a file.
_ROW_NUMBERS = re.compile(r"|Unnamed: \d+|__index_level_\d+__")
_SUM_LABEL = re.compile(r"(?:grand )?totals?:?|average", re.IGNORECASE)
_FRACTION = re.compile(r"-?[0-9]*+\.[0-9]*[1-9][0-9]*+(?:[eE][-+]?[0-9]+)?")
_SAMPLED = 200


def twice(name: str) -> UserError:
    return UserError(f"two columns are called '{name}'. Rename one", ("format",))


def parameters(cells: Cells, used: set[int], grouping: str | None) -> dict[str, Column]:
    """`grouping` is the decimal mark, where the file's numbers are known to hold commas."""
    params = {}
    for at, name in enumerate(cells.names):
        if at not in used and not _ROW_NUMBERS.fullmatch(name):
            if name in params:
                raise twice(name)
            column = _spelt_once(cells.column(at))
            params[name] = _plainly_written(column, grouping) if grouping else column
    return params


def _spelt_once(column: Column) -> Column:
    """Joined exports often have `8` in some rows and `8.0` in others, for one value."""
    cells = values(column)
    whole = {f"{cell}.0": cell for cell in cells if cell.isdigit()}
    return column if whole.keys().isdisjoint(cells) else mapped(column, lambda c: whole.get(c, c))


def _plainly_written(column: Column, decimal: str) -> Column:
    """`1.024` may be 1024 here, or a version."""
    is_grouped = find_decimal(values(column)) != "."

    def plain(cell: str) -> str:
        with suppress(ValueError):
            return plain_number(cell, decimal) if is_grouped or "," in cell else cell
        return cell

    return mapped(column, plain)


def mind_commas(params: dict[str, Column], decimal: str | None, results: Results) -> None:
    """`1,024` stays text where no measured value shows what a comma in a number means."""
    for name, column in params.items():
        cells = values(column)
        example = next((cell for cell in cells if "," in cell), None)
        if example and all(_may_be_number(cell, decimal) for cell in cells if cell):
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


def mind_parameters(
    params: dict[str, Column], value: Column, line: int, options: Options, results: Results
) -> None:
    """`value` is a measured column, and `line` that of the last row."""
    varying = sum(len(column.dictionary) > 1 for column in params.values())
    for name, column in params.items():
        label = column[-1].as_py()
        if _SUM_LABEL.fullmatch(label) and matching(column, label.__eq__).sum() == 1:
            results.warn(
                f"The last row is labelled '{label}', and is read as a series like the others. "
                "If it sums them up, delete it or leave it out with `where`.",
                line,
            )
        if snake_case(name) == "unit" and (unit := options.get("unit")):
            stated = filter(default_metric, values(column))
            if any(base_unit(each) != base_unit(unit) for each in stated):
                results.warn(
                    f"All values are read as {unit}, but the column '{name}' names other units. "
                    f"To use those, write `unit_column: {name}` in place of `unit`."
                )
        if _looks_measured(name, column, value, is_alone=varying == 1):
            results.warn(
                f"The column '{name}' looks measured, but is read as a parameter. List it under "
                "the format's `candidates` if it is a rival's, or under `metrics` or `ignore`."
            )


def _looks_measured(name: str, column: Column, value: Column, is_alone: bool) -> bool:
    """Nearly every row has a value of its own, which is a measure, a fraction, or like `value`."""
    if len(column.dictionary) < max(2, 0.8 * len(column)):
        return False
    cells = [split_cell(cell) for cell in column.dictionary[:_SAMPLED].to_pylist()]
    fractions = [text for text, _ in cells if _FRACTION.fullmatch(text)]
    if is_alone:
        # Rows need something to tell them apart, and a setting has few digits.
        return 2 * sum(len(text.strip("-0.")) > 4 for text in fractions) > len(cells)
    unit = split_header(name)[1] or cells[0][1]
    return 2 * len(fractions) >= len(cells) or is_measure(name, unit) or _is_like(column, value)


def _is_like(column: Column, value: Column) -> bool:
    """Whole numbers of the value's size, and not round as settings are."""
    pairs = list(zip(column[:_SAMPLED].to_pylist(), value[:_SAMPLED].to_pylist(), strict=True))
    if not all(re.fullmatch("[0-9]{2,15}", cell) for pair in pairs for cell in pair):
        return False
    numbers = [(int(own), int(other)) for own, other in pairs]
    odd = sum(bool(own % 10 and own % 8) for own, _ in numbers)
    return 2 * odd >= len(pairs) and all(other / 10 <= own <= other * 10 for own, other in numbers)
