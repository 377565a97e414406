"""How often a whole run fails `fail_if_slower: 5%` where every benchmark is exactly 5% slower."""

import sys
from pathlib import Path

from harness import show

sys.path.insert(0, str(Path(__file__).parents[2]))

from benchsweep.config.sections import Compare
from tests.decide.machines import measure, steady

GATE = Compare(among=["method"], baseline={"method": 0}, fail_if_slower="5%")


def main():
    for benchmarks, runs in ((5, 400), (1000, 200)):
        alarms = suspects = 0
        for seed in range(runs):
            selection, _ = measure(steady, [1, 1.05], 10, benchmarks, compare=GATE, seed=seed)
            alarms += selection.gate.outcome == "failed"
            suspects += (selection.changes["change_low"].to_numpy() > 0.05).any()
        detail = f"{runs} runs; testing each by itself: {100 * suspects / runs:.3g}"
        what = f"% false alarms with {benchmarks:,} benchmarks"
        show(what, 100 * alarms / runs, at_most=5, detail=detail)


if __name__ == "__main__":
    main()
