"""What is known of one value, and its size in SystemDS's memory and files.

The arithmetic is in doubles and in SystemDS's own order, since truncation makes the order matter.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

UNKNOWN = -1
#: Below this share of non-zeros, SystemDS considers a sparse layout.
SPARSE_BELOW = 0.4
_TEXT_GROWTH = {"csv": 2, "text": 3, "mm": 3, "libsvm": 2.5}


class File(NamedTuple):
    path: str
    format: str


@dataclass(eq=False)
class Matrix:
    """A matrix or frame. Several names may share it."""

    rows: int = UNKNOWN
    cols: int = UNKNOWN
    #: Unknown counts as dense.
    nonzeros: int = UNKNOWN
    #: Where it is read from on first use.
    file: File | None = None
    #: Its size once it is computed or loaded.
    bytes: int | None = None
    references: int = 0

    @property
    def has_shape(self) -> bool:
        return self.rows >= 0 and self.cols >= 0

    @property
    def cells(self) -> int:
        return self.rows * self.cols if self.has_shape else UNKNOWN

    @property
    def sparsity(self) -> float:
        if self.cells <= 0 or self.nonzeros < 0:
            return 1.0
        return min(1.0, self.nonzeros / self.rows / self.cols)

    @property
    def effective_cells(self) -> int:
        return int(self.cells * self.sparsity)

    def size_in_memory(self) -> int:
        dense = 152 + 8 * self.cells
        if self.cells == 0 or self.cols == 1:
            return dense
        rounded = int(self.sparsity * self.rows * self.cols) / self.rows / self.cols
        is_sparse = rounded < SPARSE_BELOW and self._sparse_rows(rounded) < dense
        return self._sparse_rows(self.sparsity) if is_sparse else dense

    def _sparse_rows(self, sparsity: float) -> int:
        if sparsity == 0:
            return 56
        nonzeros = math.ceil(sparsity * self.rows * self.cols)
        filled_rows = min(self.rows, nonzeros)
        return 104 + 8 * self.rows + filled_rows * int(88 + 12 * max(4, nonzeros / filled_rows))

    @property
    def is_sparse_on_disk(self) -> bool:
        dense, *sparse = self._disk_layouts()
        return self.sparsity < SPARSE_BELOW and min(sparse) < dense

    def size_on_disk(self, file_format: str) -> int:
        size, by_rows, by_cells = self._disk_layouts()
        if self.is_sparse_on_disk:
            size = by_cells if self.nonzeros < self.rows else by_rows
        return int(size * _TEXT_GROWTH.get(file_format, 1) + 0.5)

    def _disk_layouts(self) -> tuple[int, int, int]:
        """The binary sizes: dense, as sparse rows, and as a list of cells."""
        header = 17 if self.cells > 2**31 - 1 else 13
        return (
            9 + 8 * self.cells,
            header + 4 * self.rows + 12 * self.nonzeros,
            13 + (12 if self.cols == 1 else 16) * self.nonzeros,
        )


#: Stands for every scalar and list. It is always in memory, and free to scan.
SCALAR = Matrix(1, 1, 1, bytes=0)
