"""The quick way to read gridbench rows: all those that are exactly as the harness writes them."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.formats.arrays import Ints, Ragged, starts_of
from benchsweep.formats.arrow import from_numpy, to_coded, to_numpy
from benchsweep.formats.readers.gridbench.rows import FIXED, WRONG_MARK, Piece, Rows
from benchsweep.text import clean_utf8, pieces

_MAX_THREADS = 8
_REGULAR = (
    r'^ *[^,;"[:^graph:]]+ *, *[a-z]+ *'
    # Sizes and blocks, threads, then times: none so long that a float or their product overflows.
    r"(?:, *[0-9]{1,12} *){6}(?:, *[0-9]{1,6} *){3}(?:, *[0-9]{1,15}(?:\.[0-9]+)? *){4,}"
    rf"(?:, {re.escape(WRONG_MARK)})?\n?$"
)


def read_regular(data: bytes) -> Iterator[Piece]:
    with ThreadPoolExecutor(min(pa.cpu_count(), _MAX_THREADS)) as pool:
        yield from pool.map(_read_piece, pieces(data))


def _strings(data: bytes, offsets: Ints) -> pa.Array:
    bounds = np.concatenate([[0], offsets]).astype(np.int32)
    return pa.StringArray.from_buffers(len(offsets), pa.py_buffer(bounds), pa.py_buffer(data))


def _read_piece(raw: memoryview) -> Piece:
    data = clean_utf8(raw)
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1
    lines = _strings(data, np.append(ends, len(data)))
    regular = to_numpy(pc.match_substring_regex(lines, _REGULAR))
    numbers = np.arange(1, len(lines) + 1)
    texts = [text.removesuffix("\n") for text in lines.filter(from_numpy(~regular)).to_pylist()]
    others = list(zip(numbers[~regular].tolist(), texts, strict=True))
    return Piece(_split(lines.filter(from_numpy(regular)), numbers[regular]), others, len(ends))


def _split(lines: pa.Array, numbers: Ints) -> Rows:
    if not len(lines):
        return Rows.of([])
    start, end = np.frombuffer(lines.buffers()[1], np.int32)[[0, len(lines)]]
    padded = lines.buffers()[2][start:end].to_pybytes()
    # No regular row has a space inside a cell, and padding is much of its bytes.
    packed = padded.translate(None, b" ").removesuffix(b"\n") + b"\n"
    raw = np.frombuffer(packed, np.uint8)
    ends = np.flatnonzero((raw == ord(",")) | (raw == ord("\n")))
    cells = _strings(packed.translate(None, b",\n"), ends - np.arange(len(ends)))

    last = np.flatnonzero(raw[ends] == ord("\n"))
    widths = np.diff(last, prepend=-1)
    first = starts_of(widths)
    wrong = raw[ends[last] - 1] == ord(WRONG_MARK[-1])
    is_number = np.ones(len(cells), bool)
    is_number[first] = is_number[first + 1] = is_number[last[wrong]] = False
    values = to_numpy(cells.filter(from_numpy(is_number)).cast(pa.float64()))
    counts = widths - 2 - wrong
    fixed = starts_of(counts)[:, None] + np.arange(FIXED)
    samples = Ragged(np.delete(values, fixed.ravel()), counts - FIXED)
    name, precision = (to_coded(cells.take(from_numpy(first + at))) for at in (0, 1))
    return Rows(numbers, name, precision, values[fixed], samples, wrong)
