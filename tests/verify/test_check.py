"""Whole sweeps: which series is checked against which, and what the user is told."""

import csv

import numpy as np
import pytest

from benchsweep import wording
from benchsweep.config.sections import Compare, Format, Reading, Verify
from benchsweep.decide.select import select
from benchsweep.errors import UserError
from benchsweep.store.records import Launch, MeasuredPoint
from benchsweep.tables.normalise import normalise
from benchsweep.tables.sources.launches import parse_launches
from benchsweep.verify.check import verify_tables
from benchsweep.verify.export import write_statistics
from tests.verify.answers import noise, returned_parts, written

RIGHT, OTHER = noise(20, 20), noise(20, 20, seed=1)
AMONG = Compare(among=["method"])
NAIVE = Verify(reference={"method": "naive"})
LOG = Format(name="pattern", result=r"(?P<name>\w+) (?P<part>\w+) (?P<value>\d+)", unit="ms")


def point(launch, **params):
    return MeasuredPoint(wording.point(params), params, "default", "run", [launch])


def function(method, value=None, parts=None, nanoseconds=100, **params):
    parts = parts or {"total": value}
    timings = {part: {"warmup": [], "steady": [nanoseconds], "calls": 1} for part in parts}
    launch = Launch("s", 0, "ok", seconds=1, timings=timings, answer=returned_parts(parts))
    return point(launch, method=method, **params)


def command(array, stdout=b"", **params):
    answer = written({"out.npy": array})
    return point(Launch("s", 0, "ok", "", 1.0, 1000, stdout, answer=answer), **params)


def tables_of(points, fmt=None):
    return normalise(parse_launches(points, {}, fmt), Reading(), "default")


def checked(points, verify=NAIVE, compare=AMONG, fmt=None, by=("method",)):
    """`verified` for each series, and the warnings that checking added."""
    before = tables_of(points, fmt)
    after = verify_tables(before, verify, compare)
    verified = {}
    for row in after.summary.to_pylist():
        assert (row["status"] == "wrong") == (row["verified"] is False)
        verified[" ".join(str(row[name]) for name in by)] = row["verified"]
    assert after.summary.schema == before.summary.schema
    return verified, after.info.warnings[len(before.info.warnings) :]


def test_the_fastest_candidate_does_not_win_with_a_wrong_answer_or_with_none():
    points = [
        function("naive", RIGHT, nanoseconds=300),
        function("good", RIGHT.astype("f"), nanoseconds=200),
        function("cheat", RIGHT.T),
        function("idle", None),
    ]
    tables = verify_tables(tables_of(points), NAIVE, AMONG)
    rows = {row["method"]: row for row in tables.summary.to_pylist()}
    assert [rows[name]["verified"] for name in ("naive", "good")] == [True, True]
    assert rows["cheat"]["message"].startswith("The answer differs from that of method=naive: its")
    assert rows["idle"]["status"] == "wrong" and "no answer" in rows["idle"]["message"]
    assert sum("2 points" in warning for warning in tables.info.warnings) == 1
    assert select(tables, AMONG).winners["method"].to_pylist() == ["good"]


@pytest.mark.parametrize("compare", [AMONG, None])
def test_each_problem_and_part_has_its_own_reference(compare):
    answers = {1: {"a": RIGHT, "b": OTHER}, 2: {"a": OTHER, "b": RIGHT}}
    points = [function("naive", parts=answers[size], size=size) for size in answers]
    points += [function("fast", parts={"a": RIGHT, "b": RIGHT}, size=size) for size in answers]
    verified, _ = checked(points, compare=compare, by=("method", "size", "part"))
    assert [name for name in verified if not verified[name]] == ["fast 1 b", "fast 2 a"]


def test_a_renamed_part_keeps_its_answer():
    points = [function("naive", parts={"forward": RIGHT}), function("fast", parts={"fwd": RIGHT})]
    reading = Reading(rename={"part": {"fwd": "forward"}})
    tables = normalise(parse_launches(points, {}, None), reading, "default")
    assert verify_tables(tables, NAIVE, AMONG).summary["verified"].to_pylist() == [True, True]


def test_a_reference_that_names_a_problem_parameter_serves_its_other_values():
    points = [function("naive", RIGHT, bits=64), function("fast", RIGHT, bits=32)]
    points += [function("naive", OTHER, bits=32), function("fast", RIGHT, bits=64)]
    verify = Verify(reference={"method": "naive", "bits": "64"})
    verified, _ = checked(points, verify, by=("method", "bits"))
    assert verified == {"naive 64": True, "fast 32": True, "naive 32": False, "fast 64": True}


@pytest.mark.parametrize(
    "reference, cause",
    [
        (point(Launch("s", 0, "failed", "crash", 1.0), method="naive"), "status is failed"),
        (function("naive", None), "gave no answer"),
        (function("naive", object()), "gave no usable answer"),
        (function("naive", RIGHT * np.nan), "nothing but NaN"),
        (function("naiv", RIGHT), "method is never naive. Did you mean 'naiv'?"),
    ],
    ids=["failed", "none", "unsupported", "nan", "misspelt"],
)
def test_without_a_usable_reference_nothing_passes_and_the_cause_is_given(reference, cause):
    verified, (warning,) = checked([reference, function("fast", RIGHT)])
    assert set(verified.values()) == {None}
    assert "not checked" in warning and cause in warning


def test_a_problem_or_part_that_lacks_the_reference_is_reported():
    points = [function("naive", parts={"a": RIGHT}, size=1)]
    points += [function("fast", parts={"a": RIGHT, "b": RIGHT}, size=size) for size in (1, 2)]
    verified, warnings = checked(points, by=("method", "size", "part"))
    assert [name for name in verified if verified[name]] == ["fast 1 a", "naive 1 a"]
    assert "has no part 'b'" in warnings[0] and "was not measured there" in warnings[1]


def test_a_reference_must_name_parameters():
    with pytest.raises(UserError, match="Did you mean 'method'") as raised:
        checked([function("naive", RIGHT)], Verify(reference={"metod": "naive"}))
    assert raised.value.key == ("verify", "reference", "metod")


def tuned(naive, fast):
    answers = {"naive": naive, "fast": fast}
    points = [function(name, a, block=n) for name in answers for n, a in enumerate(answers[name])]
    return checked(
        points, compare=Compare(among=["method"], tune=["block"]), by=("method", "block")
    )


@pytest.mark.parametrize(
    "naive, fast, wrong",
    [
        ([OTHER, RIGHT, RIGHT], [OTHER, OTHER, RIGHT], ["fast 0", "fast 1", "naive 0"]),
        ([OTHER, RIGHT], [RIGHT, RIGHT], ["naive 0"]),
    ],
)
def test_a_reference_that_is_wrong_at_one_setting_is_outvoted(naive, fast, wrong):
    verified, _ = tuned(naive, fast)
    assert sorted(name for name in verified if verified[name] is not True) == wrong
    assert None not in verified.values()


def test_references_that_disagree_with_no_majority_pass_nothing():
    verified, warnings = tuned([OTHER, RIGHT], [OTHER, RIGHT, -RIGHT])
    assert verified.pop("fast 2") is False and set(verified.values()) == {None}
    assert any("disagree" in warning for warning in warnings)


def test_an_answer_of_an_unknown_type_cannot_win_against_a_checked_one():
    verified, (warning,) = checked([function("naive", RIGHT), function("odd", object())])
    assert verified == {"naive": True, "odd": False}
    assert "method=odd" in warning and "of the type object" in warning


def test_the_answer_of_a_command_belongs_to_every_series_of_its_point():
    points = [command(RIGHT, method="naive"), command(OTHER, method="fast")]
    verified, _ = checked(points, fmt=Format(name="wall"), by=("method", "metric"))
    assert len(verified) == 4
    assert all(verified[name] is name.startswith("naive") for name in verified)


def test_a_candidate_is_not_passed_by_comparing_a_launch_with_itself():
    points = [command(RIGHT, b"naive a 2\nfast a 1\n", size=1)]
    verify, compare = Verify(reference={"name": "naive"}), Compare(among=["name"])
    verified, (warning,) = checked(points, verify, compare, LOG, by=("name",))
    assert verified["fast"] is None and "a point of its own" in warning


def exported(tables, verify, path):
    write_statistics(tables, verify, path)
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_each_row_of_the_export_names_its_point_and_part(tmp_path):
    parts = {"a": (RIGHT, OTHER), "b": np.arange(4)}
    verify = Verify(reference={"method": "naive"}, statistics=["avg", "count"])
    rows = exported(tables_of([function("x, y", parts=parts, size=2)]), verify, tmp_path / "s.csv")
    assert [(row["Op Type"], row["Op Name"], row["Count"]) for row in rows] == [
        ("a", "method=x, y size=2 [0]", "400"),
        ("a", "method=x, y size=2 [1]", "400"),
        ("b", "method=x, y size=2", "4"),
    ]
    assert float(rows[1]["Avg Value"]) == pytest.approx(OTHER.mean(), rel=1e-12)


def test_a_command_is_exported_once_and_no_answers_leave_no_file(tmp_path):
    path = tmp_path / "statistic.csv"
    (row,) = exported(tables_of([command(RIGHT, b"p a 2\nq b 1\n", size=1)], LOG), None, path)
    assert (row["Op Name"], float(row["Max Value"])) == ("size=1", RIGHT.max())
    write_statistics(tables_of([function("naive", None)]), None, path)
    assert not path.exists()
