"""The palette, the ticks and the small table, each on its own."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchsweep.figures.data import dims
from benchsweep.figures.layout import scales, text
from benchsweep.figures.palette import candidate_styles

quickly = settings(derandomize=True, max_examples=60, deadline=None)


def test_a_candidate_keeps_its_style_among_other_rivals():
    rivals = ([], ["blocked"], ["blocked", "simd", "tiled"])
    assert len({candidate_styles(["naive", *others])["naive"] for others in rivals}) == 1


def test_seventy_two_candidates_differ_in_colour_or_marker_whatever_their_order():
    labels = [f"v{number}" for number in range(72)]
    styles = candidate_styles(labels[::-1])
    assert list(styles) == labels
    assert len({(style.color, style.marker) for style in styles.values()}) == 72


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([256, 512, 1024, 2048], ["256", "512", "1024", "2048"]),
        ([2**14, 2**17, 2**20], ["2¹⁴", "2¹⁷", "2²⁰"]),
        ([10, 100, 1000], ["10", "100", "1000"]),
        (range(1, 65), ["0", "20", "40", "60"]),
    ],
)
def test_a_parameter_has_ticks_that_read_well(values, labels):
    scale = scales.of_parameter(np.array(values, dtype=float), log=None)
    assert scale.ticks(2.5, horizontal=True)[1] == labels


def test_each_tick_of_a_wide_time_axis_has_its_own_unit():
    scale = scales.fitted(np.array([1e-5, 1e-2]), log=True, unit="s")
    assert scale.ticks(2, horizontal=False)[1] == ["10 µs", "100 µs", "1 ms", "10 ms"]


@quickly
@given(st.lists(st.floats(1e-12, 1e12), min_size=1, max_size=4), st.booleans(), st.floats(0.5, 6))
def test_a_scale_holds_its_values_and_has_distinct_ticks(values, log, length):
    scale = scales.fitted(np.array(values), log, "s")
    ticks, labels = scale.ticks(length, horizontal=True)
    assert all(scale.low <= value <= scale.high for value in [*values, *ticks])
    assert len(set(labels)) == len(labels) > 0


@quickly
@given(st.lists(st.text("abW", max_size=6), min_size=1, max_size=6, unique=True))
def test_shortened_names_fit_and_stay_distinct(cores):
    short = text.shorten([f"{'x' * 40}{core}{'y' * 40}" for core in cores] + ["z" * 90], 1.5)
    assert len(set(short)) == len(short)
    assert text.widest(short) <= 1.5


@quickly
@given(st.lists(st.tuples(st.sampled_from([None, "a", "b"]), st.integers(0, 2), st.floats(0, 9))))
def test_groups_agree_with_plain_python(rows):
    schema = pa.schema([("name", pa.string()), ("size", pa.int64()), ("value", pa.float64())])
    table = pa.Table.from_pylist(
        [dict(zip(schema.names, row, strict=True)) for row in rows], schema
    )
    frame = dims.from_arrow(table, ["name", "size"], ["value"], {})
    expected = {}
    for name, size, value in rows:
        expected.setdefault((name, size), []).append(value)
    groups = dims.groups(frame, ["name", "size"])
    assert {key: group["value"].tolist() for key, group in groups} == expected
