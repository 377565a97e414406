"""Bisecting a real repository, finding steps beside asv and ruptures, and a long history.

A peer is measured if it can be imported. The recorded series need BENCHSWEEP_CORPUS.
"""

import importlib.util
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from harness import BENCHSWEEP, seconds, show
from scipy.ndimage import median_filter
from scipy.signal import lfilter

sys.path.insert(0, str(Path(__file__).parents[2]))

from benchsweep.history.segments import find_shifts
from tests.support.repository import Repo

COMMITS, STEPS, BROKEN, BUDGET = 200, {57: 1.31, 151: 0.8}, range(120, 146), 40
PROGRAM = """
int main(void) {
  volatile unsigned long x = 1;
  for (long i = 0; i < %d; i++) x = x * 3 + 1;
}
"""
LENGTH, TOLERANCE = 200, 5
REVISIONS, SERIES = 5000, 200


def run(folder, sweep):
    (folder / "config.yaml").write_text(yaml.safe_dump({"sweeps": {"s": sweep}}))
    elapsed = seconds([*BENCHSWEEP, "run", "config.yaml"], cwd=folder)
    tables = folder / "results/tables/s"
    return elapsed, *(pd.read_parquet(tables / f"{name}.parquet") for name in ("steps", "summary"))


def bisect(folder):
    work = 5e6 * np.cumprod([STEPS.get(number, 1) for number in range(COMMITS)])
    hashes = Repo(folder).grow(
        {"main.c": "#error" if number in BROKEN else f"// {number}{PROGRAM % loops}"}
        for number, loops in enumerate(work)
    )
    sweep = {
        "params": {"commit": {"git": "..HEAD"}},
        "history": {"over": "commit", "budget": BUDGET},
    }
    sweep |= {"build": "cc -O1 {commit:tree}/main.c -o {exe}", "command": "{exe}"}
    elapsed, steps, summary = run(folder, sweep)
    confirmed = {(it.before, it.after) for it in steps[steps["confirmed"]].itertuples()}
    true = {(hashes[number - 1], hashes[number]) for number in STEPS}
    launches = summary.drop_duplicates("commit")["n_launches"]
    detail = f"{launches.sum()} launches, {elapsed:.0f} s"
    show(f"of 2 steps in {COMMITS} commits, named and confirmed", len(confirmed & true), at_least=2)
    show("other commits confirmed", len(confirmed - true), at_most=0)
    show("commits measured", len(launches), at_most=BUDGET, detail=detail)


def ours(values):
    return [shift.at for shift in find_shifts(np.log(values))]


def asv(values):
    from asv.step_detect import detect_steps

    return [level[0] for level in detect_steps(values.tolist())[1:]]


def pelt(values, penalty=4, smoothing=1):
    """With the noise from first differences. The linear kernel is the squared error, in C."""
    from ruptures import KernelCPD

    scores = np.log(values)
    cost = penalty * np.log(len(scores)) * np.var(np.diff(scores)) / 2
    smooth = median_filter(scores, smoothing, mode="nearest")
    return KernelCPD("linear", min_size=2).fit_predict(smooth, pen=cost)[:-1]


def tuned_pelt(values):
    """The best on the recorded series, of penalties from 2 to 8 with and without a median."""
    return pelt(values, penalty=8, smoothing=3)


PEERS = {asv: "asv", pelt: "ruptures", tuned_pelt: "ruptures"}


def score(detect, series):
    tally = Counter()
    for values, true in series:
        found = detect(values)
        tally.update(found=len(found), true=len(true))
        for at in true:
            if near := [place for place in found if abs(place - at) <= TOLERANCE]:
                found.remove(min(near, key=lambda place: abs(place - at)))
                tally["hits"] += 1
    return tally


def f1(tally):
    return 2 * tally["hits"] / (tally["found"] + tally["true"])


def recorded(path):
    groups = pd.read_csv(path).groupby("series")
    return [(it["value"].to_numpy(), np.flatnonzero(it["is_change"])) for _, it in groups]


def simulated():
    """Five kinds of noise, each series with up to two steps of 2 to 5 standard deviations."""
    rng, series = np.random.default_rng(2), []
    for steps in (0, 1, 2) * 2:
        white = rng.normal(0, 0.02, (5, LENGTH))
        for noise in (
            white[0],
            white[1] + 0.5 * (rng.random(LENGTH) < 0.04),
            lfilter([1], [1, -0.6], white[2]),
            white[3] + np.cumsum(rng.normal(0, 0.003, LENGTH)),
            white[4] + np.linspace(0, 0.08, LENGTH),
        ):
            true = [rng.integers(20, 85), rng.integers(115, 180)][:steps]
            sizes = rng.choice([-5, -3, -2, 2, 3, 5], steps) * noise.std()
            jumps = (size * (np.arange(LENGTH) >= at) for size, at in zip(sizes, true, strict=True))
            series.append((np.exp(noise + sum(jumps)), true))
    return series


def accuracy():
    sets = {"simulated": simulated()}
    if corpus := os.environ.get("BENCHSWEEP_CORPUS"):
        sets |= {path.stem: recorded(path) for path in sorted(Path(corpus).glob("history/*.csv"))}
    peers = [peer for peer, package in PEERS.items() if importlib.util.find_spec(package)]
    for detect in (ours, *peers):
        tallies = {name: score(detect, series) for name, series in sets.items()}
        show(f"F1 on simulated series: {detect.__name__}", f1(tallies.pop("simulated")))
        if tallies:
            show(
                f"F1 on the recorded series: {detect.__name__}",
                f1(sum(tallies.values(), Counter())),
                at_least=0.85 if detect is ours else None,
                detail=", ".join(f"{name} {f1(tally):.2f}" for name, tally in tallies.items()),
            )


def long_history(folder):
    rng = np.random.default_rng(0)
    true = rng.integers(50, REVISIONS - 50, SERIES)
    scores = rng.normal(0, 0.02, (SERIES, REVISIONS)) + 0.2 * (
        np.arange(REVISIONS) >= true[:, None]
    )
    name, revision = np.divmod(np.arange(scores.size), REVISIONS)
    rows = {"name": name, "revision": revision, "time": np.exp(scores.ravel())}
    pd.DataFrame(rows).to_csv(folder / "runs.csv", index=False, float_format="%.5f")
    reading = {"files": "runs.csv", "format": {"name": "table", "value": "time", "unit": "ms"}}
    elapsed, steps, _ = run(folder, reading | {"history": {"over": "revision"}})
    exact = np.sum(true[steps["name"]] == steps["after"])
    detail = f"{len(steps)} steps found, {exact} of the {SERIES} true ones exactly"
    show(
        f"seconds for {REVISIONS:,} revisions by {SERIES} series",
        elapsed,
        at_most=30,
        detail=detail,
    )


def main():
    accuracy()
    for part in (bisect, long_history):
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder))


if __name__ == "__main__":
    main()
