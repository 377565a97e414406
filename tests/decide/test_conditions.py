import numpy as np
import pytest

from benchsweep.decide.select import select
from tests.decide.making import around, choose, grid_tables, only, series, simulate

PAIR = series(around(1), method="a"), series(around(2), method="b")


@pytest.mark.parametrize("launches", [1, 5])
def test_a_launch_that_is_still_speeding_up(launches):
    falling = list(1 + 0.5 * 0.7 ** np.arange(10))
    selection = choose(series([falling] * launches, method="a"), PAIR[1])
    (warning,) = selection.warnings
    assert "1 series. In method=a," in warning
    assert "warmup" in warning
    assert choose(series([falling[::-1]] * launches, method="a"), PAIR[1]).warnings == []


@pytest.mark.parametrize("launches", [1, 10])
def test_noise_is_not_taken_for_a_warm_up(launches):
    times = simulate(np.random.default_rng(0), [1] * 1000, 1, launches, iterations=10)
    assert select(grid_tables(times), None).warnings == []


@pytest.mark.parametrize(
    ("sitting", "busy"),
    [
        ({"cores": 2, "busy_cores": 0.9, "load": 0.0}, True),
        ({"cores": 2, "busy_cores": 0.1, "load": 3.0}, False),
        ({"cores": 128, "busy_cores": 0.9}, False),
        ({"cores": 4, "load": 6.0}, True),
        ({"cores": None, "busy_cores": None, "load": None}, False),
    ],
)
def test_a_busy_machine(sitting, busy):
    warnings = choose(*PAIR, info={"sittings": [{"id": "s1", **sitting}]}).warnings
    assert ["was busy" in warning for warning in warnings] == [True] * busy


@pytest.mark.parametrize("models", [{"cpu": "Xeon"}, {"gpus": ["A100"]}])
def test_two_models_under_one_label_are_noted(models):
    usual = {"cpu": "EPYC", "gpus": ["V100"]}
    info = {"sittings": [{"id": "s1", **usual}, {"id": "s2", **usual | models}]}
    other = series({"s2": around(2)}, method="b")
    note = only(choose(PAIR[0], other, info=info).winners)["note"]
    assert ("(EPYC; Xeon)" if "cpu" in models else "(A100; V100)") in note
    labelled = choose(PAIR[0], other | {"machine": "other"}, info=info, among=["method", "machine"])
    assert "models" not in only(labelled.winners)["note"]
    assert only(choose(*PAIR, info=info).winners)["note"] == ""
