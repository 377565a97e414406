import pytest

from benchsweep.config.sections import Format
from benchsweep.errors import UserError
from benchsweep.formats.registry import check_format
from tests.tables.sweeps import measure, point, rows


def test_context_applies_to_the_results_after_it():
    fmt = {
        "name": "pattern",
        "context": r"^size (?P<gridSize>\d+)",
        "result": r"(?P<phase>\w+) (?P<part>\w+): (?P<value>\S+) (?P<unit>\S+)",
    }
    text = (
        "size 8\nwarmup f: 9 s\nrun f: 1.5 ms\nrun f: 2500 µs\nsize 16\nrun f: 3 GB/s\nrun g: 1 xs"
    )
    tables = measure([point({}, text)], fmt)
    assert rows(tables, "grid_size", "part", "metric", "unit", "value", "n_samples") == [
        (8, "f", "time", "s", 0.002, 2),
        (16, "f", "rate", "B/s", 3e9, 1),
        (16, "g", "time", "xs", None, 0),
    ]
    assert "'xs' is not a unit of time" in tables.rejects["reason"][0].as_py()


def test_a_named_metric_may_have_any_unit_and_be_negative():
    fmt = {"name": "pattern", "result": r"=(?P<value>\S+)", "unit": "dB", "metric": "gain"}
    assert rows(measure([point({}, "a=-3 b=-5")], fmt), "value", "unit") == [(-4, "dB")]


@pytest.mark.parametrize(
    ("options", "key"),
    [
        ({"unit": "s"}, "result"),
        ({"result": "(", "unit": "s"}, "result"),
        ({"result": r"\d+", "unit": "s"}, "result"),
        ({"result": 5}, "result"),
        ({"result": "(?P<value>.)"}, "unit"),
        ({"result": "(?P<value>.)", "unit": "msek"}, "unit"),
        ({"result": "(?P<value>.)", "unit": "s", "context": "["}, "context"),
        ({"result": "(?P<value>.)", "units": "s"}, "units"),
    ],
)
def test_bad_options_name_their_key(options, key):
    with pytest.raises(UserError) as caught:
        check_format(Format(name="pattern", **options))
    assert caught.value.key == ("format", key)


def test_a_later_line_fails_a_result_or_is_pointed_out():
    fmt = {"name": "pattern", "result": r"nb=(?P<nb>\d+) (?P<value>\S+)", "unit": "Gflops"}
    launches = [point({}, "nb=1 40\nPASSED\nnb=2 50\n---\nresidual FAILED\nnb=3 30\n")]
    assert "add `failed: FAILED`" in measure(launches, fmt).info.warnings[0]
    tables = measure(launches, fmt | {"failed": "FAILED"})
    assert rows(tables, "nb", "status") == [(1, "ok"), (2, "failed"), (3, "ok")]


def test_a_failure_that_names_its_result_fails_that_one():
    fmt = {"name": "pattern", "result": r"(?P<how>\w) (?P<value>\d)", "unit": "s"}
    tables = measure(
        [point({}, "a 1\nb 2\nbad: a\nbad: c\n")], fmt | {"failed": r"bad: (?P<how>\w)"}
    )
    assert rows(tables, "how", "status") == [("a", "failed"), ("b", "ok"), ("c", "failed")]


def test_groups_may_be_candidates_with_a_count():
    result = r"(?P<calls>\d+) calls: (?P<old_ms>\S+) (?P<new_ms>\S+)"
    fmt = {
        "name": "pattern",
        "result": result,
        "candidates": ["old_ms", "new_ms"],
        "divide_by": "calls",
    }
    tables = measure([point({}, "4 calls: 8 2\n")], fmt)
    assert rows(tables, "candidate", "value") == [("new", 0.0005), ("old", 0.002)]
