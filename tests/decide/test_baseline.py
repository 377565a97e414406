import pytest

from tests.decide.making import around, choose, gate, series

OLD = series(around(1), method="old")


def test_the_baseline_is_the_best_match_even_in_another_problem():
    selection = choose(
        *(
            series(around(time * size), method=method, regular=regular, size=size)
            for size in (1, 10)
            for (method, regular), time in {
                ("a", True): 3,
                ("b", True): 2,
                ("a", False): 4,
                ("b", False): 5,
            }.items()
        ),
        baseline={"regular": True},
    )
    assert selection.winners["vs_baseline"].to_pylist() == pytest.approx([2, 2, 1, 1])
    assert selection.warnings == []


@pytest.mark.parametrize(("column", "wanted"), [((1, 2), "2"), (("x", "2"), 2), ((1.5, 2.0), 2)])
def test_a_value_matches_whatever_type_the_log_gave_it(column, wanted):
    listed = [series(around(time), method=value) for time, value in enumerate(column, 1)]
    selection = choose(*listed, baseline={"method": wanted})
    assert selection.ranking["vs_baseline"].to_pylist() == pytest.approx([0.5, 1])


def test_a_baseline_that_matches_nothing_warns_and_fails_the_gate():
    selection = gate(OLD, series(around(2), method="new"), baseline={"method": "olde"})
    assert "Did you mean 'old'?" in selection.warnings[0]
    assert selection.ranking["vs_baseline"].null_count == 2
    assert selection.regressions[0].startswith("Nothing could be checked")


def test_a_problem_without_a_baseline_only_warns():
    selection = gate(OLD | {"size": 1}, *(series(around(1), method="new", size=n) for n in (1, 2)))
    assert "1 problem, such as size=2" in selection.warnings[0]
    assert selection.regressions == []


@pytest.mark.parametrize(
    ("launches", "fails", "warns"),
    [
        (around(1.2), True, False),
        (around(1.04), False, False),
        (around(0.5), False, False),
        (around(1.1, spread=0.3), False, True),
        ({"later": around(1.08)}, False, True),
        ({"later": around(1.2)}, True, False),
        ([2.0], False, True),
    ],
)
def test_the_gate_fails_on_what_is_shown_and_warns_of_the_rest(launches, fails, warns):
    selection = gate(OLD, series(launches, method="new"))
    assert bool(selection.regressions) == fails
    assert any("fail_if_slower" in warning for warning in selection.warnings) == warns


def test_the_gate_says_who_where_and_how_much_also_for_rates():
    rate = {"metric": "rate", "unit": "ops/s", "size": 8}
    selection = gate(OLD | rate, series(around(0.8), method="new", **rate))
    assert selection.regressions == [
        "method=new is 25% slower than its baseline (method=old) in size=8; the limit is 5%."
    ]


def test_a_failed_candidate_fails_the_gate_once():
    crash = series(method="new", status="failed", message="exit 3")
    (sentence,) = gate(OLD | {"part": "x"}, OLD | {"part": "y"}, crash).regressions
    assert "new has no result" in sentence
    assert "exit 3" in sentence


def test_a_failed_setting_does_not_fail_the_gate():
    settings = series(method="new", block=1, status="failed"), OLD | {"method": "new", "block": 2}
    assert gate(OLD, *settings, tune=["block"]).regressions == []
