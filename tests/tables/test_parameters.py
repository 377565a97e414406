import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchsweep.config.values import WrittenFloat
from benchsweep.errors import UserError
from tests.tables.sweeps import BY_PART, measure, point, rows

GOOD = "took 1 ms"
NAMED = {"name": "pattern", "result": r"(?P<name>\S+) (?P<value>\d+)", "unit": "s"}
NAMES = [point({}, "fft-fast-8 1\nfft-16 2\nnaiv-8 3")]


def written(text):
    number = WrittenFloat(text)
    number.text = text
    return number


@pytest.mark.parametrize(
    ("values", "kind", "stored"),
    [
        ([10, 9, None], pa.int64(), [9, 10, None]),
        ([1, 0.5], pa.float64(), [0.5, 1.0]),
        ([True, False], pa.bool_(), [False, True]),
        (["8", "010"], pa.string(), ["010", "8"]),
        ([16, "auto", 8], pa.string(), ["8", "16", "auto"]),
        ([True, 1], pa.string(), ["true", "1"]),
        ([1, 1.0], pa.string(), ["1", "1.0"]),
        ([2**64 + 1, 2**64], pa.string(), [str(2**64), str(2**64 + 1)]),
        ([2**53 + 1, 0.5], pa.string(), ["0.5", str(2**53 + 1)]),
        ([written("1.10"), written("1.1")], pa.string(), ["1.1", "1.10"]),
        ([written("1.10"), "beta"], pa.string(), ["1.10", "beta"]),
        ([float("nan"), 1], pa.string(), ["1", "nan"]),
    ],
)
def test_no_two_values_merge(values, kind, stored):
    points = [point({"a": value}, GOOD) for value in values]
    for number, each in enumerate(points):
        each.identity = str(number)
    summary = measure(points).summary
    assert (summary["a"].type, summary["a"].to_pylist()) == (kind, stored)
    assert len(set(summary["series"].to_pylist())) == len(values)


def test_points_that_no_column_can_tell_apart_are_refused():
    with pytest.raises(UserError, match="a=1"):
        measure([point({"a": 1}, GOOD), point({"a": "1"}, GOOD)])


def test_versions_in_a_log_stay_apart():
    tables = measure([point({}, "f n=1.1 1\nf n=1.10 2")], BY_PART)
    assert rows(tables, "n") == [("1.1",), ("1.10",)]


def test_a_series_keeps_its_digest_whatever_joins_the_sweep():
    alone = measure([point({"a": 8}, GOOD)]).summary["series"][0].as_py()
    for other in ({"a": 0.5}, {"a": "auto"}, {"a": 8, "b": 1}):
        together = measure([point({"a": 8}, GOOD), point(other, GOOD)])
        assert alone in together.summary["series"].to_pylist()


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.permutations([(a, b) for a in (1, 2, "x") for b in (True, None)]), st.booleans())
@pytest.mark.slow
def test_the_order_of_keys_and_values_changes_nothing(pairs, flip):
    def tables(pairs, flip):
        grids = [{"b": b, "a": a} if flip else {"a": a, "b": b} for a, b in pairs]
        derive = [("c", "d + '!'"), ("d", "'yes' if b else 'no'")]
        points = [point(grid, f"took {len(str(grid))} ms") for grid in grids]
        return measure(points, derive=dict(derive[:: -1 if flip else 1]))

    assert tables(pairs, flip) == tables(sorted(pairs, key=str), False)


def test_a_log_parameter_joins_the_configs_only_where_they_agree():
    agreeing = measure([point({"n": 8}, "f n=8.0 1")], BY_PART)
    differing = measure([point({"n": 8}, "f n=64 1")], BY_PART)
    assert (agreeing.info.parameters, agreeing.info.warnings) == (["n"], [])
    assert rows(differing, "n", "param_n") == [(8, 64)]
    assert "param_n" in differing.info.warnings[0]


def test_tags_derive_and_where():
    tables = measure(
        NAMES,
        NAMED,
        rename={"name": {"naiv-8": "naive-8"}},
        tags={
            "method": {"first_of": ["fft-fast", "fft"]},
            "fast": {"contains": "fast"},
            "size": {"regex": r"-(\d+)$"},
        },
        derive={"cells": "size ** 2"},
        where="cells < 100",
    )
    assert rows(tables, "name", "method", "fast", "size", "cells") == [
        ("fft-fast-8", "fft-fast", True, 8, 64),
        ("naive-8", None, False, 8, 64),
    ]
    assert tables.info.cut_from == ["name"]
    assert tables.info.derived["cells"] == ["size"]
    assert not tables.info.warnings


@pytest.mark.parametrize(
    ("reading", "key", "words"),
    [
        ({"rename": {"nmae": {"a": "b"}}}, ("rename", "nmae"), "Did you mean 'name'"),
        ({"tags": {"t": {"from": "x", "contains": "a"}}}, ("tags", "t"), "'x' is not a param"),
        ({"tags": {"rank": {"contains": "fft"}}}, ("tags", "rank"), "column of the tables"),
        ({"derive": {"d": "size * 2"}}, ("derive", "d"), "'size' is not a parameter"),
        ({"derive": {"d": "[1, 2]"}}, ("derive", "d"), "one number"),
        ({"derive": {"d": "e", "e": "d"}}, ("derive",), "circle"),
        ({"where": "size > 2"}, ("where",), "'size' is not a parameter"),
        ({"where": "name == 'fft'"}, ("where",), "keeps no series. Here name is 'fft-16'"),
    ],
)
def test_refusals(reading, key, words):
    with pytest.raises(UserError, match=words) as caught:
        measure(NAMES, NAMED, **reading)
    assert caught.value.key == key


@pytest.mark.parametrize(
    ("reading", "words"),
    [
        ({"rename": {"name": {"fft-61": "x"}}}, "found no name 'fft-61'"),
        ({"rename": {"name": {"naiv-8": "fft-16"}}}, "pools"),
        ({"tags": {"t": {"contains": "gemm"}}}, "matches no name"),
        ({"derive": {"name": "name + '!'"}}, "replaces"),
    ],
)
def test_edits_that_may_be_slips_warn(reading, words):
    (warning,) = measure(NAMES, NAMED, **reading).info.warnings
    assert words in warning
