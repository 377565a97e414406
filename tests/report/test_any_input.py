"""Random sweeps, with parameters named like the report's own columns, are all told."""

import random

import pytest

from benchsweep.report.build import SweepSource
from tests.figures.sweeps import build
from tests.report.reports import report_of

CANDIDATES = [["old", "new"], ["a", "b", None], [1, 2, 4], [True, False]]
NAMES = ["outcome", "change", "baseline", "reason", "other", "unbeaten", "kind", "speedup"]


def random_report(results, rng):
    among = rng.choice(["threads", *NAMES])
    per, tune = rng.sample([name for name in NAMES if name != among], 2)
    candidates = [1, 2, 4] if among == "threads" else rng.choice(CANDIDATES)
    grid = {among: candidates, per: rng.choice([[1], ["x", "y"]]), tune: rng.choice([[1], [1, 2]])}
    crashes, parts = rng.choice([0, 0.3, 0.8]), rng.choice([None, ["in", "out"]])

    def seconds(**_):
        times = {part: rng.choice([0.0, 1.0, 1.0, 2.0, 3.0]) for part in parts or ["total"]}
        return None if rng.random() < crashes else times

    compare = {"among": among, "tune": [tune] * (len(grid[tune]) > 1)}
    compare |= rng.choice([{}, {"trade_off": "memory"}])
    baseline = {"baseline": {among: candidates[0]}}
    compare |= rng.choice([{}, baseline, baseline | {"fail_if_slower": "5%"}])
    folder = results / "tables/demo"
    build(folder, grid, seconds, rng.choice([1, 3]), 0.02, lambda **_: rng.randint(0, 9), **compare)
    return report_of(results, SweepSource("demo", "", folder, results))


@pytest.mark.parametrize("seed", range(10))
def test_all_forms_have_the_same_headline_and_no_raw_null(tmp_path, seed):
    made = random_report(tmp_path, random.Random(seed))
    headline = made.text.splitlines()[0].removeprefix("demo: ")
    assert f"**{headline}**" in made.markdown
    assert headline in made.html
    assert not {"None", "nan", "inf", "+nan%", "+inf%"} & set(made.prose.split())
