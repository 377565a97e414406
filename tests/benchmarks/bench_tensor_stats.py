"""The memory and time of `benchsweep tensor-stats` on a 2 GB file, in both memory orders."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import BENCHSWEEP, seconds, seconds_and_peak_bytes, show

from benchsweep.verify.statistics import COLUMNS, DEFAULT

SIDE = 16_000
PLAIN_NUMPY = "import sys, numpy as n; a = n.load(sys.argv[1]); a.max(), a.min(), n.linalg.norm(a)"


def write_header(file, fortran_order):
    header = {"descr": "<f8", "fortran_order": fortran_order, "shape": (SIDE, SIDE)}
    np.lib.format.write_array_header_1_0(file, header)


def tensor_stats(path, statistics):
    command = [*BENCHSWEEP, "tensor-stats", path, "--statistics", ",".join(statistics)]
    return seconds_and_peak_bytes(command)


def main():
    with tempfile.TemporaryDirectory() as folder:
        tiny, large = Path(folder, "tiny.npy"), Path(folder, "large.npy")
        np.save(tiny, np.ones(3))
        rows = np.random.default_rng(0).normal(size=(100, SIDE))
        with large.open("wb") as file:
            write_header(file, fortran_order=False)
            for _ in range(SIDE // len(rows)):
                rows.tofile(file)

        _, base = tensor_stats(tiny, COLUMNS)
        plain = seconds([sys.executable, "-c", PLAIN_NUMPY, large])
        elapsed, _ = tensor_stats(large, DEFAULT)
        show("default statistics: time over NumPy's with the file in memory", elapsed / plain)
        for order, fortran_order in (("row-major", False), ("column-major", True)):
            with large.open("r+b") as file:
                write_header(file, fortran_order)
            elapsed, peak = tensor_stats(large, COLUMNS)
            show(
                f"all twelve, {order}: MB more than for a tiny file",
                (peak - base) / 1e6,
                at_most=100,
                detail=f"{elapsed:.1f} s, {peak / 1e6:.0f} MB in all",
            )


if __name__ == "__main__":
    main()
