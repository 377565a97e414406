"""Selecting among 100,000 problems, beside the same test done by SciPy one problem at a time."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import show
from scipy import stats

sys.path.insert(0, str(Path(__file__).parents[2]))

from benchsweep.config.sections import Compare
from benchsweep.decide.select import select
from tests.decide.making import grid_tables, simulate

PROBLEMS = 100_000
TRUTH = [1, 1.02, 1.1, 1.3, 2]
SCIPY_PROBLEMS = 200


def select_seconds(times, rounds=False):
    tables = grid_tables(times, rounds=rounds)
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        select(tables, Compare(among=["method"], baseline={"method": 0})).save(Path(folder))
    return time.perf_counter() - start


def scipy_seconds(times):
    start = time.perf_counter()
    for problem in np.log(np.median(times, axis=3)):
        for rival in problem[1:]:
            stats.ttest_ind(rival, problem[0], equal_var=False, trim=0.2)
    return time.perf_counter() - start


def main():
    times = simulate(np.random.default_rng(0), TRUTH, PROBLEMS, iterations=1)
    select_seconds(times[:10])
    tenth, whole = select_seconds(times[: PROBLEMS // 10]), select_seconds(times)
    looped = scipy_seconds(times[:SCIPY_PROBLEMS]) * PROBLEMS / SCIPY_PROBLEMS
    size = f"{len(TRUTH)} candidates, {times.size:,} launches"
    show(f"seconds to select and save {PROBLEMS:,} problems", whole, at_most=10, detail=size)
    show("that time over the time for a tenth of them", whole / tenth, at_most=15)
    show("with rounds, over without", select_seconds(times, rounds=True) / whole, at_most=2)
    small = 1000 * min(select_seconds(times[:2], rounds=True) for _ in range(10))
    show("milliseconds to select and save two problems", small, at_most=100)
    detail = f"extrapolated from {SCIPY_PROBLEMS} problems"
    show("SciPy's test alone, in a loop, over ours", looped / whole, at_least=20, detail=detail)


if __name__ == "__main__":
    main()
