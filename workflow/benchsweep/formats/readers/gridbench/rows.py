"""The data rows of a gridbench log, and the careful way to read one."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from benchsweep.formats.arrays import Coded, Floats, Ints, Mask, Ragged
from benchsweep.formats.parsing.delimited import plain_number
from benchsweep.formats.readers.gridbench.names import BLOCKS, SIZES, THREADS

SHAPE = (*SIZES, *BLOCKS, *THREADS)
#: The numbers before the samples: the shape, then average, median, minimum and maximum.
FIXED = len(SHAPE) + 4
WRONG_MARK = "(Error)"
_MAX_EXTENT = 10**12


class Row(NamedTuple):
    line: int
    name: str
    precision: str
    numbers: list[float]
    wrong: bool


@dataclass
class Rows:
    line: Ints
    name: Coded
    precision: Coded
    #: A matrix, `FIXED` wide.
    fixed: Floats
    samples: Ragged
    wrong: Mask

    @classmethod
    def of(cls, rows: Sequence[Row]) -> Self:
        return cls(
            np.array([row.line for row in rows], np.int64),
            Coded.of([row.name for row in rows]),
            Coded.of([row.precision for row in rows]),
            np.array([row.numbers[:FIXED] for row in rows], np.float64).reshape(-1, FIXED),
            Ragged.of([row.numbers[FIXED:] for row in rows]),
            np.array([row.wrong for row in rows], bool),
        )

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        """Each part is let go as it comes, so that a large log's numbers are never held twice."""
        fixed, samples, rest = bytearray(), bytearray(), []
        for part in parts:
            fixed += part.fixed.tobytes()
            samples += part.samples.values.tobytes()
            rest.append((part.line, part.name, part.precision, part.samples.counts, part.wrong))
        line, name, precision, counts, wrong = zip(*rest, strict=True)
        return cls(
            np.concatenate(line),
            Coded.join(name),
            Coded.join(precision),
            np.frombuffer(fixed).reshape(-1, FIXED),
            Ragged(np.frombuffer(samples), np.concatenate(counts)),
            np.concatenate(wrong),
        )

    def __len__(self) -> int:
        return len(self.line)

    def take(self, rows: Ints | Mask) -> Self:
        return type(self)(
            self.line[rows],
            self.name.take(rows),
            self.precision.take(rows),
            self.fixed[rows],
            self.samples.take(rows),
            self.wrong[rows],
        )

    def shapes(self) -> dict[str, Ints]:
        shapes = {name: self.fixed[:, at].astype(np.int64) for at, name in enumerate(SHAPE)}
        x, y, z = (shapes[name] for name in THREADS)
        return shapes | {"threads_prod": x * y * z}

    @property
    def printed(self) -> Floats:
        """Median, mean, minimum and maximum."""
        return self.fixed[:, [FIXED - 3, FIXED - 4, FIXED - 2, FIXED - 1]]

    def resolution(self) -> float:
        """The harness prints whole numbers, unless someone has changed it."""
        extremes = self.fixed[:, -2:]
        steps = (10.0**-digits for digits in range(7) if (extremes.round(digits) == extremes).all())
        return next(steps, 0.0)


class Piece(NamedTuple):
    """Some lines of a log, numbered from 1."""

    rows: Rows
    #: The lines that have yet to be read.
    others: list[tuple[int, str]]
    line_ends: int


def read_row(line: int, cells: list[str], decimal: str | None) -> Row:
    """Raises ValueError with the reason if the row is damaged."""
    wrong = cells[-1].lower() == WRONG_MARK.lower()
    cells = cells[:-1] if wrong else cells
    if len(cells) < 2 + FIXED:
        raise ValueError(f"it has {len(cells)} of the {2 + FIXED} cells that a row needs")
    name, precision, *texts = cells
    if not name or not precision.isalpha():
        raise ValueError("it does not start with a name and a precision")
    numbers = [float(plain_number(text, decimal)) for text in texts]
    for at, number in enumerate(numbers):
        if not math.isfinite(number):
            raise ValueError(f"'{texts[at][:40]}' is not a number")
        if at < len(SHAPE) and not (number.is_integer() and 0 <= number < _MAX_EXTENT):
            raise ValueError(f"'{texts[at][:40]}' cannot be {SHAPE[at]}")
    if math.prod(numbers[len(SHAPE) - 3 : len(SHAPE)]) >= 2**63:
        raise ValueError("it has more threads than can be counted")
    return Row(line, name, precision.lower(), numbers, wrong)
