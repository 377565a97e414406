"""Spaces against plain enumeration, and where that is impossible against arithmetic."""

import math
import random

import pytest

from benchsweep.config.expressions import Expression
from benchsweep.config.grid import Range, expand
from benchsweep.search import constraints
from benchsweep.search.axes import SearchAxis
from benchsweep.search.bounds import Span, can_hold, exactly
from benchsweep.search.constraints import parsed
from benchsweep.search.problems import descriptive
from tests.search.recorded import Recorded, replay, space_of

GRIDS = [
    {"kind": ["a", "b"], "x": [0, 1, 2, 3, 4, 6], "y": [0, 2, 3, 8], "z": [1, "auto"]},
    {"kind": ["b", "c"], "x": [4, 6, 9], "y": [2, 5], "z": [1]},
    {"kind": ["plain"]},
]


@pytest.mark.parametrize(
    "where",
    [
        "true",
        "y != 0 and x % y == 0",
        "kind == 'plain' or (1 < x <= 4 and z == 1)",
        "not (kind in ['a', 'c'] and x > y) or z == 'auto'",
    ],
)
def test_a_small_space_is_counted_exactly_and_used_up(where):
    keeps, space = Expression(where), space_of(*GRIDS, where=where)
    allowed = [params for params, _ in expand(GRIDS) if keeps(params)]
    assert space.size == (len(allowed), True)
    tried = replay(space, lambda configuration: 1 + sum(configuration), seed=1, budget=1000)
    assert sorted(map(repr, map(space.params, tried))) == sorted(map(repr, allowed))


def test_a_trillion_under_tight_constraints_is_counted_and_drawn_from():
    axis = Range({"from": 1, "to": 100})
    where = "a * b == 360 and c == d + 1 and e % 25 == 0 and f < e"
    space = space_of(dict.fromkeys("abcdef", axis), where=where)
    factorings = sum(360 % a == 0 and 360 // a <= 100 for a in axis)
    assert space.size == (factorings * 99 * (24 + 49 + 74 + 99), True)
    assert all(Expression(where)(space.params(it)) for it in space.sample(50, random.Random(1)))


@pytest.mark.parametrize(
    ("where", "total"),
    [
        # The ways to share 2**8 and 3 among four, and to cut 12 in four.
        ("a * b * c * d == 768", math.comb(11, 3) * 4),
        ("a + b + c + d == 12", math.comb(11, 3)),
        ("a * b * c * d == 1009", 0),
    ],
)
def test_what_random_draws_would_never_hit_is_found_by_bounds(monkeypatch, where, total):
    monkeypatch.setattr(constraints, "MAX_TESTS", 60_000)
    up, down = Range({"from": 1, "to": 1000}), Range({"from": 1000, "to": 1, "step": -1})
    space = space_of({"a": up, "b": down, "c": list(up), "d": up}, where=where)
    assert space.size == (total, True)
    assert all(it in space for it in space.sample(total, random.Random(1)))


def test_bounds_rule_nothing_out_that_holds():
    chance = random.Random(1)

    def term(depth):
        if not depth or chance.random() < 0.3:
            return chance.choice(["a", "b", "a", "b", "0", "2", "6", "0.5"])
        sign = chance.choice(["+", "-", "*", "*", "/", "//", "%"])
        return f"({term(depth - 1)} {sign} {term(depth - 1)})"

    refused = 0
    for _ in range(1500):
        text = f"{term(2)} {chance.choice(['<', '<=', '==', '==', '>', '!='])} {term(1)}"
        a, low = chance.randint(-4, 6), chance.randint(-4, 6)
        if not can_hold(parsed(text), {"a": exactly(a), "b": Span(low, low + 3, 1)}):
            refused += 1
            for b in range(low, low + 4):
                assert not eval(text, {"a": a, "b": b}), (text, a, b)
    assert refused > 300


@pytest.mark.parametrize("bounds", [(1, 10**6, 1), (90, 10, -5), (0.5, 3, 0.25)])
def test_a_value_is_found_in_a_range(bounds):
    values = Range(dict(zip(("from", "to", "step"), bounds, strict=True)))
    axis, last = SearchAxis.of("x", [{"x": values}]), len(values) - 1
    assert [axis.code(values[at]) for at in (0, 3, last)] == [0, 3, last]
    assert [axis.code(it) for it in (-1, 1.1, 10**7, None, True)] == [None] * 5


def test_the_size_of_what_cannot_be_listed_is_an_estimate():
    names = "abcdefgh"
    space = space_of(dict.fromkeys(names, Range({"from": 1, "to": 30})), where=" < ".join(names))
    assert not space.size.is_exact
    assert space.size.total == pytest.approx(math.comb(30, 8), rel=0.4)
    assert str(space.size).startswith("about ")


def test_the_model_finds_a_narrow_optimum_among_a_trillion():
    space = space_of(dict.fromkeys("abcdefghijkl", range(10)), where="a + b <= 14")

    def cost(configuration):
        p = space.params(configuration)
        if p["d"] > 7:
            return math.inf
        return 1 + abs(p["a"] - 7) + abs(p["b"] - 2) + abs(p["c"] - p["d"] - 3) + p["e"] / 2

    # One in 20,000 costs 1, and one in 1,000 at most 2.
    assert min(replay(space, cost, seed=1, budget=80).values()) <= 2


def test_the_best_of_other_problems_come_first_if_they_are_allowed_here():
    space = space_of({"x": range(50), "y": range(50)}, where="x < 40")
    elsewhere = [{(45, 1): 1.0, (3, 4): 2.0, (9, 9): math.inf}, {(7, 7): 5.0}]
    assert list(replay(space, sum, seed=1, budget=2, elsewhere=elsewhere)) == [(3, 4), (7, 7)]


def test_only_what_describes_a_named_candidate_follows_it():
    named = [{"variant": ["a"], "level": [3], "n": [1, 2]}, {"variant": ["b"], "n": [1, 2]}]
    assert descriptive(named, {"variant"}) == ["level"]
    assert descriptive([{"n": [64], "tile": [8]}, {"n": [512], "tile": [32]}], {"tile"}) == []


def test_recorded_spaces_have_their_sizes_and_are_searched_well(corpus):
    spaces = list(map(Recorded, sorted((corpus / "spaces").glob("*.csv.gz"))))
    assert [it.space.size for it in spaces] == [(len(it.times), True) for it in spaces]

    shares = [it.share_of_best(replay(it.space, it.cost, 1, 100).values()) for it in spaces[1:4]]
    assert sum(shares) / len(shares) > 0.9
