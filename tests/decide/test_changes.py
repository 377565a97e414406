import numpy as np
import pytest

from benchsweep.config.sections import Compare
from benchsweep.decide.select import select
from benchsweep.decide.selection import own_column
from tests.decide.making import around, by, choose, grid_tables, only, pair, series

ALLOCS = {"metric": "allocs", "unit": "allocs"}


def against_old(*listed, **compare):
    return choose(*listed, **{"baseline": {"method": "old"}} | compare)


def test_every_outcome_worst_first():
    selection = against_old(
        *pair(around(1), around(1.3), case="slower"),
        *pair(around(1), around(2), case="much slower"),
        *pair(around(1), around(0.5), case="faster"),
        *pair(around(1), around(1.01), case="same"),
        *pair(around(1), around(1.1, spread=0.5), case="noisy"),
        *pair([1], [1.05], case="once"),
        *pair(around(1), None, case="removed"),
        *pair(None, around(1), case="added"),
        *pair(around(1), None, case="crashed"),
        series(method="new", case="crashed", status="failed", message="exit 3"),
    )
    rows = selection.changes.to_pylist()
    assert [(row["case"], row["outcome"]) for row in rows] == [
        ("crashed", "failed"),
        ("much slower", "worse"),
        ("slower", "worse"),
        ("removed", "missing"),
        ("noisy", "undecided"),
        ("once", "untested"),
        ("same", "same"),
        ("faster", "better"),
        ("added", "new"),
    ]
    assert {(row["method"], row["unit"]) for row in rows} == {("new", "s")}
    assert [(row["baseline"], row["value"]) for row in (rows[0], rows[3], rows[-1])] == [
        *[(pytest.approx(1), None)] * 2,
        (None, pytest.approx(1)),
    ]
    assert 0.29 < rows[2]["change_low"] < rows[2]["change"] < rows[2]["change_high"] < 0.31
    mean = (1.3 * 2 * 0.5 * 1.01 * 1.1 * 1.05) ** (1 / 6) - 1
    assert selection.mean_changes == [
        {"candidate": "new", "metric": "time", "change": pytest.approx(mean), "results": 6}
    ]
    assert selection.old_against_new


def test_every_metric_has_its_own_direction():
    selection = against_old(
        *pair(around(1), around(1)),
        *pair({"a": [50] * 5}, {"b": [51.5] * 5}, **ALLOCS),
        *pair([0] * 5, [64] * 5, metric="bytes", unit="B"),
        *pair([1] * 5, [2] * 5, metric="allocs/op", unit="allocs/op", printed_step=1.0),
        *pair(around(100), around(200), metric="rate", unit="B/s"),
    )
    rows = by(selection.changes, "metric")
    assert {metric: row["outcome"] for metric, row in rows.items()} == {
        "bytes": "worse",
        "allocs/op": "worse",
        "allocs": "worse",
        "time": "same",
        "rate": "better",
    }
    assert rows["bytes"]["change"] is None
    assert 0.99 < rows["rate"]["change_low"] < 1 < rows["rate"]["change_high"] < 1.01


def test_other_metrics_are_those_of_the_settings_chosen_by_time():
    listed = [
        series(around(value), method=method, block=block, **metric)
        for method, scale in (("old", 1), ("new", 2))
        for block, time, allocs in ((1, 1, 90 * scale), (2, 5, 10))
        for value, metric in ((time, {}), (allocs, ALLOCS))
    ]
    row = by(against_old(*listed, tune=["block"]).changes, "metric")["allocs"]
    assert [row["block"], row["baseline"], row["value"]] == pytest.approx([1, 90, 180])


def test_a_rival_that_a_config_leaves_out_is_not_missing_but_one_that_a_log_lacks_is():
    points = [("old", 1), ("a", 1), ("b", 1), ("old", 2), ("a", 2)]
    launched = [series(around(1), method=method, size=size) for method, size in points]
    assert "missing" not in against_old(*launched).changes["outcome"].to_pylist()
    logged = [one | {"origin": f"log.txt:{line}"} for line, one in enumerate(launched)]
    selection = against_old(*logged)
    assert by(selection.changes, "method", "size")["b", 2]["outcome"] == "missing"
    assert not selection.old_against_new


def test_a_parameter_may_have_the_name_of_a_column():
    changes = against_old(*pair(around(1), around(2), outcome="x", baseline=3)).changes
    row = only(changes)
    assert (row["outcome"], row["baseline"]) == ("x", 3)
    assert row[own_column(changes, "changes", "outcome")] == "worse"


def test_a_spell_that_turns_the_medians_round_does_not_turn_the_result():
    machine = np.array([[1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2]] * 2) * np.linspace(1, 1.01, 11)
    machine[0, 5] = 2
    tables = grid_tables((machine * [[1], [1.1]])[None, :, :, None], rounds=True)
    selection = select(tables, Compare(among=["method"], baseline={"method": 0}))
    winner, change = only(selection.winners), only(selection.changes)
    assert (winner["method"], winner["verdict"], change["outcome"]) == (0, "clear", "worse")
    first, second = selection.ranking["value"].to_pylist()
    ratios = winner["lead"], second / first, change["value"] / change["baseline"]
    assert [*ratios, 1 + change["change"]] == pytest.approx([1.1] * 4)
