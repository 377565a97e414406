"""A function against its twin and against 5% more work, while two busy loops come and go.

`bench_interleaving.py [TRIALS]`. Both ways of launching get the same load, trial by trial.
"""

import contextlib
import io
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import yaml
from harness import show

from benchsweep import pipeline
from benchsweep.config.project import load_project

TRIALS = int(sys.argv[1]) if sys.argv[1:] else 20
WAYS = {"one after another": {}, "interleaved and pinned": {"interleave": True, "pin": 1}}

FUNCTION = """
from itertools import repeat

def make(work, trial):
    steps = 10_500 if work == "more" else 10_000

    def call():
        state = 1.0
        for _ in repeat(None, steps):
            state = state * 0.5 + 1.0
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


def losers(keys, trial):
    """What is shown slower than the leader among all three."""
    sweep = {
        "function": "work:make",
        "python": f"{sys.executable} -S",
        "params": {"work": ["base", "twin", "more"], "trial": trial},
        "launches": 10,
        "iterations": 30,
        "compare": {"among": ["work"]},
    }
    Path("config.yaml").write_text(yaml.safe_dump({"sweeps": {"s": sweep | keys}}))
    with contextlib.redirect_stderr(io.StringIO()):
        done = pipeline.run(load_project(Path("config.yaml"), {}), ["figure", "report"])
    assert not done.failures
    ranking = pd.read_parquet("results/tables/s/ranking.parquet")
    return set(ranking.loc[ranking["standing"] == "slower", "work"])


def main():
    found = {way: [] for way in WAYS}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), busy_loops():
        Path("work.py").write_text(FUNCTION)
        for trial in range(TRIALS):
            for way in random.sample(list(WAYS), len(WAYS)):
                found[way].append(losers(WAYS[way], trial))
    for way, keys in WAYS.items():
        more, base, twin = (
            sum(work in slower for slower in found[way]) for work in ("more", "base", "twin")
        )
        at_least, at_most = (0.8, 0.05) if keys else (None, None)
        show(f"5% more work shown slower: {way}", more / TRIALS, None, at_least, f"of {TRIALS}")
        detail = f"and it loses {twin / TRIALS:.2g}"
        show(f"the twin wins: {way}", base / TRIALS, at_most, detail=detail)


if __name__ == "__main__":
    main()
