import numpy as np
import pytest
from scipy import stats

from benchsweep.decide import statistics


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
    gap, width = first.mean - second.mean, statistics.half_width(first, second, np.array([level]))
    assert [*(gap - width), *(gap + width)] == pytest.approx(
        list(oracle.confidence_interval(1 - 2 * level))
    )
    assert found.value == pytest.approx([np.median(one), np.median(other)])


def test_under_five_observations_the_interval_of_a_value_is_students():
    values = [1.0, 1.1, 1.3]
    spread = stats.t.ppf(0.975, 2) * stats.sem(np.log(values))
    low, high = statistics.interval(estimates(values))
    assert [*low, *high] == pytest.approx([1.1 / np.exp(spread), 1.1 * np.exp(spread)])


def test_equal_observations_have_no_variance_and_one_has_an_unknown_one():
    found = estimates([0.003] * 10, [0.003])
    assert found.variance[0] == 0
    assert np.isnan(found.variance[1])


def test_the_search_for_a_better_series_finds_what_all_pairs_would():
    rng = np.random.default_rng(1)
    problem = rng.integers(20, size=300)
    series = estimates(
        *(
            rng.lognormal(rng.uniform(0, 0.2), rng.uniform(0.005, 0.1), rng.integers(2, 12))
            for _ in problem
        )
    )
    level, allowance = np.full(20, 0.005), rng.choice([0, 0.05], 20)
    one, other = np.nonzero(problem[:, None] == problem)
    width = statistics.half_width(series[one], series[other], level[problem[one]])
    lost = series.mean[one] - series.mean[other] > width + allowance[problem[one]]
    beaten = statistics.beaten_by_any(series, problem, level, allowance)
    assert 50 < beaten.sum() < 250
    assert set(np.flatnonzero(beaten)) == set(one[lost])
