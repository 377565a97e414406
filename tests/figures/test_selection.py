"""Which series a figure shows, and what it says when it cannot show them."""

import pytest

from benchsweep.errors import UserError
from benchsweep.figures.palette import candidate_styles
from tests.figures.reading import crosses, markers, words
from tests.figures.sweeps import build, drawn, save
from tests.tables.sweeps import BY_PART, crash, measure, point

A, B = candidate_styles(["a", "b"]).values()


def heights(drawing, style):
    return [markers(axes, style)[:, 1].round(9).tolist() for axes in drawing.figure.axes]


def test_by_default_a_candidate_shows_its_total_at_its_best_setting(tuned):
    drawing, _ = drawn(tuned, kind="lines", x="size")
    assert (heights(drawing, A), heights(drawing, B)) == ([[3, 6]], [[4.5, 9]])
    assert "best rows, columns" in drawing.caption


def test_a_setting_that_is_shown_is_not_tuned_away(tuned):
    drawing, _ = drawn(tuned, kind="lines", x="rows", part="in", where="size == 1")
    assert (heights(drawing, A), heights(drawing, B)) == ([[2, 1]], [[1.5, 3]])


def test_where_narrows_the_settings_to_choose_from(tuned):
    drawing, _ = drawn(tuned, kind="lines", x="size", part="in", where="columns == 32")
    assert heights(drawing, A) == [[2, 4]]


def test_parts_as_facets_include_the_total(tuned):
    drawing, _ = drawn(tuned, kind="lines", x="size", facet="part")
    assert heights(drawing, A) == [[1, 2], [2, 4], [3, 6]]


def test_a_total_is_summed_within_each_launch(tmp_path):
    # The medians of the parts add up to 4, and the launches' sums have the median 11.
    logs = [f"in n=1 {first}\nout n=1 {second}" for first, second in [(1, 10), (10, 1), (2, 2)]]
    save(tmp_path, measure([point({"method": "a"}, *logs)], BY_PART))
    assert "11.0 s" in words(drawn(tmp_path, kind="bars")[0])


def test_a_parameter_that_is_not_shown_becomes_a_facet(tuned):
    drawing, _ = drawn(tuned, kind="lines", x="size", tuned=False, part="in")
    assert sorted(heights(drawing, A)) == [[1, 2], [2, 4], [2, 4], [3, 6]]
    assert "rows = 2, columns = 16" in words(drawing)


def test_too_many_such_facets_are_an_error_that_names_the_parameter(tmp_path):
    build(tmp_path, {"size": [1, 2], "seed": range(40)}, lambda **_: 1.0, launches=1)
    with pytest.raises(UserError, match=r"seed \(40 values\).*never averaged.*seed == 39"):
        drawn(tmp_path, kind="lines", x="size", color=[])


def test_candidates_measured_on_different_problems_do_not_share_a_panel(tmp_path):
    points = [point({"method": m, "batch": b}, "took 1 ms") for m, b in [("a", 1), ("b", 64)]]
    save(tmp_path, measure(points), among="method", per="batch")
    assert {"batch = 1", "batch = 64"} <= set(words(drawn(tmp_path, kind="bars", x="method")[0]))


def test_a_parameter_that_changes_along_x_is_named(tmp_path):
    layers = [(13, 384), (16, 3), (32, 128)]
    points = [point({"method": "a", "width": w, "depth": d}, "took 1 ms") for w, d in layers]
    save(tmp_path, measure(points), among="method")
    assert "also changing: depth" in words(drawn(tmp_path, kind="lines", x="width")[0])


def test_a_crash_is_marked_in_every_part_and_at_the_sizes_that_only_logs_give(tmp_path):
    log = "in n=1 1\nout n=1 1\nin n=2 2\nout n=2 2"
    points = [point({"method": "a"}, log), point({"method": "b"}, crash(), crash())]
    save(tmp_path, measure(points, BY_PART), among="method")
    drawing, _ = drawn(tmp_path, kind="lines", x="n", facet="part")
    assert [crosses(axes) for axes in drawing.figure.axes] == [[1, 2]] * 3


def test_a_candidate_keeps_its_look_whatever_the_filter(tuned):
    drawing, _ = drawn(tuned, kind="lines", x="size", where="method == 'b'")
    assert heights(drawing, B) == [[4.5, 9]]


def test_series_without_a_baseline_are_counted_in_a_warning(tmp_path):
    def seconds(method, size):
        return None if (method, size) == ("a", 2) else 1.0

    grid = {"method": ["a", "b"], "size": [1, 2]}
    build(tmp_path, grid, seconds, among="method", baseline={"method": "a"})
    (warning,) = drawn(tmp_path, kind="bars", y="speedup")[1]
    assert "1 series with no speedup" in warning
    assert "size=2 method=b" in warning


def test_a_key_that_the_kind_ignores_is_a_warning(scaling):
    (warning,) = drawn(scaling, kind="winners", log=True)[1]
    assert "no use for log" in warning


@pytest.mark.parametrize(
    ("keys", "field", "message"),
    [
        ({"kind": "lines", "x": "sizes"}, "x", "Did you mean 'size'"),
        ({"kind": "bars", "facet": "nope"}, "facet", "not a parameter"),
        ({"kind": "bars", "y": "tiem"}, "y", "Did you mean 'time'"),
        ({"kind": "bars", "part": "inn"}, "part", "Did you mean 'in'"),
        ({"kind": "bars", "where": "size == 3"}, "where", "keeps no series. size is 1, 2"),
        ({"kind": "bars", "where": "method == a"}, "where", "Text needs quotes"),
        ({"kind": "bars", "y": "speedup"}, "y", "baseline"),
        ({"kind": "lines", "x": "method", "y": "efficiency"}, "x", "positive numbers"),
        ({"kind": "winners", "x": "method"}, "x", "no part of a problem"),
        ({"kind": "roofline"}, "kind", "Give the sweep a cost"),
        ({"kind": "trace", "part": "total"}, "part", "total"),
    ],
)
def test_a_bad_key_is_named_with_its_cure(tuned, keys, field, message):
    with pytest.raises(UserError, match=message) as caught:
        drawn(tuned, **keys)
    assert caught.value.key == ("figures", "test", field)


def test_top_keeps_the_best_candidates_and_says_so(tmp_path):
    times = {"a": 3.0, "b": 1.0, "c": None, "d": 2.0}
    build(tmp_path, {"method": list(times)}, lambda method: times[method], among="method")
    shown = words(drawn(tmp_path, kind="bars", top=2)[0])
    assert [word for word in shown if word in times] == ["b", "d"]
    assert "the best 2 of 4 candidates" in shown
