import pytest

from benchsweep.config.sections import Format
from benchsweep.errors import UserError
from benchsweep.formats.registry import check_format
from tests.tables.sweeps import measure, point, rows

PROCESS = {"seconds": 0.5, "max_rss": 2048}
OWN = [("peak_memory", "B", 2048), ("time", "s", 0.5)]
SIZE = {"name": "wall", "result": r"(?P<value>\d+)", "unit": "kB", "metric": "size"}
ANY = {"name": "wall", "result": r"(?P<metric>\w+) (?P<value>\S+) (?P<unit>\S+)"}


def read(fmt, **output):
    tables = measure([point({}, PROCESS | output)], fmt)
    return sorted(rows(tables, "metric", "unit", "value")), tables


def test_a_printed_metric_stands_beside_the_processs_own():
    assert read(SIZE, stdout=b"12\n")[0] == sorted([*OWN, ("size", "B", 12_000)])


def test_the_log_is_read_in_place_of_the_output():
    assert ("size", "B", 3000) in read(SIZE, stdout=b"12\n", log=b"3\n")[0]


def test_a_printed_time_never_joins_the_processs():
    values, tables = read(ANY, stdout=b"time 9 s\nload 2 ms\n")
    assert values == [("load", "s", 0.002), *OWN]
    assert "another name" in tables.rejects["reason"][0].as_py()


@pytest.mark.parametrize(
    ("fmt", "output", "words"),
    [
        (SIZE, b"none\n", "No line matches"),
        ("wall", b"x" * 300_000, "file in {out}"),
        ("wall", b"goos: linux\nBenchmarkSort-8 \t100\t 25 ns/op\nPASS\n", "`format: go`"),
    ],
    ids=["missing", "bulky", "harness"],
)
def test_warnings(fmt, output, words):
    values, tables = read(fmt, stdout=output)
    assert values == OWN
    assert words in " ".join(tables.info.warnings)


def test_ordinary_output_is_no_cause_for_a_warning():
    assert not read("wall", stdout=b"one\ntwo\nthree\n")[1].info.warnings


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"unit": "ms"}, "needs `result`"),
        ({"result": r"(?P<value>\d+)", "unit": "ms"}, "metric: size"),
        (SIZE | {"metric": "peak_memory"}, "another name"),
        (SIZE | {"result": r"(?P<n>\d+) (?P<value>\d+)"}, "group 'n'"),
        (SIZE | {"context": "x"}, "no option 'context'"),
    ],
)
def test_options_that_could_mislead_are_refused(options, words):
    with pytest.raises(UserError, match=words):
        check_format(Format.model_validate({"name": "wall"} | options))
