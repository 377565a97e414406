import pytest

from tests.decide.making import around, by, choose, only, series


def parts(method, fields=None, **times):
    return [
        series(around(time), method=method, part=part, **fields or {})
        for part, time in times.items()
    ]


def test_a_total_is_summed_within_each_launch():
    selection = choose(
        series([1, 2, 9], method="a", part="x"), series([9, 2, 1], method="a", part="y")
    )
    total = by(selection.ranking, "part")["total"]
    assert (total["value"], total["series"]) == (10, None)


def test_a_total_is_tuned_after_it_is_summed():
    selection = choose(
        *parts("a", {"block": 1}, x=1, y=9),
        *parts("a", {"block": 2}, x=8, y=1),
        *parts("b", {"block": 1}, x=3, y=3),
        tune=["block"],
    )
    winners = {part: row["method"] for part, row in by(selection.winners, "part").items()}
    assert winners == {"x": "a", "y": "a", "total": "b"}
    total = by(selection.ranking, "part", "method")["total", "a"]
    assert (total["block"], total["value"]) == (2, pytest.approx(9))


@pytest.mark.parametrize(
    ("numbers", "evidence"),
    [({"launches": [around(1)]}, "iterations"), ({"value": 1.0}, "summary")],
)
def test_a_total_has_the_evidence_of_its_parts(numbers, evidence):
    selection = choose(*(series(method=m, part=p, **numbers) for m in "ab" for p in "xy"))
    total = by(selection.winners, "part")["total"]
    assert (total["value"], total["evidence"]) == (pytest.approx(2), evidence)


def test_a_total_needs_every_part_of_its_problem():
    selection = choose(
        *parts("whole", x=5, y=5),
        *parts("short", x=1),
        *parts("broken", x=1),
        series(method="broken", part="y", status="invalid", message="NaN"),
    )
    ranking = by(selection.ranking, "part", "method")
    assert by(selection.winners, "part")["total"]["method"] == "whole"
    assert "lacks a part" in ranking["total", "short"]["note"]
    assert ranking["total", "broken"]["note"] == "invalid in y: NaN"


def test_a_logs_own_total_stands_unless_a_part_is_wrong():
    selection = choose(
        *parts("own", x=1, y=1, total=5),
        *parts("summed", x=2, y=2),
        *parts("wrong", x=1, total=1),
        series(method="wrong", part="y", status="wrong"),
    )
    totals = [row for row in selection.ranking.to_pylist() if row["part"] == "total"]
    assert [(row["method"], row["value"]) for row in totals] == [
        ("summed", pytest.approx(4)),
        ("own", pytest.approx(5)),
        ("wrong", None),
    ]


def test_only_times_are_summed():
    selection = choose(*parts("a", {"metric": "rate", "unit": "ops/s"}, x=1, y=2))
    assert selection.winners["part"].to_pylist() == ["x", "y"]


def test_a_crash_is_excluded_wherever_its_log_would_have_put_it():
    selection = choose(
        *(one for n in (1, 2) for one in parts("a", {"size": 8, "layer": n}, x=1, y=1)),
        *parts("a", {"size": 16, "layer": 1}, x=1, y=1),
        *parts("b", {"size": 16, "layer": 1}, x=2, y=2),
        series(method="b", size=8, status="failed"),
        *(series(method=method, size=32, status="timeout") for method in "ab"),
    )
    every_part = ("x", "y", "total")
    verdicts = {(8, 1): "unopposed", (8, 2): "unopposed", (16, 1): "clear", (32, None): "none"}
    winners = by(selection.winners, "size", "layer", "part")
    assert {key: row["verdict"] for key, row in winners.items()} == {
        (*problem, part): verdict for problem, verdict in verdicts.items() for part in every_part
    }
    ranking = by(selection.ranking, "size", "layer", "part", "method")
    assert {ranking[8, n, part, "b"]["standing"] for n in (1, 2) for part in every_part} == {
        "excluded"
    }


def test_a_point_without_the_metric_is_excluded_or_counted():
    memory = {"metric": "max_rss", "unit": "B"}
    selection = choose(
        series(around(1), method="a", size=1),
        series(around(1e6), method="a", size=1, **memory),
        series(method="b", size=1, status="failed"),
        series(around(1), method="c", size=1),
        series(around(1), method="c", size=2),
        metric="max_rss",
    )
    assert (only(selection.winners)["unit"], selection.unit) == ("B", "B")
    assert selection.ranking["note"].to_pylist() == ["", "failed", "It has no max_rss."]
    assert any("1 point with no max_rss" in warning for warning in selection.warnings)
