"""What a config's edit, or the store's content, leaves to be done."""

import itertools
from pathlib import Path

import pytest

from benchsweep.config.loader import Document
from benchsweep.config.project import project_from
from benchsweep.engine.graph import Planner
from benchsweep.files import write_json
from benchsweep.store.writer import SittingWriter

GRID = {"command": "prog {kind} {n}", "params": {"kind": ["a", "b"], "n": [1, 2]}}


@pytest.fixture(autouse=True)
def empty_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def planner(sweep):
    return Planner(project_from(Document(Path("c.yaml"), {"sweeps": {"s": sweep}}), {}))


@pytest.mark.parametrize(
    "keys",
    [
        {"where": "big", "derive": {"big": "twice > 2", "twice": "2 * n"}},
        {"where": "n == 'two'", "rename": {"n": {"2": "two"}}},
    ],
)
def test_where_sees_renamed_and_derived_values_in_any_order(planned, keys):
    assert [point.params["n"] for point in planned(**GRID | keys).points] == [2, 2]


def test_other_problems_parse_nothing_again():
    first, second = (planner(GRID | {"compare": {"among": it}}) for it in ("kind", "n"))
    assert first.sweeps["s"].parse.digest == second.sweeps["s"].parse.digest


def stored(sweep, *outcomes):
    """A planner whose store has launches with these outcomes, a list for each point."""
    plan = planner(sweep)
    with SittingWriter(plan.workspace.store, {}) as writer:
        numbers = itertools.count(1)
        for point, its in zip(plan.sweeps["s"].measured.points, outcomes, strict=True):
            for outcome in its:
                record = {"type": "launch", "id": point.identity, "outcome": outcome}
                writer.append(record | {"number": next(numbers)})
    return plan


def test_a_retry_sets_aside_the_failures_beyond_a_lowered_launches_too():
    pending = stored({"command": "prog", "launches": 1}, ["failed", "failed"]).pending("s")
    assert [entry.number for entry in pending.retried] == [1, 2]
    assert list(pending.launches.values()) == [1]


def test_a_crash_is_tried_again_where_no_other_point_gave_a_usable_number():
    plan = stored(
        {"command": "prog {n}", "params": {"n": [1, 2]}, "launches": 1}, ["ok"], ["failed"]
    )
    assert not plan.pending("s").problems
    write_json(plan.workspace.faults("s"), {"nothing_succeeded": True})
    assert [entry.number for entry in plan.pending("s").retried] == [2]
