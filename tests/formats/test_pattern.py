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
