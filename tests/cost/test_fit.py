"""Predicting unmeasured points from measured ones."""

import numpy as np
import pytest

from benchsweep.config.sections import Cost
from benchsweep.cost.fit import UNKNOWN, estimate_launches
from tests.cost.plans import generic, plan_text, rand

CUBIC = Cost(flops="2 * n**3", bytes="8 * n**2")


def measured(law, sizes, **params):
    return [({"n": n, **params}, law(n)) for n in sizes]


def seconds(known, wanted, cost=None, **options):
    return estimate_launches(known, [wanted], cost, **options)[0].seconds


@pytest.mark.parametrize("cost", [CUBIC, None])
def test_each_candidate_gets_its_own_curve(cost):
    known = measured(lambda n: 0.2 + 1e-8 * n**3, [100, 200, 400, 800], method="slow")
    known += measured(lambda n: 0.1 + 1e-6 * n**2, [100, 200, 400, 800], method="fast")
    assert seconds(known, {"n": 2000, "method": "slow"}, cost) == pytest.approx(80.2, rel=0.1)
    assert seconds(known, {"n": 2000, "method": "fast"}, cost) == pytest.approx(4.1, rel=0.1)


def test_a_numeric_candidate_gets_its_own_curve_when_it_is_named():
    laws = {1: lambda n: n, 2: lambda n: 9 * n, 3: lambda n: 2 * n}
    known = [point for v, law in laws.items() for point in measured(law, [1, 2, 4], version=v)]
    assert seconds(known, {"n": 8, "version": 2}, among=["version"]) == pytest.approx(72, rel=0.01)


def test_a_new_numeric_setting_follows_the_trend_of_the_others():
    known = [({"threads": threads}, 8 / threads) for threads in (1, 2, 4)]
    assert seconds(known, {"threads": 8}, among=["threads"]) == pytest.approx(1, rel=0.01)


def test_it_says_what_each_figure_stands_on():
    known = measured(lambda n: n / 10, [10, 20, 40], method="a", depth=1)
    wanted = [{"n": n, "method": "a", "depth": 1} for n in (20, 30, 80, 5)]
    wanted += [{"n": 20, "method": "new", "depth": 1}, {"n": 20, "method": "a", "depth": 2}]
    found = estimate_launches(known, wanted, None)
    assert [one.basis for one in found] == ["fitted"] * 2 + ["extrapolated"] * 3 + ["unknown"]
    assert [one.seconds for one in found[:5]] == pytest.approx([2, 3, 8, 0.5, 2], rel=1e-3)
    assert found[5] == UNKNOWN


def test_with_no_usable_measurement_nothing_is_known():
    assert estimate_launches([], [{"n": 1}], CUBIC) == [UNKNOWN]
    assert estimate_launches([({"n": 1}, float("nan"))], [{"n": 1}], CUBIC) == [UNKNOWN]


def test_one_point_is_enough_only_with_a_cost_model():
    known = [({"n": 10}, 1.0)]
    assert seconds(known, {"n": 20}, Cost(flops="n**3")) == pytest.approx(8)
    assert seconds(known, {"n": 20}) is None


def test_a_sweep_without_parameters_repeats_its_time():
    assert estimate_launches([({}, 3.0)], [{}], None) == [(3.0, "fitted")]


def test_a_candidate_with_one_point_borrows_the_shape_of_the_others():
    known = measured(lambda n: n**2, [1, 2, 4, 8, 16], method="a")
    known.append(({"n": 4, "method": "b"}, 24))
    assert seconds(known, {"n": 8, "method": "b"}) == pytest.approx(96, rel=0.1)


def test_measurements_overrule_a_cost_that_does_not_describe_them():
    known = measured(lambda n: 1e-6 * n**2, [100, 200, 400, 800])
    assert seconds(known, {"n": 8000}, Cost(flops="n")) == pytest.approx(64, rel=0.02)


def test_noise_and_one_disturbed_point_hardly_move_the_curve():
    noise = np.random.default_rng(0).lognormal(0, 0.03, 12)
    noise[5] = 6
    known = [({"n": n}, (0.3 + 1e-4 * n**3) * noise[n // 4 - 1]) for n in range(4, 52, 4)]
    for cost in (CUBIC, None):
        assert seconds(known, {"n": 100}, cost) == pytest.approx(100.3, rel=0.15)


def test_parameters_may_be_zero_null_or_absent():
    known = [({"n": n, "block": None}, 0.05 + n) for n in (0, 0.5, 1, 2)] + [({"other": -3}, 7.0)]
    assert seconds(known, {"n": 4}) == pytest.approx(4.05, rel=0.1)


@pytest.mark.parametrize("cost", [Cost(flops="from_the_log * n"), Cost(plan="missing-{n}.txt")])
def test_a_cost_that_cannot_be_evaluated_yet_is_done_without(cost):
    assert seconds(measured(float, [1, 2, 4]), {"n": 8}, cost) == pytest.approx(8, rel=0.01)


def test_a_plans_estimate_is_scaled_to_the_measurements(tmp_path):
    for n in (100, 400):
        (tmp_path / f"{n}.txt").write_text(plan_text(generic(rand("X", n, n))))
    cost = Cost(plan=str(tmp_path / "{n}.txt"))
    assert seconds([({"n": 100}, 1.0)], {"n": 400}, cost) == pytest.approx(16, rel=0.01)
