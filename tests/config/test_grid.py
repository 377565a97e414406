import pytest

from benchsweep.config import grid


@pytest.mark.parametrize(
    ("bounds", "spelt"),
    [
        ({"from": 256, "to": 2048, "times": 2}, "256 512 1024 2048"),
        ({"from": 1, "to": 1000, "times": 10}, "1 10 100 1000"),
        ({"from": 8, "to": 2, "times": 0.5}, "8 4 2"),
        ({"from": 1, "to": 3}, "1 2 3"),
        ({"from": 0, "to": 10, "step": 4}, "0 4 8"),
        ({"from": 3, "to": 1, "step": -1}, "3 2 1"),
        ({"from": 0.1, "to": 0.3, "step": 0.1}, "0.1 0.2 0.3"),
        ({"from": 1e3, "to": 1e4, "times": 10}, "1000 10000"),
        ({"from": 0, "to": 1, "step": 1e30}, "0"),
    ],
)
def test_a_range_reaches_its_end_exactly(bounds, spelt):
    assert " ".join(map(str, grid.Range(bounds))) == spelt


def test_grids_unite_and_a_parameter_that_one_lacks_is_null():
    points = grid.expand([{"a": [1, 2]}, {"a": [2, 3]}, {"a": [1], "b": ["x"]}])
    assert [(params["a"], params["b"]) for params, _ in points] == [
        (1, None),
        (2, None),
        (3, None),
        (1, "x"),
    ]
