import numpy as np
import pytest
from scipy import stats

from benchsweep.config.sections import Compare
from benchsweep.decide.contests.catalogue import Catalogue
from benchsweep.decide.contests.launches import read_launches
from benchsweep.decide.contests.lineup import Lineup
from benchsweep.decide.inference import differences, statistics
from benchsweep.decide.inference.standings import Standings
from benchsweep.decide.roles import Roles
from tests.decide.making import grid_tables


def estimates(*series, resolution=0.0, sign=1):
    lengths = np.array([len(values) for values in series])
    steps = np.full(len(series), resolution)
    return statistics.estimate(np.concatenate(series).astype(float), lengths, steps, sign)


@pytest.mark.parametrize("sizes", [(2, 2), (3, 4), (5, 5), (4, 9), (10, 10), (15, 40), (35, 7)])
@pytest.mark.parametrize("level", [0.025, 0.0005])
def test_the_interval_is_scipys_for_the_trimmed_t_test(sizes, level):
    rng = np.random.default_rng(sizes)
    one, other = rng.lognormal(0.1, 0.05, sizes[0]), rng.lognormal(0, 0.2, sizes[1])
    oracle = stats.ttest_ind(np.log(one), np.log(other), equal_var=False, trim=0.2)
    found = estimates(one, other)
    first, second = found[np.array([0])], found[np.array([1])]
    test = differences.between(first, second, np.array([level]))
    gap, width = test.gap, test.width
    assert [*(gap - width), *(gap + width)] == pytest.approx(
        list(oracle.confidence_interval(1 - 2 * level))
    )
    assert found.value == pytest.approx([np.median(one), np.median(other)])


def test_under_five_observations_the_interval_of_a_value_is_students():
    values = [1.0, 1.1, 1.3]
    spread = stats.t.ppf(0.975, 2) * stats.sem(np.log(values))
    low, high = statistics.interval(estimates(values), np.array([1.1]))
    assert [*low, *high] == pytest.approx([1.1 / np.exp(spread), 1.1 * np.exp(spread)])


def test_equal_observations_have_no_variance_and_one_has_an_unknown_one():
    found = estimates([0.003] * 10, [0.003])
    assert found.variance[0] == 0
    assert np.isnan(found.variance[1])


def test_the_search_for_a_better_series_finds_what_all_pairs_would():
    rng = np.random.default_rng(1)
    truth, noise = rng.uniform(0, 0.2, (20, 15, 1, 1)), rng.uniform(0.005, 0.1, (20, 15, 1, 1))
    times = rng.lognormal(truth, noise, (20, 15, 12, 1))
    judged = judge(grid_tables(times, rng.integers(2, 12, (20, 15))))
    problem, evidence = judged.lineup.contest, judged.evidence
    one, other = np.nonzero(problem[:, None] == problem)
    lost = evidence.differences(one, other, judged.level[problem[one]]).shown_above(0)
    beaten = evidence.beaten_by_any(judged.running, judged.level, drift=0)
    assert 50 < beaten.sum() < 250
    assert set(np.flatnonzero(beaten)) == set(one[lost])


@pytest.mark.parametrize("rounds", [4, 10, 40])
def test_within_rounds_the_interval_is_that_of_the_differences_trimmed_mean(rounds):
    rng = np.random.default_rng(rounds)
    times = rng.lognormal(0, 0.5, rounds) * rng.lognormal([[0], [0.1]], 0.01, (2, rounds))
    test = judge(grid_tables(times[None, :, :, None], rounds=True)).behind
    gaps, kept = np.log(times[1] / times[0]), rounds - 2 * (rounds // 5)
    spread = np.var(stats.mstats.winsorize(gaps, (0.2, 0.2))) * rounds / (kept * (kept - 1))
    quantile = stats.t.isf(0.025 * test.share[0], kept - 1)
    assert [*test.gap, *test.width] == pytest.approx(
        [stats.trim_mean(gaps, 0.2), quantile * spread**0.5]
    )


def judge(tables):
    roles = Roles(["method"], [], ["problem"], "time", "lower")
    lineup = Lineup(Catalogue(tables, roles), "time", "lower")
    return Standings(lineup, read_launches(tables), Compare())
