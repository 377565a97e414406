"""The data rows of a gridbench log, split and converted by Arrow."""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.formats.parsing.delimited import plain_number
from benchsweep.formats.readers.gridbench.names import BLOCKS, SIZES, THREADS

SHAPE = (*SIZES, *BLOCKS, *THREADS)
PRINTED = ("mean", "median", "min", "max")
WRONG_MARK = "(Error)"
#: A row exactly as the harness writes it. Any other must be `respelt` first.
REGULAR = (
    r'^ *[^,;"[:^graph:]]+ *, *[a-z]+ *'
    # Sizes and blocks, threads, then times: none so long that a float or their product overflows.
    r"(?:, *[0-9]{1,12} *){6}(?:, *[0-9]{1,6} *){3}(?:, *[0-9]{1,15}(?:\.[0-9]+)? *){4,}"
    rf"(?:, {re.escape(WRONG_MARK)})?$"
)
_FIXED = len(SHAPE) + len(PRINTED)
_MAX_EXTENT = 10**12


def respelt(cells: list[str], decimal: str | None) -> list[str]:
    """As the harness would have written them. Raises ValueError if the row is damaged."""
    mark = [WRONG_MARK] if cells[-1].lower() == WRONG_MARK.lower() else []
    cells = cells[:-1] if mark else cells
    if len(cells) < 2 + _FIXED:
        raise ValueError(f"it has {len(cells)} of the {2 + _FIXED} cells that a row needs")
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
    return [name, precision.lower(), *map(repr, numbers), *mark]


def table_of(rows: pa.ListArray, line: pa.Array) -> pa.Table:
    """`line`, `name`, `precision`, those of SHAPE and PRINTED, `samples` and `wrong`."""
    cells = pc.ascii_trim_whitespace(rows.flatten())
    widths = rows.value_lengths().to_numpy()
    first = np.cumsum(widths) - widths
    last = first + widths - 1
    wrong = pc.equal(cells.take(last), WRONG_MARK).to_numpy(zero_copy_only=False)
    is_number = np.ones(len(cells), bool)
    is_number[first] = is_number[first + 1] = is_number[last[wrong]] = False
    # What is kept comes from Arrow's memory, which later stages reuse, and not from NumPy's.
    numbers = cells.filter(is_number).cast(pa.float64())
    counts = widths - 2 - wrong
    places = np.cumsum(counts) - counts + np.arange(_FIXED)[:, None]
    fixed = dict(zip((*SHAPE, *PRINTED), map(numbers.take, places), strict=True))
    is_sample = np.ones(len(numbers), bool)
    is_sample[places] = False
    offsets = np.append(0, np.cumsum(counts - _FIXED))
    return pa.table(
        {
            "line": line,
            "name": cells.take(first).dictionary_encode(),
            "precision": cells.take(first + 1).dictionary_encode(),
            **{name: fixed[name].cast(pa.int64()) for name in SHAPE},
            **{name: fixed[name] for name in PRINTED},
            "samples": pa.ListArray.from_arrays(offsets, numbers.filter(is_sample)),
            "wrong": wrong,
        }
    )


def as_text(row: dict[str, Any]) -> str:
    numbers = [*(row[name] for name in (*SHAPE, *PRINTED)), *row["samples"]]
    return ", ".join([row["name"], row["precision"], *(f"{number:.15g}" for number in numbers)])


def shapes(rows: pa.Table) -> dict[str, pa.ChunkedArray]:
    x, y, z = (rows[name] for name in THREADS)
    return {name: rows[name] for name in SHAPE} | {
        "threads_prod": pc.multiply(pc.multiply(x, y), z)
    }


def resolution(rows: pa.Table) -> float:
    """The harness prints whole numbers, unless someone has changed it."""
    extremes = np.concatenate([rows["min"], rows["max"]])
    steps = (10.0**-digits for digits in range(7) if (extremes.round(digits) == extremes).all())
    return next(steps, 0.0)


def from_names(rows: pa.Table, tell: Callable[[str], object]) -> pa.Array:
    """What `tell` makes of each row's name. It is asked once for each different one."""
    names = rows["name"].combine_chunks()
    told = pa.array([tell(name) for name in names.dictionary.to_pylist()])
    return (told.dictionary_encode() if told.type == pa.string() else told).take(names.indices)
