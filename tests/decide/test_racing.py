import pytest

from benchsweep.config.sections import Compare
from benchsweep.decide.inference.looks import looks
from benchsweep.decide.unsettled import still_racing
from tests.decide.making import around, by, choose, make_tables, only, series, standings

RACE = (5, 40)


def racing(*listed, race=RACE, **compare):
    return still_racing(make_tables(*listed), Compare(**{"among": ["method"]} | compare), race)


def entrants(launches=5, spread=0.03, fields=None, **times):
    return [
        series(around(time, launches, spread), method=method, **fields or {})
        for method, time in times.items()
    ]


def test_looks_double_up_to_the_most():
    found = [looks(race) for race in [(5, 40), (3, 10), (7, 7)]]
    assert found == [[5, 10, 20, 40], [3, 6, 10], [7]]


def test_only_the_unbeaten_and_the_baseline_go_on():
    field = entrants(a=1, b=1.01, c=2, d=3)
    assert racing(*field) == {"a", "b"}
    assert racing(*field, baseline={"method": "d"}) == {"a", "b", "d"}


@pytest.mark.parametrize(
    "field",
    [
        entrants(a=1, b=2),
        entrants(spread=0.001, a=1, b=1.001),
        entrants(a=1),
        entrants(40, spread=0.3, a=1, b=1.01),
        [*entrants(fields={"status": "flaky", "n_failed": 1}, a=1), *entrants(b=2)],
        [series(method="a", status="failed")],
    ],
    ids=["clear", "tie", "unopposed", "spent", "flaky", "failed"],
)
def test_a_race_ends_when_more_launches_would_tell_nothing(field):
    assert racing(*field, baseline={"method": "b"}) == set()


def test_a_likely_regression_races_until_it_is_shown():
    gate = {"baseline": {"method": "old"}, "fail_if_slower": "5%"}
    assert racing(*entrants(old=1, new=1.12)) == set()
    assert racing(*entrants(old=1, new=1.12), **gate) == {"old", "new"}
    assert racing(*entrants(10, old=1, new=1.12), **gate) == set()


def test_a_wrong_answer_beats_nobody():
    assert racing(*entrants(a=1, b=1.01), *entrants(fields={"status": "wrong"}, c=0.1)) == {*"ab"}


def test_one_launch_stops_nobody():
    assert racing(series([1], method="a"), series([5], method="b"), race=(1, 8)) == {"a", "b"}


def test_a_lone_candidates_settings_race():
    field = [series(around(t, 5, 0.03), method="a", block=t) for t in (1.0, 1.01, 2.0)]
    assert racing(*field, tune=["block"]) == {"a 1.0", "a 1.01"}


def test_a_point_goes_on_while_any_of_its_parts_is_in_doubt():
    field = entrants(fields={"part": "x"}, a=1, b=2, c=3)
    field += entrants(fields={"part": "y"}, a=9, b=1, c=1.01)
    assert racing(*field) == {"b", "c"}


def test_a_faulty_comparison_does_not_break_measuring():
    assert racing(*entrants(a=1, b=1), among=["metod"]) == set()


def test_the_looks_share_the_error_rate_in_the_final_selection():
    field = entrants(10, a=1, b=1.033)
    assert only(choose(*field).winners)["verdict"] == "clear"
    assert only(choose(*field, race=RACE).winners)["verdict"] == "undecided"


def test_a_stopped_series_stays_slower_when_the_leader_turns_noisy():
    later = [0.7, 0.8, 0.9, 1.2, 1.3]
    field = [series(around(1, 5) + later, method=m) for m in "ab"] + entrants(spread=0.002, c=1.05)
    assert standings(choose(*field))["c"] == "unresolved"
    row = by(choose(*field, race=RACE).ranking, "method")["c"]
    assert (row["standing"], row["note"]) == ("slower", "Beaten and stopped after 5 launches.")
    assert racing(*field) == {"a", "b"}


@pytest.mark.parametrize("drift", [1, 1.5])
def test_a_resumed_race_uses_the_sitting_that_holds_only_the_survivors(drift):
    def survivor(method, time):
        launches = {"first": around(time, 5, 0.03), "second": around(time * drift, 35, 0.03)}
        return series(launches, method=method)

    stopped = series({"first": around(1.3, 5, 0.03)}, method="c")
    selection = choose(survivor("a", 1), survivor("b", 1.04), stopped, race=RACE)
    assert standings(selection) == {"a": "best", "b": "slower", "c": "slower"}
    assert only(selection.winners)["note"] == ""
    assert by(selection.ranking, "method")["c"]["ratio"] == pytest.approx(1.3)


def test_a_series_that_is_short_but_not_beaten_catches_up():
    assert racing(*entrants(10, 0.1, a=1), *entrants(7, 0.1, b=1.01)) == {"a", "b"}


@pytest.mark.slow
def test_a_baseline_in_another_problem_takes_turns_until_the_gate_is_settled(project):
    project.write(
        "bench.sh",
        """
        echo "$1" >>launches.txt
        case $(($(grep -cx "$1" launches.txt) % 4)) in 1) ms=94;; 2) ms=106;; *) ms=100;; esac
        [ "$1" = regular ] || ms=$((ms * 115 / 100 + (100 - ms) * 2))
        echo "took $ms.00 ms"
        """,
    )
    compare = {"among": ["kind"], "baseline": {"grid": "regular"}, "fail_if_slower": "5%"}
    sweep = {"command": "sh bench.sh {grid} {kind}", "compare": compare, "figures": {}}
    sweep |= {"params": {"grid": ["regular", "other"], "kind": "a"}}
    sweep |= {"launches": {"min": 3, "max": 24}}
    sweep |= {"format": {"name": "pattern", "result": r"took (?P<value>\S+) (?P<unit>ms)"}}
    project.configure({"sweeps": {"s": sweep}})
    assert "is 15% slower than its baseline" in project.pipeline(succeeds=False).output
    order = project.lines("launches.txt")
    assert len(order) > 6
    assert all(one != other for one, other in zip(order[::2], order[1::2], strict=True))
