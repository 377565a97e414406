import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchsweep.config.sections import Compare
from benchsweep.decide.select import select
from benchsweep.decide.selection import Selection
from tests.decide.making import around, by, choose, make_tables, only, series, standings


def duel(a, b, fields=None, **compare):
    listed = (series(a, method="a", **fields or {}), series(b, method="b", **fields or {}))
    return only(choose(*listed, **compare).winners)


def test_every_standing():
    selection = choose(
        series(around(1.0), method="lead"),
        series(around(1.01), method="near"),
        series(around(1.04, spread=0.2), method="noisy"),
        series(around(2.0), method="far"),
        series(method="broken", status="timeout", message="ran\nover 10 s"),
    )
    assert [(r["method"], r["rank"], r["standing"]) for r in selection.ranking.to_pylist()] == [
        ("lead", 1, "best"),
        ("near", 2, "equivalent"),
        ("noisy", 3, "unresolved"),
        ("far", 4, "slower"),
        ("broken", None, "excluded"),
    ]
    assert by(selection.ranking, "method")["broken"]["note"] == "timeout: ran over 10 s"
    winner = only(selection.winners)
    assert (winner["verdict"], winner["evidence"]) == ("undecided", "launches")
    assert (winner["tied_with"], winner["runner_up"]) == ("near, noisy", "near")
    assert winner["lead"] == pytest.approx(1.01)
    assert "launches of each would settle it" in winner["note"]


@pytest.mark.parametrize(
    ("other", "margin", "verdict"),
    [(1.1, "2%", "clear"), (1.01, "2%", "tie"), (1.01, "0%", "clear"), (1.1, "15%", "tie")],
)
def test_the_margin_divides_clear_from_tie(other, margin, verdict):
    assert duel(around(1), around(other), margin=margin)["verdict"] == verdict


def test_a_ratios_bounds_share_the_error_rate_among_all_settings():
    rng = np.random.default_rng(0)
    times = {(m, b): rng.lognormal(m + b, 0.05, 10) for m in (0, 1) for b in (0, 1, 2)}
    listed = [series(values, method=m, block=b) for (m, b), values in times.items()]
    row = by(choose(*listed, tune=["block"]).ranking, "method")[1]
    oracle = stats.ttest_ind(np.log(times[1, 0]), np.log(times[0, 0]), equal_var=False, trim=0.2)
    low, high = oracle.confidence_interval(1 - 2 * 0.05 / 6)
    ratio, spread = np.median(times[1, 0]) / np.median(times[0, 0]), math.exp((high - low) / 2)
    assert row["block"] == 0
    assert [row["ratio_low"], row["ratio"], row["ratio_high"]] == pytest.approx(
        [ratio / spread, ratio, ratio * spread]
    )


def test_a_candidate_is_slower_only_if_all_its_settings_are():
    selection = choose(
        series(around(1), method="a", block=1),
        series(around(1.2), method="b", block=1),
        series(around(1.3, 5, spread=0.7), method="b", block=2),
        tune=["block"],
    )
    assert standings(selection) == {"a": "best", "b": "unresolved"}


def test_many_iterations_do_not_make_up_for_launches_that_disagree():
    a, b = ([around(v * shift, 200) for v in (0.9, 1, 1.1)] for shift in (1, 1.05))
    assert duel(a, b)["verdict"] == "undecided"


def test_a_wrong_candidate_never_wins():
    wrong = series(around(0.1), method="a", status="wrong", value=None)
    winner = only(choose(wrong, series(around(1), method="b")).winners)
    assert (winner["method"], winner["verdict"], winner["lead"]) == ("b", "unopposed", None)
    winner = only(choose(wrong).winners)
    assert (winner["method"], winner["verdict"], winner["value"]) == (None, "none", None)


def test_a_flaky_leader_is_never_clear():
    flaky = series(around(1, 8), method="a", status="flaky", n_failed=2)
    selection = choose(flaky, series(around(2), method="b"))
    assert only(selection.winners)["verdict"] == "undecided"
    assert "flaky" in only(selection.winners)["note"]
    assert "2 launches failed" in by(selection.ranking, "method")["a"]["note"]


@pytest.mark.parametrize(
    ("fields", "compare"),
    [
        ({"metric": "rate", "unit": "ops/s"}, {}),
        ({"metric": "score", "unit": ""}, {"metric": "score", "better": "higher"}),
    ],
)
def test_higher_is_better(fields, compare):
    winner = duel(around(100), around(150), fields, **compare)
    assert (winner["method"], winner["verdict"]) == ("b", "clear")
    assert winner["lead"] == pytest.approx(1.5)


@pytest.mark.parametrize(
    ("a", "b", "verdict", "lead"),
    [
        (3, 6, "clear", 2),
        (3, 4, "undecided", 4 / 3),
        (3, 3, "undecided", 1),
        (300, 300, "tie", 1),
        (0, 0, "undecided", None),
        (0, 1, "undecided", None),
        (0, 2, "clear", None),
    ],
)
def test_whole_milliseconds(a, b, verdict, lead):
    winner = duel([a / 1000] * 10, [b / 1000] * 10, {"printed_step": 1e-3})
    assert (winner["method"], winner["verdict"]) == ("a", verdict)
    assert winner["lead"] == (lead and pytest.approx(lead))
    assert ("too coarse" in winner["note"]) == (verdict == "undecided")


def test_hopeless_noise_is_not_blamed_on_a_fine_log():
    note = duel(around(1, spread=0.9), around(1.01, spread=0.9), {"printed_step": 1e-9})["note"]
    assert "Over 10,000 launches" in note
    assert "coarse" not in note


def test_exact_zeros_and_negative_values():
    count = {"metric": "misses", "unit": ""}
    assert duel([0] * 5, [4] * 5, count, metric="misses")["verdict"] == "clear"
    assert duel([0] * 5, [0] * 5, count, metric="misses")["verdict"] == "tie"
    winner = duel(around(-1), around(-2), count, metric="misses")
    assert (winner["method"], winner["verdict"], winner["lead"]) == ("b", "untested", None)
    assert "below zero" in winner["note"]


@pytest.mark.parametrize(("other", "verdict"), [(1.04, "undecided"), (1.08, "clear")])
def test_different_sittings_allow_for_drift(other, verdict):
    apart = {"monday": around(1)}, {"friday": around(other)}
    winner = duel(*apart)
    assert (winner["verdict"], winner["evidence"]) == (verdict, "launches")
    assert "recheck: true" in winner["note"]
    assert duel(*apart, drift="0%")["verdict"] == "clear"


def test_only_the_sittings_that_hold_everyone_count():
    winner = duel({"cold": around(0.5, 20), "both": around(1.04)}, {"both": around(1)})
    assert (winner["method"], winner["verdict"], winner["note"]) == ("b", "clear", "")
    assert winner["lead"] == pytest.approx(1.04)


def test_a_doubt_mentions_the_launches_that_did_not_count():
    winner = duel({"old": around(1), "both": [0.9, 1, 1.1]}, {"both": [1, 1.1, 1.2]})
    assert "were not counted" in winner["note"]


def test_a_sweep_with_no_series_has_empty_tables():
    tables = make_tables(series([1], method="a"))
    tables.summary, tables.samples = tables.summary[:0], tables.samples[:0]
    selection = select(tables, Compare(among=["method"]))
    assert (selection.ranking.num_rows, selection.winners.num_rows) == (0, 0)


def test_a_sitting_cut_short_does_not_displace_the_other_launches():
    winner = duel({"cut": [1], "x": around(1, 9)}, {"cut": [1.2], "y": around(1.2, 9)})
    assert (winner["verdict"], winner["evidence"]) == ("clear", "launches")
    assert "different sittings" in winner["note"]


@pytest.mark.parametrize(("other", "verdict"), [(1.04, "undecided"), (1.08, "clear")])
def test_one_launch_is_judged_on_its_iterations_with_drift(other, verdict):
    for first in ([around(1)], around(1)):
        winner = duel(first, [around(other)])
        assert (winner["verdict"], winner["evidence"]) == (verdict, "iterations")


def test_one_number_is_never_tested():
    selection = choose(
        series(around(1), method="a"), series([1.015], method="b"), series(method="c", value=9.0)
    )
    winner = only(selection.winners)
    assert (winner["verdict"], winner["evidence"]) == ("untested", "summary")
    assert winner["tied_with"] == "b"
    assert standings(selection) == {"a": "best", "b": "unresolved", "c": "unresolved"}
    assert selection.ranking["ratio_low"].null_count == 3


def test_overall_means_use_only_the_problems_that_everyone_finished():
    times = {"a": (1, 4, 100), "b": (2, 1, None), "c": (None, None, None)}
    selection = choose(
        *(
            series(around(time), method=method, size=size)
            if time
            else series(method=method, size=size, status="failed")
            for method, row in times.items()
            for size, time in enumerate(row)
        )
    )
    rows = [
        (row["method"], row["geomean"], row["wins"], row["clear_wins"], row["coverage"])
        for row in selection.overall.to_pylist()
    ]
    root = pytest.approx(2**0.5)
    assert rows == [("a", 2, 2, 1, 1), ("b", root, 1, 1, 2 / 3), ("c", None, 0, 0, 0)]
    assert selection.gain == {"total": {"best_single": "a", "ratio": 2, "problems": 2}}


def test_a_rare_candidate_does_not_take_the_others_overall_means():
    listed = [series([time], method=m, size=n) for m, time in (("a", 1), ("b", 2)) for n in (1, 2)]
    selection = choose(*listed, series([1], method="c", size=1), series([1], method="d", size=2))
    assert selection.overall["geomean"].to_pylist() == pytest.approx([1, 2, None, None])
    assert "no mean for 2 candidates, such as c" in selection.warnings[0]


def test_a_selection_survives_its_folder(tmp_path):
    listed = series(around(1), method="=1+1"), series(around(2), method="b")
    selection = choose(*listed, baseline={"method": "b"})
    selection.save(tmp_path)
    assert Selection.load(tmp_path) == selection
    assert (tmp_path / "winners.csv").read_text().splitlines()[1].startswith("'=1+1,total,")


POINT = st.tuples(
    st.sampled_from(["a", "b", None]),
    st.sampled_from([1, 2, None]),
    st.sampled_from([8, 16, None]),
    st.sampled_from(["x", "y", "total"]),
)
OUTCOME = st.one_of(
    st.sampled_from(["failed", "wrong"]),
    st.dictionaries(
        st.sampled_from(["s1", "s2"]),
        st.lists(st.lists(st.sampled_from([0, 1, 1.01, 3]), min_size=1, max_size=2), min_size=1),
        min_size=1,
    ),
)


@pytest.mark.filterwarnings("error")
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(
    st.dictionaries(POINT, OUTCOME, min_size=1),
    st.sampled_from([None, (2, 8)]),
    st.booleans(),
    st.randoms(),
)
@pytest.mark.slow
def test_any_sweep_is_judged_consistently_whatever_its_row_order(outcomes, race, rounds, random):
    listed = [
        series(
            **dict(zip(("method", "block", "size", "part"), point, strict=True)),
            **{"status" if isinstance(outcome, str) else "launches": outcome},
            series=str(point),
        )
        for point, outcome in outcomes.items()
    ]
    compare = {"tune": ["block"], "per": ["size"], "baseline": {"method": "a"}}
    compare |= {"fail_if_slower": "5%", "rounds": rounds}
    selection = choose(*listed, race=race, **compare)
    # Only the order in which the parts first appear may matter.
    parts = [one["part"] for one in listed]
    shuffled = sorted(random.sample(listed, len(listed)), key=lambda one: parts.index(one["part"]))
    assert choose(*shuffled, race=race, **compare) == selection
    ranking = selection.ranking.to_pylist()
    assert all(row["ratio"] is None or row["ratio"] >= 1 for row in ranking)
    assert all((row["value"] is None) == (row["standing"] == "excluded") for row in ranking)
    leaders = sum(row["standing"] == "best" for row in ranking)
    assert leaders == sum(verdict != "none" for verdict in selection.winners["verdict"].to_pylist())
