"""Each kind shows the numbers that the sweep was made from."""

import numpy as np
import pytest

from benchsweep.figures.palette import candidate_styles
from tests.decide.making import around, make_tables, series
from tests.figures.reading import crosses, dashed, markers, rectangles, words
from tests.figures.sweeps import build, drawn, save

FAST, SLOW = candidate_styles(["fast", "slow"]).values()
A, B = candidate_styles(["a", "b"]).values()


def near(values):
    return pytest.approx(np.array(values, dtype=float), rel=1e-6)


def only_panel(folder, **keys):
    drawing, _ = drawn(folder, **keys)
    (axes,) = drawing.figure.axes
    return axes, words(drawing)


def test_lines_show_times_and_mark_the_crash(scaling):
    axes, shown = only_panel(scaling, kind="lines", x="threads", where="size == 8")
    assert markers(axes, FAST) == near([(1, 8e-3), (2, 4e-3), (8, 1e-3)])
    assert crosses(axes) == [4]
    assert {"no result (failed)", "size = 8", "1", "2", "4", "8"} <= set(shown)


def test_a_speedup_over_threads_is_against_one_thread_and_has_its_ideal(scaling):
    axes, shown = only_panel(scaling, kind="lines", x="threads", y="speedup", where="size == 8")
    assert markers(axes, SLOW)[:, 1] == near([1, 4 / 3, 8 / 5, 16 / 9])
    assert dashed(axes) == [1, 2, 4, 8]
    assert "speedup against threads = 1" in shown


def test_efficiency_is_the_speedup_for_each_thread(scaling):
    axes, _ = only_panel(scaling, kind="lines", x="threads", y="efficiency", where="size == 8")
    assert markers(axes, SLOW)[:, 1] == near([1, 2 / 3, 2 / 5, 2 / 9])
    assert markers(axes, FAST)[:, 1] == near([1, 1, 1])
    assert dashed(axes) == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"x": "size", "where": "threads == 2"}, [3, 3]),
        ({"x": "threads", "where": "size == 8", "against": "baseline"}, [2, 3, 9]),
    ],
)
def test_other_speedups_are_against_the_baseline(scaling, keys, expected):
    axes, _ = only_panel(scaling, kind="lines", y="speedup", **keys)
    assert markers(axes, FAST)[:, 1] == near(expected)


def test_a_rate_scales_upwards(tmp_path):
    grid = {"method": ["a"], "threads": [1, 2, 4]}
    compare = {"among": "method", "metric": "memory", "better": "higher"}
    build(
        tmp_path, grid, lambda **_: 1.0, memory=lambda method, threads: 5 + 5 * threads, **compare
    )
    axes, _ = only_panel(tmp_path, kind="lines", x="threads", y="efficiency")
    assert markers(axes, A)[:, 1] == near([1, 0.75, 0.625])


def test_bars_stand_in_groups_under_their_baselines(scaling):
    axes, shown = only_panel(scaling, kind="bars", x="size", where="threads == 2")
    bars = rectangles(axes)
    assert [top for _, top, _, _ in bars] == near([4e-3, 12e-3, 8e-3, 24e-3])
    assert [color for *_, color in bars] == [FAST.color, SLOW.color] * 2
    assert dashed(axes) == near([12e-3, 12e-3, 24e-3, 24e-3])
    assert {"time (ms)", "baseline (method=slow)", "24.0 ms"} <= set(shown)
    assert axes.get_ylim()[0] == 0


def test_bars_give_the_overview_of_storage_options(tmp_path):
    times = {(False, False): (1, 2), (True, False): (3, 1.5), (True, True): (1.25, 4)}
    times[False, True] = (None, None)
    grid = {"variant": ["a", "b"], "sparse": [False, True], "packed": [False, True], "tile": [1, 2]}

    def seconds(variant, sparse, packed, tile):
        time = times[sparse, packed][variant == "b"]
        return time and time * tile

    baseline = {"sparse": False, "packed": False}
    build(tmp_path, grid, seconds, among="variant", tune="tile", baseline=baseline)
    keys = {"x": ["sparse", "packed"], "y": "slowdown", "best": "variant"}
    axes, shown = only_panel(tmp_path, kind="bars", **keys)
    bars = [(round(x), top, color) for x, top, _, color in rectangles(axes)]
    assert bars == [(0, 1, A.color), (2, 1.5, B.color), (3, 1.25, A.color)]
    assert crosses(axes) == [1]
    assert {"1.00×", "1.50×", "1.25×", "sparse", "packed"} <= set(shown)


def test_winners_tell_a_clear_win_from_a_tie_and_from_a_failure(tmp_path):
    times = {1: (1, 2), 2: (3, 1), 3: (1, 1.001), 4: (1, None), 5: (None, None)}
    grid = {"method": ["a", "b"], "size": list(times)}
    build(tmp_path, grid, lambda method, size: times[size][method == "b"], among="method")
    axes, shown = only_panel(tmp_path, kind="winners")
    leads = {}
    for text in axes.texts:
        leads.setdefault(text.get_position()[0], []).append(text.get_text())
    assert leads == {0: ["a", "2.00×"], 1: ["b", "3.00×"], 2: ["a", "=\u20091.00×"], 3: ["a", "–"]}
    colors = [color for *_, color in rectangles(axes)]
    assert colors[:2] == [A.color, B.color]
    assert colors[2] not in (A.color, B.color)
    assert [round(x) for x in sorted(crosses(axes))] == [3, 4]
    assert {"= tie", "– no rival", "no result"} <= set(shown)


def test_a_heatmap_marks_the_best_setting(tuned):
    axes, shown = only_panel(tuned, kind="heatmap", where="method == 'a' and size == 1")
    cells = {text.get_position(): text.get_text() for text in axes.texts}
    assert cells == {
        (0, 0): "6.00\u2009s",
        (1, 0): "3.00\u2009s",
        (0, 1): "9.00\u2009s",
        (1, 1): "6.00\u2009s",
    }
    assert [mark[:2] for mark in rectangles(axes)] == [(1, 0.5)]
    assert {"rows", "columns"} <= set(shown)


def test_scatter_pairs_two_metrics_at_the_setting_that_is_fastest(tuned):
    axes, _ = only_panel(tuned, kind="scatter", x="memory", y="time")
    assert markers(axes, A) == near([(968, 3), (968, 6)])


def test_scatter3d_stands_slower_candidates_higher(scaling):
    drawing, _ = drawn(scaling, kind="scatter3d", x="threads", y="size")
    (axes,) = drawing.figure.axes
    fast, slow = markers(axes, FAST), markers(axes, SLOW)
    assert (len(fast), len(slow), len(crosses(axes))) == (6, 8, 2)
    rivals = slow[np.abs(fast[:, None, 0] - slow[None, :, 0] + 0.07).argmin(axis=1)]
    assert (rivals[:, 1] > fast[:, 1]).all()


def test_spread_has_a_dot_for_each_launch_of_a_total(tuned):
    axes, _ = only_panel(tuned, kind="spread", where="size == 1")
    assert markers(axes, B)[:, 0] == near([4.5 * k for k in (0.998, 0.999, 1, 1.001, 1.002)])


def test_trace_sets_the_warm_up_apart(tmp_path):
    build(tmp_path, {"method": ["a", "b"]}, lambda method: 1.0, launches=1, among="method")
    axes, shown = only_panel(tmp_path, kind="trace")
    assert markers(axes, A) == near([(1, 1.01), (2, 1), (3, 0.99)])
    hollow = [line for line in axes.lines if line.get_markerfacecolor() == "white"]
    assert [line.get_xydata().tolist() for line in hollow] == [[[0, 2]]] * 2
    assert "warm-up" in shown


def test_roofline_places_series_under_the_profile(scaling):
    axes, shown = only_panel(scaling, kind="roofline", where="size == 8")
    assert markers(axes, FAST) == near([(1, 8), (4, 2), (8, 1)])
    assert any("100 GFLOP/s" in word for word in shown)
    assert any("10.5 GB/s" in word for word in shown)


def test_predicted_is_along_x_and_measured_along_y(scaling):
    axes, _ = only_panel(scaling, kind="predicted", where="size == 8 and threads == 8")
    assert markers(axes, FAST) == near([(8e6 / (10000 * 2**20), 1e-3)])
    assert axes.get_xlim() == axes.get_ylim()


def test_gflops_can_be_plotted(scaling):
    axes, shown = only_panel(scaling, kind="lines", x="threads", y="gflops", where="size == 16")
    assert markers(axes, FAST)[:, 1] == near([1, 2, 8])
    assert "compute rate (GFLOP/s)" in shown


def test_a_heatmap_over_problems_marks_the_best_of_each(tuned):
    keys = {"x": "rows", "y": "size", "color": "time", "where": "method == 'a'"}
    axes, _ = only_panel(tuned, kind="heatmap", **keys)
    assert [mark[:2] for mark in rectangles(axes)] == [(1, 0.5), (1, 1.5)]


@pytest.mark.parametrize(("y", "heights"), [("efficiency", [1, 2 / 3]), ("speedup", [1, 4 / 3])])
def test_bars_show_scaling_without_a_baseline(tmp_path, y, heights):
    build(tmp_path, {"threads": [1, 2]}, lambda threads: 1 + 1 / threads)
    axes, shown = only_panel(tmp_path, kind="bars", x="threads", y=y)
    assert [bar[1] for bar in rectangles(axes)] == near(heights)
    assert f"{y} against threads = 1" in shown


@pytest.mark.parametrize(("y", "median"), [("gflops", 2), ("speedup", 3), ("slowdown", 1 / 3)])
def test_spread_converts_each_launch(scaling, y, median):
    axes, _ = only_panel(scaling, kind="spread", y=y, where="size == 8 and threads == 2")
    factors = np.array([0.998, 0.999, 1, 1.001, 1.002]) ** (1 if y == "slowdown" else -1)
    assert np.sort(markers(axes, FAST)[:, 0]) == near(np.sort(median * factors))


def test_a_trace_converts_each_iteration(scaling):
    axes, _ = only_panel(scaling, kind="trace", y="gflops", where="size == 8 and threads == 2")
    assert np.median(markers(axes, FAST)[:, 1]) == pytest.approx(2, rel=0.01)


@pytest.mark.parametrize("kind", ["scatter", "scatter3d"])
@pytest.mark.parametrize("grid", [{"size": [1]}, {"size": [1, 2]}, {"method": ["a", "b"]}])
def test_scatters_need_no_second_metric_or_parameter(tmp_path, kind, grid):
    build(tmp_path, grid, lambda **params: 1.0)
    drawing, warnings = drawn(tmp_path, kind=kind)
    assert drawing.figure.axes
    assert warnings == []


def test_winners_takes_keys_that_say_what_it_does_anyway(scaling):
    plain, _ = drawn(scaling, kind="winners", x="threads")
    wordy, warnings = drawn(scaling, kind="winners", x="threads", y="time", color="method")
    assert (words(wordy), warnings) == (words(plain), [])


def test_a_measured_percentage_is_not_multiplied(tmp_path):
    listed = [series([40.0, 41.0], method="a", metric="busy", unit="%")]
    _, shown = only_panel(save(tmp_path, make_tables(*listed)), kind="bars")
    assert {"busy (percent)", "40"} <= set(shown)


def weak_study(folder):
    times = {1: 1.0, 2: 1.01, 4: 1.03}
    listed = [series(around(time), ranks=n, rows=64 * n) for n, time in times.items()]
    return save(folder, make_tables(*listed))


@pytest.mark.parametrize("kind", ["lines", "bars"])
def test_efficiency_asks_for_the_kind_of_scaling_where_the_problem_grows(tmp_path, kind):
    drawing, (warning,) = drawn(weak_study(tmp_path), kind=kind, x="ranks", y="efficiency")
    assert not drawing.figure.axes
    assert "rows grows with ranks" in warning
    assert "`scaling: weak`" in warning


@pytest.mark.parametrize(("scaling", "last"), [("weak", 1 / 1.03), ("strong", 1 / 1.03 / 4)])
def test_efficiency_follows_the_kind_of_scaling(tmp_path, scaling, last):
    keys = {"x": "ranks", "y": "efficiency", "scaling": scaling}
    drawing, warnings = drawn(weak_study(tmp_path), kind="lines", **keys)
    assert (drawing.data["value"].iloc[-1], warnings) == (pytest.approx(last), [])


def test_an_untested_lead_is_pale(tmp_path):
    listed = [series(method=m, size=n, value=1.0 + (m == "b")) for m in "ab" for n in (1, 2)]
    axes, shown = only_panel(save(tmp_path, make_tables(*listed), among="method"), kind="winners")
    assert A.color not in [color for *_, color in rectangles(axes)]
    assert {"~ untested", "~ 2.00×"} <= set(shown)


@pytest.mark.parametrize("kind", ["lines", "bars", "spread"])
def test_ordered_values_keep_their_order(tmp_path, kind):
    commits = ["f00", "0ab", "c3d"]
    listed = [series(around(3 - n), commit=commit) for n, commit in enumerate(commits)]
    save(tmp_path, make_tables(*listed, order={"commit": commits}), among="commit")
    _, shown = only_panel(tmp_path, kind=kind, x="commit")
    assert [word for word in shown if word in commits] == commits
