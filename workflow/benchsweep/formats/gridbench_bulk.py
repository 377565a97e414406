"""The quick way to read gridbench rows: all those that are exactly as the harness writes them."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.formats.arrays import Ints, Ragged, starts_of
from benchsweep.formats.arrow import from_numpy, to_coded, to_numpy
from benchsweep.formats.gridbench_rows import FIXED, WRONG_MARK, Rows

_CHUNK_BYTES = 1 << 20
_MAX_THREADS = 8
_TIME = r" *[0-9]{1,15}(?:\.[0-9]+)? *"
_REGULAR = (
    r" *[\w.+-]+ *, *(?:single|double) *(?:, *[0-9]{1,12} *){6}(?:, *[0-9]{1,6} *){3}"
    rf"(?:,{_TIME}){{4,}}(?:, {re.escape(WRONG_MARK)})?"
)

Lines = list[tuple[int, str]]


def read_regular(data: bytes, others: Lines) -> Iterator[Rows]:
    """The regular rows, piece by piece. All other lines go to `others`. `data` is clean UTF-8."""
    before = 0
    with ThreadPoolExecutor(min(pa.cpu_count(), _MAX_THREADS)) as pool:
        for rows, rest, count in pool.map(_read_chunk, _chunks(data)):
            rows.line += before
            others += [(number + before, text) for number, text in rest]
            before += count
            yield rows


def _chunks(data: bytes) -> Iterator[memoryview]:
    start = 0
    while start < len(data):
        end = data.find(b"\n", start + _CHUNK_BYTES) + 1 or len(data)
        yield memoryview(data)[start:end]
        start = end


def _read_chunk(chunk: memoryview) -> tuple[Rows, Lines, int]:
    ends = np.flatnonzero(np.frombuffer(chunk, np.uint8) == ord("\n")) + 1
    offsets = np.concatenate([[0], ends[ends < len(chunk)], [len(chunk)]]).astype(np.int32)
    lines = pa.StringArray.from_buffers(
        len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(chunk)
    )
    regular = to_numpy(pc.match_substring_regex(lines, rf"^{_REGULAR}\n?$"))
    numbers = np.arange(1, len(lines) + 1)
    texts = [text.removesuffix("\n") for text in lines.filter(from_numpy(~regular)).to_pylist()]
    others = list(zip(numbers[~regular].tolist(), texts, strict=True))
    return _split(lines.filter(from_numpy(regular)), numbers[regular]), others, len(lines)


def _split(lines: pa.Array, numbers: Ints) -> Rows:
    if not len(lines):
        return Rows.of([])
    # No regular row has a space inside a cell, and padding is most of its bytes.
    start, end = np.frombuffer(lines.buffers()[1], np.int32)[[0, len(lines)]]
    packed = lines.buffers()[2][start:end].to_pybytes().translate(None, b" ").rstrip(b"\n") + b"\n"
    raw = np.frombuffer(packed, np.uint8)
    is_end = (raw == ord(",")) | (raw == ord("\n"))
    ends = np.flatnonzero(is_end)
    offsets = np.concatenate([[0], ends - np.arange(len(ends))]).astype(np.int32)
    cells = pa.StringArray.from_buffers(
        len(ends), pa.py_buffer(offsets), pa.py_buffer(packed.translate(None, b",\n"))
    )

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
