"""Histories in logs that exist."""

import numpy as np
import pytest

from benchsweep.errors import UserError
from benchsweep.history.order import order_of
from tests.support.repository import Repo

TABLES = ("figure", "report")


def configure(project, header, rows, over, **keys):
    project.write("runs.csv", "\n".join([header, *(",".join(map(str, row)) for row in rows), ""]))
    reading = {"files": "runs.csv", "format": {"name": "table", "value": "time", "unit": "ms"}}
    project.configure({"sweeps": {"s": reading | {"history": {"over": over}} | keys}})


def noisy(*levels, each=20):
    values = np.repeat(levels, each)
    return values * np.exp(np.random.default_rng(0).normal(0, 0.01, len(values)))


def test_hashes_keep_the_order_of_their_rows_and_a_date_only_labels_them(project):
    hashes = [f"{number * 7919 % 101:02}e4567" for number in range(40)]
    rows = [
        (name, commit, f"day {place}", time)
        for name, times in (("parse", noisy(10, 13)), ("dump", noisy(5, 5)))
        for place, (commit, time) in enumerate(zip(hashes, times, strict=True))
    ]
    configure(project, "name,commit,date,time", rows, "commit")
    output = project.pipeline().output
    (step,) = project.table("s", "steps")
    assert (step["name"], step["before"], step["after"]) == ("parse", hashes[19], hashes[20])
    assert step["change_low"] < 0.3 < step["change_high"] and step["confirmed"] is False
    assert "s: parse became 30% slower" in output and "confirmed" not in output
    assert (project.results / "figures/s/history.png").exists()


def test_parameters_may_have_the_names_of_the_tables_own_columns(project):
    rows = [("x", place, time) for place, time in enumerate(noisy(10, 5))]
    configure(project, "after,before,time", rows, "before")
    assert "50% faster" in project.pipeline().output
    (step,) = project.table("s", "steps")
    assert (step["after"], step["step_after"], step["outcome"]) == ("x", 20, "better")


@pytest.mark.parametrize(
    ("third", "times", "warning"),
    [
        (lambda row: row, noisy(10, 10), "add it to `ignore`"),
        (lambda row: row // 40, noisy(10, 10, 13, 13), "other changes at build=20"),
        (lambda row: 0, noisy(*np.linspace(10, 14, 200), each=1), "in no single step"),
    ],
)
def test_what_no_step_can_show_is_told(project, third, times, warning):
    rows = [(f"b{row % 2}", row // 2, third(row), time) for row, time in enumerate(times)]
    configure(project, "name,build,other,time", rows, "build", figures={})
    assert warning in project.pipeline().output


@pytest.mark.parametrize(
    "ordered",
    [
        ["v1.2", "v1.10rc1", "v1.10", "v2"],
        ["2025-12-31", "2026-01-02", "2026-01-02T08:00"],
        ["build-9", "build-10", "build-100"],
    ],
)
def test_values_that_tell_their_order_get_it(ordered):
    assert order_of(ordered[::-1], has_row_order=True) == ordered


def test_hashes_in_file_names_are_ordered_by_the_repository_or_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hashes = Repo(tmp_path).grow([{}] * 5)
    assert order_of(sorted(hashes), has_row_order=False) == hashes
    with pytest.raises(UserError, match="nothing tells the order"):
        order_of([*sorted(hashes), "abcdef0"], has_row_order=False)
