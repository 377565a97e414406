"""Random sweeps under random keys: a figure is drawn, or is refused with a reason."""

import random
from xml.etree import ElementTree

import pytest

from benchsweep.errors import UserError
from benchsweep.figures import defaults
from benchsweep.figures.data.tables import SweepTables
from benchsweep.figures.render import render
from tests.figures.sweeps import build, drawn

# `x` and `id` are also the names of working columns.
VALUES = {
    "method": [["a", "b", "c"], ["only"], ["$x^2$", "<b>&", "_y" * 90], [1, 2], ["a", None]],
    "x": [[1, 2, 4], [8], [0, 5], [-1.5, 0.25, 1e12], ["small", "large"], [3, None]],
    "block": [[8, 16, 32], [1], ["x", "y"]],
    "id": [[True, False], [True], [True, None]],
}
QUANTITIES = ["time", "memory", "speedup", "slowdown", "ratio", "efficiency", "gflops", "predicted"]


def random_sweep(folder, rng):
    names = ["method", *rng.sample(["x", "block", "id"], rng.randint(0, 3))]
    grid = {name: rng.choice(VALUES[name]) for name in names}
    crashes, zeros = rng.choice([0, 0, 0.3, 0.9]), rng.choice([0, 0, 0, 0.3, 1])
    parts, decades = rng.choice([None, ["in", "out"]]), rng.choice([0, 1, 9])

    def one():
        return 0.0 if rng.random() < zeros else 10 ** (-6 + decades * rng.random())

    def seconds(**_):
        if rng.random() < crashes:
            return None
        return {part: one() for part in parts if rng.random() > crashes / 4} if parts else one()

    compare = {}
    if rng.random() < 0.8:
        compare["among"] = rng.choice([["method"], ["method"], names[:2]])
        compare["tune"] = [name for name in names[2:] if name == "block"]
        named = rng.choice(names)
        compare["baseline"] = rng.choice([None, {named: grid[named][0]}])
    memory = rng.choice([None, lambda **_: rng.randint(1, 10**9)])
    cost = rng.choice([None, {"flops": "1e6", "bytes": "1e5"}, {"flops": "1e6"}])
    build(folder, grid, seconds, rng.choice([1, 3]), 0.05, memory, cost, **compare)
    return [*names, "part", "machine"]


def random_keys(rng, names):
    def some():
        return rng.sample(names, rng.randint(1, 2))

    keys = {"x": some(), "y": rng.choice([some(), rng.choice(QUANTITIES), rng.choice(QUANTITIES)])}
    keys |= {"z": rng.choice(QUANTITIES), "color": some(), "facet": some(), "best": some()[:1]}
    keys |= {"part": rng.choice(["in", "total"]), "log": rng.choice([True, False, "x", "y"])}
    keys |= {"where": f"{rng.choice(names)} != {rng.choice(['null', '1', 'true', repr('a')])}"}
    keys |= {"tuned": False, "top": 1, "against": rng.choice(["first", "baseline"])}
    return {key: value for key, value in keys.items() if rng.random() < 0.2}


KINDS = ["winners", "bars", "lines", "heatmap", "scatter", "scatter3d", "spread", "trace"]
KINDS += ["roofline", "predicted"]
NO_COST = dict.fromkeys(["roofline", "predicted"], "kind")
# For each seed, the kinds that are not drawn: the key that is refused, or that nothing is usable.
NOT_DRAWN = {
    0: dict.fromkeys(KINDS, "empty"),
    1: {"scatter": "y", "scatter3d": "x", "predicted": "where"},
    2: dict.fromkeys(["lines", "spread", "trace"], "part"),
    3: {"scatter3d": "empty", "roofline": "kind"},
    4: {"lines": "part", "scatter": "y", "scatter3d": "part", "roofline": "kind"},
    5: {"winners": "part", **NO_COST},
    6: {},
    7: {"lines": "part", "spread": "y", **NO_COST},
}


@pytest.mark.parametrize("seed", NOT_DRAWN)
def test_a_figure_is_drawn_unless_one_of_its_keys_cannot_be_met(tmp_path, seed):
    rng, not_drawn = random.Random(seed), {}
    names = random_sweep(tmp_path, rng)
    for kind in KINDS:
        try:
            drawing, _ = drawn(tmp_path, kind=kind, **random_keys(rng, names))
        except UserError as error:
            assert error.key[:2] == ("figures", "test")
            not_drawn[kind] = error.key[2]
            continue
        assert max(drawing.figure.get_size_inches()) < 60
        if drawing.figure.axes:
            assert drawing.data["value"].notna().any()
        else:
            not_drawn[kind] = "empty"
    assert not_drawn == NOT_DRAWN[seed]


@pytest.mark.parametrize("seed", range(100, 104))
def test_every_default_figure_is_drawn(tmp_path, seed):
    random_sweep(tmp_path, random.Random(seed))
    names = [figure["name"] for figure in render(tmp_path, None, tmp_path / "out")]
    assert names == list(defaults.choose(SweepTables(tmp_path)))
    for name in names:
        assert ElementTree.parse(tmp_path / "out" / f"{name}.svg").getroot().tag.endswith("svg")
        assert (tmp_path / "out" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
