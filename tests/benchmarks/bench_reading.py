"""How fast `reformat` and `read` are on a large gridbench log, beside a pyarrow copy."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import BENCHSWEEP, median_seconds, seconds_and_peak_bytes, show

from benchsweep.config.sections import Format, Reading
from benchsweep.store.records import Launch, MeasuredPoint
from benchsweep.tables.normalise import normalise
from benchsweep.tables.sources.launches import parse_launches

ROWS, SAMPLES = 100_000, 20
HEADER = (
    "./gridbenchmark --print-runs\n"
    "Benchmark, Precision, Domain size,,, Blocks,,, Threads,,, Kernel-only execution time\n"
    " , , X, Y, Z, X, Y, Z, X, Y, Z, Average, Median, Minimum, Maximum"
    + "".join(f", Run {run + 1}" for run in range(SAMPLES))
    + "\n"
)
NAMES = [
    f"{stencil}-unstr-{variant}{flag}"
    for stencil in ("hdiff", "laplap")
    for variant in ("naive", "idxvar", "idxvar-kloop", "idxvar-shared", "idxvar-kloop-sliced")
    for flag in ("", "-comp")
]
DAMAGE = ("CUDA error", "\x1b[31mdéfaut\x1b[0m", "7")
COPY = """
import sys, pyarrow.csv as csv, pyarrow.parquet as pq
options = csv.ReadOptions(skip_rows=3, autogenerate_column_names=True)
pq.write_table(csv.read_csv(sys.argv[1], options), sys.argv[2])
"""


def write_log(path, rows, damage_every=None):
    """Every row is another point, which is the costliest case."""
    samples = np.sort(np.random.default_rng(0).integers(15_000, 900_000, (ROWS, SAMPLES)))
    times = np.column_stack([samples.mean(axis=1), samples[:, [10, 0, -1]], samples]).astype(int)
    tails = [(",%10d" * times.shape[1]) % tuple(row) for row in times.tolist()]
    with path.open("w", encoding="latin-1") as file:
        file.write(HEADER)
        for row in range(rows):
            shape = (
                512 + row // 50_000,
                512,
                row // 500 % 100 + 1,
                8,
                508,
                1,
                32,
                row // 20 % 25 + 1,
                1,
            )
            line = f"{NAMES[row % 20]:<36},    double{',%4d' * 9 % shape}{tails[row % ROWS]}"
            damaged = damage_every and row % damage_every == 7
            file.write(f"{line[:150]}{DAMAGE[row % len(DAMAGE)]}\n" if damaged else f"{line}\n")
    return path


def commands(log, folder):
    return (
        [*BENCHSWEEP, "reformat", "-d", log, "-o", folder / "tidy.csv"],
        [*BENCHSWEEP, "read", log, "--unit", "ns", "-o", folder / "tables"],
    )


def large_logs(folder):
    clean = write_log(folder / "clean.csv", ROWS)
    damaged = write_log(folder / "damaged.csv", ROWS, damage_every=1000)
    bare = [sys.executable, "-c", COPY, clean, folder / "copy.parquet"]
    # Both commands import pandas, which takes about as long as the bare copy itself.
    with_pandas = [sys.executable, "-c", f"import pandas{COPY}", *bare[3:]]
    timed = [bare, with_pandas, *commands(clean, folder), *commands(damaged, folder)]
    bare_copy, copy, *times = median_seconds(timed)
    cases = ("reformat", "read", "reformat, 100 damaged rows", "read, 100 damaged rows")
    for case, seconds, target in zip(cases, times, (2, 3, 2, 3), strict=True):
        detail = f"{seconds:.2f} s against {copy:.2f} s, or {bare_copy:.2f} s without pandas"
        show(f"{case} / pyarrow copy", seconds / copy, at_most=target, detail=detail)

    large = write_log(folder / "large.csv", 10 * ROWS, damage_every=1000)
    for case, command, small in zip(cases, commands(large, folder), times[2:], strict=False):
        seconds, peak = seconds_and_peak_bytes(command)
        show(f"{case}: time at 10 times the size", seconds / small, at_most=10)
        show(f"{case}: peak memory / file size", peak / large.stat().st_size, at_most=4)


def tiny_launches():
    def launches():
        return [Launch("one", n, "ok", stdout=b"took %d.5 ms\n" % n) for n in range(10)]

    points = [MeasuredPoint(f"{at}", {"at": at}, "default", "", launches()) for at in range(10_000)]
    fmt = Format(name="pattern", result=r"took (?P<value>\S+) (?P<unit>\w+)")
    start = time.perf_counter()
    normalise(parse_launches(points, {}, fmt), Reading(), "default")
    show("parse and normalise: µs for each of 100,000 launches", (time.perf_counter() - start) * 10)

    start = time.process_time()
    for _ in range(100):
        normalise(parse_launches(points[:5], {}, fmt), Reading(), "default")
    show(
        "the same: CPU ms for a sweep of 50 launches",
        (time.process_time() - start) * 10,
        at_most=100,
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        large_logs(Path(folder))
    tiny_launches()


if __name__ == "__main__":
    main()
