import statistics

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchsweep import columns
from benchsweep.errors import UserError
from benchsweep.store.records import Sitting
from tests.tables.sweeps import BY_PART, TOOK, crash, measure, point, rows

GOOD = "took 5 ms"
HANG = {"outcome": "timeout", "message": "no end after 1 s"}


@pytest.mark.parametrize(
    ("outputs", "status", "failed", "words"),
    [
        ([GOOD, GOOD], "ok", 0, None),
        ([GOOD, crash(), GOOD], "flaky", 1, "exit status 3"),
        ([GOOD, crash()], "failed", 1, "exit status 3"),
        ([crash(stdout=b"took 1 ms")], "failed", 1, "exit status 3"),
        ([crash(), HANG], "timeout", 2, "no end"),
        ([GOOD, GOOD, HANG], "flaky", 1, "no end"),
        (["took nan ms"], "invalid", 1, "nan ms is not a usable time"),
        (["took inf ms"], "invalid", 1, "inf"),
        (["took 1e999 ms"], "invalid", 1, "inf"),
        (["took -2 ms"], "invalid", 1, "-2 ms"),
        (["took long ms"], "invalid", 1, "'long' is not a number"),
        (["took 1,234 ms"], "invalid", 1, "could be 1234 or 1.234"),
        (["hello"], "invalid", 1, "ends with: hello"),
        ([{"stderr": b"took 5 ms"}], "invalid", 1, "standard error"),
        ([b"\xff\xfe\x81\x00\x9d"], "invalid", 1, "no result line"),
        ([b"\xff\x81 caf\xe9\ntook 5 ms"], "ok", 0, None),
        ([b"\xff\xfe\x00\x80 took 5 ms"], "ok", 0, None),
        ([GOOD, "", GOOD], "flaky", 1, "printed nothing"),
        (["took 0 ms"], "ok", 0, None),
    ],
)
def test_status(outputs, status, failed, words):
    (row,) = measure([point({"a": 1}, *outputs)]).summary.to_pylist()
    assert (row["status"], row["n_failed"], row["n_launches"]) == (status, failed, len(outputs))
    assert (row["value"] is not None) == (status in columns.USABLE_STATUSES)
    assert row["message"] is None if words is None else words in row["message"]


def test_a_bad_iteration_is_rejected_and_its_launch_stands():
    points = [point({"a": 1}, "took 4 ms\ntook nan ms\ntook 6 ms")]
    tables = measure(points)
    assert rows(tables, "status", "value", "n_samples") == [("ok", 0.005, 2)]
    assert [tables.rejects[key][0].as_py() for key in ("file", "line")] == ["launch 0 of a=1", 2]
    assert tables.info.commands == {"launch 0 of a=1": "again"}
    assert "rejects.csv" in tables.info.warnings[0]
    with pytest.raises(UserError, match="nan ms"):
        measure(points, strict=True)


def test_a_failed_launch_counts_against_every_series_of_its_point():
    both = "up n=1 1\ndown n=2 2"
    tables = measure([point({"a": 1}, both, crash(), both), point({"a": 2}, both)], BY_PART)
    assert rows(tables, "a", "part", "status") == [
        (1, "up", "flaky"),
        (1, "down", "flaky"),
        (2, "up", "ok"),
        (2, "down", "ok"),
    ]
    assert set(tables.samples["launch"].to_pylist()) == {0, 2}
    assert list(tables.info.commands) == tables.summary["series"].to_pylist()[:2]


def test_a_series_missing_from_some_launches_fails_alone():
    tables = measure([point({}, "up n=1 1\ndown n=1 2", "up n=1 1", "up n=1 1")], BY_PART)
    assert rows(tables, "part", "status", "n_failed") == [("up", "ok", 0), ("down", "invalid", 2)]


def test_a_point_without_series_keeps_its_row_whatever_where_asks_of_the_log():
    points = [point({"a": 1}, "up n=1 1\nup n=2 1"), point({"a": 2}, crash(), crash())]
    tables = measure(points, BY_PART, where="n == 2")
    assert rows(tables, "a", "n", "part", "status") == [
        (1, 2, "up", "ok"),
        (2, None, "total", "failed"),
    ]


def test_when_all_failed_the_error_is_not_hidden_by_unknown_parameters():
    tables = measure([point({"a": 1}, crash())], BY_PART, derive={"m": "n * 2"}, where="m > 1")
    assert rows(tables, "message") == [("exit status 3",)]


def test_wall_gives_time_and_memory():
    tables = measure([point({}, {"seconds": 0.5, "max_rss": 2048})], "wall")
    assert rows(tables, "metric", "unit", "value") == [
        ("peak_memory", "B", 2048),
        ("time", "s", 0.5),
    ]


def test_a_function_keeps_warm_up_and_its_answer():
    timing = {"warmup": [9000], "steady": [1000, 3000], "calls": 1}
    launch = {"timings": {"f": timing, "b": timing}, "answer": {"version": 1}}
    tables = measure([point({}, launch)], None)
    assert rows(tables, "part", "value", "n_samples") == [("f", 2e-6, 2), ("b", 2e-6, 2)]
    assert tables.samples["phase"].to_pylist() == ["warmup", "steady", "steady"] * 2
    assert tables.samples["iteration"].to_pylist() == [0, 1, 2] * 2
    assert list(tables.answers.values()) == [{"version": 1}] * 2


def test_a_renamed_part_keeps_its_answer():
    launch = {"timings": {"f": {"warmup": [], "steady": [1]}}, "answer": {"parts": {"f": []}}}
    tables = measure([point({}, launch)], None, rename={"part": {"f": "forward"}})
    assert rows(tables, "part") == [("forward",)]
    assert list(tables.answers.values()) == [{"parts": {"forward": []}}]


def test_different_hardware_under_one_label_is_named():
    sittings = {"one": Sitting("one", cpu="Xeon"), "two": Sitting("two", cpu="Epyc")}
    first = point({"a": 1}, GOOD)
    mixed = measure([first, point({"a": 2}, GOOD, sitting="two")], sittings=sittings)
    apart = measure([first, point({"a": 2}, GOOD, sitting="two", machine="b")], sittings=sittings)
    assert "Epyc; Xeon" in mixed.info.warnings[0]
    assert not apart.info.warnings


def test_two_units_in_one_series_are_refused():
    fmt = {"name": "pattern", "result": r"(?P<value>\d+) (?P<unit>\S+)"}
    with pytest.raises(UserError, match="own `metric`"):
        measure([point({}, "3 GFLOP/s\n4 MB/s")], fmt)


LAUNCHES = st.lists(st.lists(st.integers(0, 999), min_size=1, max_size=6), min_size=1, max_size=4)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(LAUNCHES, min_size=1, max_size=4))
@pytest.mark.slow
def test_statistics_match_the_standard_library(sweep):
    points = [
        point({"a": a}, *("\n".join(f"took {ms} ms" for ms in launch) for launch in launches))
        for a, launches in enumerate(sweep)
    ]
    tables = measure(points)
    for row, launches in zip(tables.summary.to_pylist(), sweep, strict=True):
        pooled = [ms / 1000 for launch in launches for ms in launch]
        assert row["value"] == pytest.approx(
            statistics.median(map(statistics.median, launches)) / 1000
        )
        assert row["mean"] == pytest.approx(statistics.mean(pooled))
        assert row["stdev"] == (pytest.approx(statistics.stdev(pooled)) if pooled[1:] else None)
        assert (row["min"], row["max"], row["printed_step"]) == (min(pooled), max(pooled), 0.001)
        own = [s["value"] for s in tables.samples.to_pylist() if s["series"] == row["series"]]
        assert own == pooled


def test_a_failed_point_keeps_what_helps_to_look_into_it():
    failing = point({"flags": "-O3 -g", "n": 2}, crash(stdout=b"half", stderr=b"\x1b[31mboom"))
    tables = measure([point({"flags": "", "n": 1}, "took 1 ms"), failing])
    series = tables.summary["series"][1].as_py()
    assert tables.info.selectors == {series: "'flags=-O3 -g' n=2"}
    assert tables.info.outputs == {series: "half\nboom"}


def test_a_launchs_warning_is_given_once_with_its_points():
    launch = {"stdout": b"took 1 ms", "warnings": ["Odd."]}
    tables = measure([point({"n": n}, launch, launch) for n in (1, 2)])
    assert tables.info.warnings == ["Odd. (at 2 points, such as n=1)"]


def test_a_pooled_series_stands_on_whichever_of_its_members_a_launch_printed():
    tables = measure([point({}, "f n=1 1", "f n=2 3")], BY_PART, rename={"n": {"2": 1}})
    assert rows(tables, "status", "n_launches", "value") == [("ok", 2, 2)]


def test_a_tiny_spread_keeps_its_digits():
    values = [1e9 + step * 1e-6 for step in (1, 7, 3, 9, 4)]
    tables = measure([point({}, "\n".join(f"took {v!r} ms" for v in values))], TOOK | {"unit": "s"})
    assert rows(tables, "stdev") == [(pytest.approx(statistics.stdev(values), rel=1e-12, abs=0),)]
