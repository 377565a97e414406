"""`launches: auto` on simulated and recorded noise, beside a race that ignores the rounds.

The recorded traces are the files in $BENCHSWEEP_CORPUS/noise, with one launch's time a line.
Nothing here depends on this machine's speed.
"""

import os
import sys
from pathlib import Path

import numpy as np
from harness import show

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.decide.machines import found, is_clear, measure, recorded, restless

TRUTH = [1, 1.1, 1.5]
TRIALS = 2000


def machines():
    yield "simulated spells", restless
    corpus = os.environ.get("BENCHSWEEP_CORPUS")
    if not corpus:
        print("BENCHSWEEP_CORPUS is not set, so no recorded trace is replayed.")
    for path in sorted(Path(corpus).glob("noise/*.txt")) if corpus else []:
        yield path.stem, recorded(np.loadtxt(path))


def figures(machine, launches, rounds):
    selection, counts = measure(machine, TRUTH, launches, TRIALS, rounds)
    false = is_clear(measure(machine, [1, 1], launches, TRIALS, rounds)[0])
    return 100 * found(selection).mean(), counts.sum(axis=1).mean(), 100 * false.mean()


def main():
    for name, machine in machines():
        ours, plain = figures(machine, "auto", True), figures(machine, (5, 200), False)
        lines = (
            ("% of trials that find a 10% lead", {"at_least": 95}),
            ("launches a problem", {"at_most": 130}),
            ("% false winners between equals", {"at_most": 5}),
        )
        for (what, target), value, other in zip(lines, ours, plain, strict=True):
            show(f"{name}: {what}", value, **target, detail=f"5 to 200, no rounds: {other:.3g}")


if __name__ == "__main__":
    main()
