"""What a config's edit, or the store's content, leaves to be done."""

from pathlib import Path

import pytest

from benchsweep.config.loader import Document
from benchsweep.config.project import project_from
from benchsweep.plan.graph import Planner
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


def test_a_retry_sets_aside_the_failures_beyond_a_lowered_launches_too():
    plan = planner({"command": "prog", "launches": 1})
    (point,) = plan.sweeps["s"].measured.points
    with SittingWriter(plan.workspace.store, {}) as writer:
        for number in (1, 2):
            writer.append(
                {"type": "launch", "id": point.identity, "number": number, "outcome": "failed"}
            )
    pending = plan.pending("s")
    assert [entry.number for entry in pending.retried] == [1, 2]
    assert pending.launches == {point.identity: 1}
