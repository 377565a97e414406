"""Seeded simulations. `pytest -s` prints the rates that docs/verdicts.md quotes."""

import re

import numpy as np
import pytest

from benchsweep.config.sections import Compare
from benchsweep.decide.select import select
from tests.decide.machines import found, is_clear, measure, restless, steady
from tests.decide.making import grid_tables, simulate

RACE = (5, 40)
PROBLEMS = 1000
AT_MOST = 0.05 + 2 * (0.05 * 0.95 / PROBLEMS) ** 0.5

every_way = pytest.mark.parametrize("launches", [10, RACE, "auto"], ids=["fixed", "raced", "auto"])
fixed_and_raced = pytest.mark.parametrize("launches", [10, RACE], ids=["fixed", "raced"])
both_machines = pytest.mark.parametrize("machine", [steady, restless])


def rate(what, hits):
    print(f"\n{what}: {np.mean(hits):.1%}")
    return np.mean(hits)


@every_way
@both_machines
def test_two_equal_candidates_seldom_get_a_clear_winner(machine, launches):
    selection, _ = measure(machine, [1, 1], launches, 5000 if launches == 10 else PROBLEMS)
    assert rate(f"clear among two equal, {machine.__name__}", is_clear(selection)) <= AT_MOST


@fixed_and_raced
def test_nor_do_they_where_the_rounds_are_unknown(launches):
    selection, _ = measure(steady, [1, 1], launches, 5000, rounds=False)
    assert rate("clear among two equal, no rounds", is_clear(selection)) <= AT_MOST


@fixed_and_raced
def test_one_of_ten_equal_candidates_is_seldom_called_slower(launches):
    standings = measure(steady, [1] * 10, launches, 200)[0].ranking["standing"].to_numpy()
    assert rate("slower among ten equal", standings == "slower") <= 0.05


@fixed_and_raced
def test_a_lead_of_a_tenth_among_five_is_clear(launches):
    selection, _ = measure(steady, [1, 1.1, 1.1, 1.1, 1.1], launches, 2000)
    assert rate("a 10% lead is clear", found(selection)) >= 0.95


def test_rounds_and_auto_find_that_lead_through_spells_and_drift():
    def share(launches, rounds=True):
        selection, _ = measure(restless, [1, 1.1, 1.1, 1.1, 1.1], launches, 500, rounds)
        return rate(f"a 10% lead is clear, restless, {launches}, {rounds=}", found(selection))

    assert share(10) > 1.3 * share(10, rounds=False)
    assert min(share(RACE), share("auto")) >= 0.95


def test_racing_names_the_winner_with_a_quarter_of_the_launches():
    selection, counts = measure(steady, 1.15 ** np.arange(20), RACE, 200)
    print(f"\nlaunches of 800: {np.percentile(counts.sum(axis=1), [0, 50, 100])}")
    assert counts.sum(axis=1).max() <= 20 * 40 / 4
    assert found(selection).all()


def test_the_launches_that_a_note_asks_for_mostly_settle_it():
    winners = measure(steady, [1, 1.03], 10, PROBLEMS)[0].winners.to_pylist()
    notes = [row["note"] for row in winners if row["verdict"] == "undecided"]
    asked = int(np.median([int(re.search(r"About (\d+)", note)[1]) for note in notes]))
    verdicts = measure(steady, [1, 1.03], asked, 500)[0].winners["verdict"].to_numpy()
    assert asked < 100
    assert rate(f"settled by {asked} launches", verdicts != "undecided") >= 0.8


@pytest.mark.parametrize("benchmarks", [5, 1000])
def test_a_whole_run_at_the_limit_seldom_fails_the_gate(benchmarks):
    gate = Compare(among=["method"], baseline={"method": 0}, fail_if_slower="5%")
    rng = np.random.default_rng(0)
    runs = [grid_tables(simulate(rng, [1, 1.05], benchmarks, iterations=1)) for _ in range(10)]
    alarms = [select(tables, gate).gate.outcome == "failed" for tables in runs]
    assert sum(alarms) <= 1

    times = simulate(rng, [1, 1], benchmarks, iterations=1)
    times[3, 1] *= 1.3
    selection = select(grid_tables(times), gate)
    assert [re.findall(r"problem=\d+", it) for it in selection.regressions] == [["problem=3"]]
    assert selection.changes["outcome"].to_pylist().count("worse") == 1
