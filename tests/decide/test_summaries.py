"""The tables that sum a sweep up: overall standings, trade-offs and scaling."""

import pytest

from benchsweep.errors import UserError
from tests.decide.making import around, by, choose, only, series

SIZE = {"metric": "size", "unit": "B"}


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (series(status="wrong"), "wrong answer"),
        (series(status="failed"), "crashed"),
        (series(status="timeout"), "timed out"),
        (series(around(1), status="flaky", n_failed=1), "some launches failed"),
        (series([0] * 5), "a time of 0"),
    ],
)
def test_a_candidate_that_fails_anywhere_ranks_last_overall(fault, reason):
    listed = [series(around(t), method=m, n=n) for m, t in (("b", 3), ("c", 4)) for n in (1, 2, 3)]
    listed += [series(around(1), method="a", n=n) for n in (1, 2)]
    selection = choose(*listed, fault | {"method": "a", "n": 3})
    assert [(row["method"], row["reason"]) for row in selection.overall.to_pylist()] == [
        ("b", None),
        ("c", None),
        ("a", f"{reason} in 1 of 3 problems, such as n=3"),
    ]
    assert selection.gain["total"]["best_single"] == "b"


def test_a_candidate_that_is_wrong_in_one_part_ranks_last_in_all():
    selection = choose(
        *(series(around(2), method="b", part=part) for part in "xy"),
        series(around(1), method="a", part="x"),
        series(method="a", part="y", status="wrong"),
    )
    assert selection.overall["method"].to_pylist() == ["b", "a"] * 3


def test_a_time_of_0_leaves_the_others_their_standings():
    times = {"zero": [0] * 5, "slow": around(6), "quick": around(2)}
    selection = choose(*(series(it, method=m, n=n) for m, it in times.items() for n in (1, 2)))
    means = [(row["method"], row["geomean"]) for row in selection.overall.to_pylist()]
    assert means == [("quick", 1), ("slow", pytest.approx(3)), ("zero", None)]


@pytest.mark.parametrize("fields", [({"origin": "a.txt:1"},) * 2, ({"sweep": "a"}, {"sweep": "b"})])
def test_what_cannot_take_turns_is_told_of_drift_and_not_of_recheck(fields):
    one, other = fields
    listed = [
        series({"monday": around(1)}, method="a", **one),
        series({"friday": around(1.04)}, method="b", **other),
    ]
    selection = choose(*listed, per=[])
    said = f"{selection.advice} {only(selection.winners)['note']}"
    assert "lower `drift`" in selection.advice
    assert not any(word in said for word in ("recheck", "About", "coarse"))
    assert only(choose(*listed, per=[], drift="1%").winners)["verdict"] == "clear"


@pytest.mark.parametrize(("time", "verdict"), [(0, "undecided"), (3e-10, "clear")])
def test_next_to_no_time_is_warned_of(time, verdict):
    selection = choose(series([time] * 5, method="a"), series(around(0.005), method="b"))
    assert only(selection.winners)["verdict"] == verdict
    assert "work or the timer is probably gone" in selection.warnings[0]


@pytest.mark.parametrize(
    ("race", "line"), [(None, "`launches: "), ((10, 20), "`launches: {min: 10, max: ")]
)
def test_an_undecided_verdict_comes_with_the_line_to_change(race, line):
    listed = series(around(1, 20, 0.1), method="a"), series(around(1.01, 20, 0.1), method="b")
    selection = choose(*listed, race=race)
    assert line in only(selection.winners)["note"]
    assert line in selection.advice
    assert "`launches" not in choose(*(one | {"origin": "runs.csv:2"} for one in listed)).advice
    margin = selection.advice.split("`margin: ")[1].split("`")[0]
    assert only(choose(*listed, race=race, margin=margin).winners)["verdict"] == "tie"


def test_trade_offs_allow_for_noise():
    points = {
        "fast": (around(1), 900),
        "small": (around(5), 100),
        "between": (around(2), 400),
        "worse in both": (around(3), 500),
        "only slower": (around(9), 100),
        "perhaps slower": (around(2.1, spread=0.5), 410),
    }
    listed = [series(times, method=name) for name, (times, _) in points.items()]
    listed += [series([size] * 10, method=name, **SIZE) for name, (_, size) in points.items()]
    selection = choose(*listed, trade_off="size")
    rows = by(selection.trade_offs, "method")
    beaten = {name: row["beaten_by"] for name, row in rows.items() if not row["unbeaten"]}
    assert beaten == {"worse in both": "between", "only slower": "small"}
    assert rows["fast"]["value_low"] < 1 < rows["fast"]["value_high"]
    assert selection.trade_off == SIZE | {"better": "lower"}
    with pytest.raises(UserError, match="Did you mean 'size'"):
        choose(*listed, trade_off="sise")


def test_strong_scaling_is_against_each_lines_fewest_workers():
    times = {(2, 8): 8, (4, 8): 5, (2, 16): 16, (4, 16): 8}
    listed = [series(around(time), threads=t, size=size) for (t, size), time in times.items()]
    table = choose(*listed, among=["threads"]).scaling
    assert table["speedup"].to_pylist() == pytest.approx([1, 1.6, 1, 2])
    assert table["efficiency"].to_pylist() == pytest.approx([1, 0.8, 1, 1])
    assert choose(*listed, among=["size"]).scaling is None


def test_a_problem_that_grows_needs_the_kind_of_scaling():
    listed = [series(around(t), ranks=n, rows=64 * n) for n, t in ((1, 1), (4, 1.25))]
    unsure = choose(*listed, among=["ranks"])
    assert unsure.scaling["efficiency"].null_count == 2
    assert any("`scaling: weak`" in warning for warning in unsure.warnings)
    weak = choose(*listed, among=["ranks"], scaling="weak")
    assert weak.scaling["efficiency"].to_pylist() == pytest.approx([1, 0.8])
    assert weak.warnings == []
