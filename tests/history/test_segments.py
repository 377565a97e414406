import numpy as np
import pytest

from benchsweep.history.segments import find_shifts


def noise(seed, length=200):
    return np.random.default_rng(seed).normal(0, 0.02, length)


def places(scores):
    return [shift.at for shift in find_shifts(scores)]


def step(at, size, length=200):
    return size * (np.arange(length) >= at)


def test_steps_are_found_among_outliers():
    scores = noise(0) + step(60, 0.25) + step(140, -0.12)
    scores[[5, 30, 31, 100, 170]] += 1
    shifts = find_shifts(scores)
    assert [shift.at for shift in shifts] == [60, 140]
    assert [shift.size for shift in shifts] == pytest.approx([0.25, -0.12], abs=0.01)


def test_the_interval_holds_the_true_size():
    found = [find_shifts(noise(seed, 60) + step(30, 0.2, 60)) for seed in range(60)]
    held = [abs(it.size - 0.2) <= it.half_width for shifts in found for it in shifts]
    assert 0.85 <= np.mean(held) < 1


@pytest.mark.parametrize(
    "drift",
    [
        lambda seed: 0,
        lambda seed: np.linspace(0, 0.3, 200),
        lambda seed: np.cumsum(noise(seed + 100)),
        lambda seed: 0.1 * (noise(seed + 100) > 0.01),
    ],
    ids=["none", "trend", "random walk", "two modes"],
)
def test_noise_and_drift_are_seldom_steps(drift):
    assert sum(bool(places(noise(seed) + drift(seed))) for seed in range(20)) <= 2


def test_a_step_shows_on_top_of_a_trend():
    assert places(noise(1) + np.linspace(0, 0.3, 200) + step(90, 0.25)) == [90]


def test_the_newest_value_is_a_step_unless_the_series_has_such_outliers():
    scores = noise(2) + step(199, 0.4)
    assert places(scores) == [199]
    scores[[50, 120]] += 0.4
    assert places(scores) == []


def test_a_count_without_noise_gives_every_one_of_many_steps():
    assert places(0.05 * (np.arange(1000) // 10 % 3)) == list(range(10, 1000, 10))
