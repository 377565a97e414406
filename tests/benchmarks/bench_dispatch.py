"""A selector among four GPU schedules for sparse matrix times vector, on matrices left out."""

import contextlib
import json
import os
import runpy
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from harness import show

from benchsweep import pipeline
from benchsweep.config.project import load_project

SHAPE = ["rows", "cols", "nnzs"]
CONFIG = """
sweeps:
  spmv:
    files: times.csv
    format: {name: table, value: time_ms, unit: ms}
    compare: {among: [schedule]}
    dispatch: {}
"""


def fitted(times):
    """The exported function, and its JSON."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        times.to_csv("times.csv", index=False)
        Path("config.yaml").write_text(CONFIG)
        done = pipeline.run(load_project(Path("config.yaml"), {}), skip=pipeline.DRAWING)
        assert not done.failures, done.failures
        files = Path("results/dispatch/spmv/pick")
        return runpy.run_path(f"{files}.py")["pick"], json.loads(Path(f"{files}.json").read_text())


def main():
    if not (corpus := os.environ.get("BENCHSWEEP_CORPUS")):
        raise SystemExit("Set BENCHSWEEP_CORPUS to a folder that has dispatch/spmv.csv.")
    times = pd.read_csv(Path(corpus, "dispatch/spmv.csv"))
    started = time.process_time()
    _, facts = fitted(times)
    seconds = time.process_time() - started
    rules = json.dumps(facts["tree"]).count('"if"')
    detail = f"{rules} tests, {facts['problems']:,} matrices, {seconds:.1f} s"
    show("Slowdown that pick.json states", facts["slowdown"], at_most=1.09, detail=detail)
    show("  of one schedule everywhere", facts["single_slowdown"])

    table = times.pivot_table("time_ms", SHAPE, "schedule")
    fold, logs = np.random.default_rng(1).permutation(len(table)) % 5, []
    for number in range(5):
        pick, _ = fitted(table[fold != number].stack().rename("time_ms").reset_index())
        for shape, row in table[fold == number].iterrows():
            schedule = pick(**dict(zip(SHAPE, shape, strict=True)))["schedule"]
            logs.append(np.log(row[schedule] / row.min()))
    show("Slowdown of pick.py on the fifth that it never saw", np.exp(np.mean(logs)), at_most=1.09)


if __name__ == "__main__":
    main()
