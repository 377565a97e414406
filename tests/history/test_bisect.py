"""The strategy on made-up launches."""

import itertools

import numpy as np

from benchsweep.measure.strategies.bisect import roundest
from tests.history.simulation import Simulation


def noise(spread, spells=0.0):
    """Each spell of 15 launches has a speed of its own."""
    rng = np.random.default_rng(0)
    return iter(np.exp(rng.normal(0, spread, 9000) + rng.normal(0, spells, 600).repeat(15)))


def confirmed(rows):
    return [(row["before"], row["after"]) for row in rows if row["confirmed"]]


def test_two_steps_in_200_commits_are_named_on_a_drifting_machine():
    times = [1] * 57 + [1.31] * 60 + [None] * 26 + [1.31] * 8 + [1.05] * 49
    simulation = Simulation(times, noise(0.05, spells=0.3))
    rows = simulation.run(budget=40)
    assert confirmed(rows) == [(56, 57), (150, 151)]
    assert len(simulation.store) == 40


def test_a_larger_budget_continues_and_a_new_commit_measures_only_itself():
    simulation = Simulation([1] * 37 + [1.5] * 63, itertools.repeat(1))
    (wide,) = simulation.run(budget=4, launches=1)
    assert wide["before"] < 37 <= wide["after"] and wide["unmeasured"] > 0
    assert confirmed(simulation.run(budget=14, launches=1)) == [(36, 37)]
    assert len(simulation.store) == 14
    before = simulation.launches
    simulation.times.append(1.5)
    assert confirmed(simulation.run(budget=14, launches=1)) == [(36, 37)]
    assert simulation.launches - before == len(simulation.store["100"]) == 1


def test_a_change_that_the_next_commit_undoes_is_two_steps():
    rows = Simulation([1] * 9 + [1.2] + [1] * 9, noise(0.01)).run(launches=3)
    assert confirmed(rows) == [(8, 9), (9, 10)]
    assert [row["outcome"] for row in rows] == ["worse", "better"]


def test_the_slight_unevenness_of_commits_is_no_step():
    times = np.exp(np.random.default_rng(1).uniform(-0.02, 0.02, 60) + 0.3 * (np.arange(60) > 40))
    assert confirmed(Simulation(list(times), noise(0.001)).run(launches=3)) == [(40, 41)]


def test_the_roundest_number_has_the_most_trailing_zeros():
    for low, high in itertools.combinations(range(40), 2):
        if high - low > 1:
            assert roundest(low, high) == max(range(low + 1, high), key=lambda it: it & -it)
