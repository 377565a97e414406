"""An array's elements in row-major order, a few at a time, however it is stored."""

import mmap
import tokenize
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchsweep.errors import UserError

#: Elements in a chunk. Its float64 temporaries stay in the processor's cache.
CHUNK = 1 << 15
#: A column-major file is put in order this many bytes at a time, each by one pass over the file.
_SLAB_BYTES = 32 << 20
#: How much of a mapped file is resident at once.
_WINDOW_BYTES = 8 << 20


def array_chunks(array: np.ndarray) -> Iterator[np.ndarray]:
    for block in _blocks(array, CHUNK):
        yield np.ascontiguousarray(block).reshape(-1)


def _blocks(array: np.ndarray, limit: int) -> Iterator[np.ndarray]:
    """Views of at most `limit` elements that cover `array` in row-major order."""
    if array.size <= limit:
        if array.size:
            yield array
        return
    rows = limit // (array.size // len(array))
    if rows == 0:
        for row in array:
            yield from _blocks(row, limit)
    else:
        for start in range(0, len(array), rows):
            yield array[start : start + rows]


class NpyFile:
    """A .npy file, read with little memory whatever its size."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise UserError("it is not a file" if path.exists() else "there is no such file")
        try:
            self._mapped = np.lib.format.open_memmap(path, mode="r")
        except (ValueError, TypeError, OverflowError, SyntaxError, tokenize.TokenError) as error:
            raise UserError(_why_unreadable(str(error))) from None
        self.path = path
        self.shape, self.dtype = self._mapped.shape, self._mapped.dtype
        self.size = self._mapped.nbytes
        self.holds_numbers = self.dtype.kind in "biufc"

    def chunks(self, in_order: bool = True) -> Iterator[np.ndarray]:
        """Without `in_order` they come as the file has them, which is quicker if column-major."""
        if in_order and not self._mapped.flags.c_contiguous:
            return self._reordered()
        return self._as_stored()

    def _as_stored(self) -> Iterator[np.ndarray]:
        with self.path.open("rb") as file:
            file.seek(self._mapped.offset)
            for start in range(0, self._mapped.size, CHUNK):
                length = min(CHUNK, self._mapped.size - start)
                yield np.frombuffer(file.read(length * self.dtype.itemsize), self.dtype, length)

    def _reordered(self) -> Iterator[np.ndarray]:
        buffer = np.empty(min(self._mapped.size, _SLAB_BYTES // self.dtype.itemsize), self.dtype)
        for block in _blocks(np.asarray(self._mapped), len(buffer)):
            slab = buffer[: block.size]
            self._copy(block, slab.reshape(block.shape))
            # Copies, because the buffer is about to be overwritten.
            yield from map(np.copy, array_chunks(slab))

    def _copy(self, source: np.ndarray, target: np.ndarray) -> None:
        """Pages that have been touched count as this process's memory, so they are handed back."""
        low, high = np.lib.array_utils.byte_bounds(source)
        if high - low <= _WINDOW_BYTES:
            target[...] = source
            assert isinstance(self._mapped.base, mmap.mmap)
            self._mapped.base.madvise(mmap.MADV_DONTNEED)
            return
        slowest = max(axis for axis, length in enumerate(source.shape) if length > 1)
        sources, targets = (np.array_split(whole, 2, slowest) for whole in (source, target))
        for source_half, target_half in zip(sources, targets, strict=True):
            self._copy(source_half, target_half)


def _why_unreadable(cause: str) -> str:
    if "mmap length" in cause:
        return "it is cut short: its header promises more data than it holds. Write it again"
    if "Python objects" in cause:
        return "it holds pickled Python objects, which are never loaded. Save an array of numbers"
    return f"it is not a .npy file ({cause.splitlines()[0][:100]}). Write it with numpy.save"
