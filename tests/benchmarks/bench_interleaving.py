"""A function against its twin and against 5% more work, while two busy loops come and go.

`bench_interleaving.py [TRIALS]`. Launches one after another and interleaved ones get the same
load, trial by trial.
"""

import contextlib
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import yaml
from harness import BENCHSWEEP, seconds, show

TRIALS = int(sys.argv[1]) if sys.argv[1:] else 16
WAYS = {"one after another": {}, "interleaved and pinned": {"interleave": True, "pin": 1}}
TRIALS_A_RUN = 4

FUNCTION = """
def make(work, trial):
    steps = range(21_000 if work == "more" else 20_000)

    def call():
        total = 0
        for step in steps:
            total += step * step
    return call
"""
BUSY_LOOP = """
import random, time
while True:
    time.sleep(random.expovariate(1 / 0.5))
    until = time.monotonic() + random.expovariate(1 / 0.5)
    while time.monotonic() < until:
        pass
"""


@contextlib.contextmanager
def busy_loops():
    loops = [subprocess.Popen([sys.executable, "-c", BUSY_LOOP]) for _ in range(2)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def verdicts(folder, keys, trials):
    """The winners of `base` against each of its rivals alone, from the same launches."""
    measured = {
        "function": "work:make",
        "params": {"work": ["base", "twin", "more"], "trial": list(trials)},
        "launches": 10,
        "iterations": 30,
        "compare": {"among": ["work"]},
        "figures": {},
    }
    duels = {
        rival: {
            "combine": ["measured"],
            "where": f"work in ['base', '{rival}']",
            "compare": {"among": ["work"]},
            "figures": {},
        }
        for rival in ("more", "twin")
    }
    config = {"sweeps": {"measured": measured | keys, **duels}}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    seconds([*BENCHSWEEP, "run", "config.yaml"], cwd=folder)
    tables = folder / "results" / "tables"
    return pd.concat(
        pd.read_parquet(tables / rival / "winners.parquet").assign(rival=rival) for rival in duels
    )


def main():
    found = {way: [] for way in WAYS}
    with tempfile.TemporaryDirectory() as name, busy_loops():
        folder = Path(name)
        (folder / "work.py").write_text(FUNCTION)
        for first in range(0, TRIALS, TRIALS_A_RUN):
            trials = range(first, min(first + TRIALS_A_RUN, TRIALS))
            for way in random.sample(list(WAYS), len(WAYS)):
                found[way].append(verdicts(folder, WAYS[way], trials))
    for way, keys in WAYS.items():
        winners = pd.concat(found[way])
        clear = winners[winners["verdict"] == "clear"]
        slower = ((clear["rival"] == "more") & (clear["work"] == "base")).sum()
        twin = ((clear["rival"] == "twin") & (clear["work"] == "twin")).sum()
        either = (clear["rival"] == "twin").sum()
        at_least, at_most = (0.8, 0.05) if keys else (None, None)
        detail = f"{slower} of {TRIALS}"
        show(f"5% more work shown slower: {way}", slower / TRIALS, None, at_least, detail)
        detail = f"{twin} of {TRIALS}; either of the two in {either}"
        show(f"the twin wins: {way}", twin / TRIALS, at_most, detail=detail)


if __name__ == "__main__":
    main()
