import pytest

from tests.decide.making import around, gate, pair, series

SOUND = pair(around(1), around(1), case="sound")


def test_a_pass_says_how_much_was_shown():
    selection = gate(*SOUND, *pair(around(1), around(0.5), case="faster"))
    assert (selection.gate.outcome, selection.regressions) == ("passed", [])
    assert "passes: all 2 results" in selection.gate.sentence


@pytest.mark.parametrize(
    "doubtful",
    [
        pair(around(1), around(1, spread=0.5), case="x"),
        pair([1], [0.9], case="x"),
        pair([3] * 9, [3] * 9, case="x", printed_step=1.0),
        pair(around(1), [0] * 9, case="x"),
        pair(around(1), around(9), case="x", metric="size", unit="B"),
        [
            *pair(around(1), None, case="x"),
            series(around(1), method="new", case="x", status="flaky", n_failed=2),
        ],
    ],
    ids=["noisy", "one number", "coarse", "no time", "another metric", "flaky"],
)
def test_what_is_not_shown_does_not_pass(doubtful):
    selection = gate(*SOUND, *doubtful)
    assert (selection.gate.outcome, selection.regressions) == ("undecided", [])
    assert "1 of 2 results" in selection.gate.sentence
    assert "pass" not in " ".join([selection.gate.sentence, *selection.warnings])
    assert gate(*SOUND, *doubtful, fail_if_undecided=True).gate.outcome == "failed"


@pytest.mark.parametrize(
    "removed",
    [
        pair(around(1), None, case="x"),
        pair(around(1), None, case="x", metric="rate", unit="ops/s"),
        [*pair(around(1), None, case="x"), series(method="new", case="x", status="skipped")],
    ],
    ids=["absent", "another metric", "skipped"],
)
def test_what_only_the_baseline_has_fails_unless_that_is_allowed(removed):
    (sentence,) = gate(*SOUND, *removed).regressions
    assert all(it in sentence for it in ("method=new", "case=x", "allow_missing"))
    assert gate(*SOUND, *removed, allow_missing=True).gate.outcome == "passed"


def test_a_removal_is_seen_where_the_baseline_is_another_problem():
    listed = [one | {"impl": "a"} for one in SOUND + pair(around(1), None, case="x")]
    selection = gate(*listed, among=["impl"], per=["method", "case"])
    assert "method=new" in selection.regressions[0]


def test_what_both_sides_skip_or_only_the_rival_has_is_no_failure():
    skipped = [series(method=side, case="x", status="skipped") for side in ("old", "new")]
    assert gate(*SOUND, *skipped, *pair(None, around(1), case="y")).gate.outcome == "passed"


def test_a_baseline_alone_checks_nothing():
    selection = gate(*pair(around(1), None), allow_missing=True)
    assert selection.regressions[0].startswith("Nothing could be checked")


def test_sides_that_loaded_the_same_code_fail():
    selection = gate(*SOUND, info={"same_code": ["Both loaded mylib from ./mylib.py."]})
    assert "mylib" in selection.regressions[0]


@pytest.mark.parametrize("among", [["method", "commit"], ["commit"]])
def test_a_parameter_that_goes_with_the_side_hides_no_removal_and_invents_none(among):
    def outcome(listed):
        listed = [one | {"commit": one["method"][::-1]} for one in listed]
        return gate(*listed, among=among, per=["case"]).gate.outcome

    assert outcome(SOUND) == "passed"
    assert outcome(SOUND + pair(around(1), None, case="x")) == "failed"


def apart(old, new, **fields):
    return pair({"monday": old}, {"friday": new}, **fields)


@pytest.mark.parametrize(
    ("listed", "cure"),
    [
        (pair(around(1, spread=0.02), around(1.04, spread=0.02)), "set `launches: "),
        (pair([1], [0.9]), "set `launches: 10`"),
        (apart(around(1), around(1.08)), "set `recheck: true`"),
        (apart(around(1), around(1.08), origin="log.txt:1"), "lower `drift`"),
        (pair([3] * 9, [3] * 9, printed_step=1.0), "time more work, print more digits"),
    ],
)
def test_an_undecided_check_comes_with_its_cure(listed, cure):
    selection = gate(*listed)
    assert selection.gate.outcome == "undecided"
    assert selection.advice.startswith(f"To settle the check, {cure}")


def test_the_baseline_names_what_competes_where_nothing_else_does():
    slower = pair(around(1), around(1.3), case="slower")
    (sentence,) = gate(*SOUND, *slower, among=None).regressions
    assert "method=new is 30% slower" in sentence


@pytest.mark.parametrize(("new", "outcome"), [(6, "failed"), (9, "passed")])
def test_a_rate_among_times_is_held_to_the_limit_too(new, outcome):
    rates = pair(around(9), around(new), case="x", metric="rate", unit="ops/s")
    beside_a_time = pair(around(9), around(1), case="sound", metric="rate", unit="ops/s")
    selection = gate(*SOUND, *rates, *beside_a_time)
    assert (selection.gate.outcome, selection.gate.checked) == (outcome, 2)
    assert ["50% slower" in it for it in selection.regressions] == [True] * (outcome == "failed")
