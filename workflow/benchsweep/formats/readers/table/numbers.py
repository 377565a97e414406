"""The numbers in one column of a table, with their units."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from benchsweep.errors import UserError
from benchsweep.formats.parsing.delimited import AmbiguousNumber, plain_number
from benchsweep.formats.parsing.quantities import split_cell
from benchsweep.formats.readers.table.text_columns import Column, recoded, repeated, spread, values
from benchsweep.formats.values import printed_step

_PLAIN_DECIMAL = r"^-?[0-9]{1,300}(\.[0-9]+)?$"


class Numbers(NamedTuple):
    values: NDArray[np.float64]
    #: Empty where the cell has none.
    unit: Column
    #: Why the cell is unreadable; empty if it is not.
    problem: Column
    #: The finest printed step among the cells with this unit.
    step: NDArray[np.float64]


def are_plain(column: Column) -> bool:
    return bool(pc.all(pc.match_substring_regex(column.dictionary, _PLAIN_DECIMAL)).as_py())


def read_numbers(
    column: Column, decimal: str | None, line: NDArray[np.int64], expected: str | None = None
) -> Numbers:
    if decimal in (None, ".") and are_plain(column):
        return _plain_decimals(column)
    numbers, units, problems, steps = [], [], [], dict[str, float]()
    for code, cell in enumerate(values(column)):
        text, unit = split_cell(cell, expected)
        try:
            text, problem = plain_number(text, decimal), ""
        except AmbiguousNumber as error:
            first = line[np.argmax(column.indices.to_numpy() == code)]
            raise UserError(
                f"on line {first}, {error}. Give the format its decimal mark: "
                '`decimal: "."` or `decimal: ","`',
                ("format",),
            ) from None
        except ValueError as error:
            text, problem = "nan", str(error)
        numbers.append(float(text))
        units.append(unit or "")
        problems.append(problem)
        if text[-1] not in "nNfFyY":
            steps[units[-1]] = min(steps.get(units[-1], np.inf), printed_step(text))
    step = spread(column, [steps.get(unit, 0.0) for unit in units], float)
    return Numbers(
        spread(column, numbers, float), recoded(column, units), recoded(column, problems), step
    )


def _plain_decimals(column: Column) -> Numbers:
    """The usual column, whose million different values should not be checked one by one."""
    fractions = pc.replace_substring_regex(column.dictionary, r"^[^.]*\.?", "")
    step = 10.0 ** -pc.max(pc.binary_length(fractions)).as_py()
    numbers, nothing = column.dictionary.cast(pa.float64()), repeated("", len(column))
    return Numbers(spread(column, numbers, float), nothing, nothing, np.full(len(column), step))
