"""Seeded simulations. `pytest -s` prints the rates that docs/verdicts.md quotes."""

import re

import numpy as np
import pytest

from benchsweep.config.sections import Compare
from benchsweep.decide.looks import looks
from benchsweep.decide.racing import still_racing
from benchsweep.decide.select import select
from tests.decide.making import grid_tables, simulate

COMPARE = Compare(among=["method"])
RACE = (5, 40)
PROBLEMS = 2000
AT_MOST = 0.05 + 2 * (0.05 * 0.95 / PROBLEMS) ** 0.5

both_ways = pytest.mark.parametrize("race", [None, RACE], ids=["fixed", "raced"])


def run(truth, race, problems=PROBLEMS, launches=10):
    """The selection, each series' launch count, and all the times that could have been drawn."""
    times = simulate(np.random.default_rng(7), truth, problems, race[1] if race else launches, 3)
    counts = np.full(times.shape[:2], race[0] if race else launches)
    for look in looks(race)[1:] if race else []:
        wanted = still_racing(grid_tables(times, counts), COMPARE, race)
        counts.flat[list(map(int, wanted))] = look
    return select(grid_tables(times, counts), COMPARE, race), counts, times


def column(table, name):
    return np.array(table[name].to_pylist())


def rate(what, hits):
    print(f"\n{what}: {np.mean(hits):.1%}")
    return np.mean(hits)


@both_ways
def test_two_equal_candidates_seldom_get_a_clear_winner(race):
    winners = run([1, 1], race)[0].winners
    assert rate("clear among two equal", column(winners, "verdict") == "clear") <= AT_MOST


@both_ways
def test_one_of_ten_equal_candidates_is_seldom_called_slower(race):
    ranking = run([1] * 10, race, problems=500)[0].ranking
    assert rate("slower among ten equal", column(ranking, "standing") == "slower") <= 0.05


@both_ways
def test_a_lead_of_a_tenth_among_five_is_clear(race):
    winners = run([1, 1.1, 1.1, 1.1, 1.1], race)[0].winners
    found = (column(winners, "verdict") == "clear") & (column(winners, "method") == 0)
    assert rate("a 10% lead is clear", found) >= 0.95


def test_racing_names_the_same_winner_with_a_quarter_of_the_launches():
    selection, counts, times = run(1.15 ** np.arange(20), RACE, problems=200)
    fixed = select(grid_tables(times), COMPARE).winners
    print(f"\nlaunches of 800: {np.percentile(counts.sum(axis=1), [0, 50, 100])}")
    assert counts.sum(axis=1).max() <= 20 * 40 / 4
    assert selection.winners["method"] == fixed["method"]
    assert set(column(selection.winners, "verdict")) == {"clear"}


def test_the_launches_that_a_note_asks_for_mostly_settle_it():
    winners = run([1, 1.03], None)[0].winners.to_pylist()
    notes = [row["note"] for row in winners if row["verdict"] == "undecided"]
    asked = int(np.median([int(re.search(r"About (\d+)", note)[1]) for note in notes]))
    verdicts = column(run([1, 1.03], None, problems=500, launches=asked)[0].winners, "verdict")
    assert asked < 100
    assert rate(f"settled by {asked} launches", verdicts != "undecided") >= 0.8
