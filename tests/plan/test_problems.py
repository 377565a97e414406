import subprocess
import sys

import pytest

GRID = {"kind": ["a", "b"], "n": [1, 2], "m": [1, 2]}
AMONG = {"among": "kind"}

#: A sweep's keys, and how many problems it has.
CASES = {
    "derived per": ({"derive": {"cells": "n * 10 + m"}, "compare": AMONG | {"per": "cells"}}, 4),
    "among from two": ({"derive": {"same": "n == m"}, "compare": {"among": ["kind", "same"]}}, 4),
    "tagged per": (
        {
            "params": {"kind": ["a", "b"], "n": ["x1", "y1", "x2"], "m": 1},
            "tags": {"group": {"from": "n", "regex": "[xy]"}},
            "compare": AMONG | {"tune": "n", "per": "group"},
        },
        2,
    ),
    "machines beside per": (
        {"machine": "m{m}", "compare": AMONG | {"per": "n", "ignore": "m"}},
        4,
    ),
    "a size of its own": (
        {"params": [{"kind": "a", "n": 1, "m": 1}, {"kind": "b", "n": 2, "m": 1}]},
        2,
    ),
    "an option of its own": (
        {"params": [GRID | {"kind": "a", "m": 1}, GRID | {"kind": "b", "m": 2}]},
        2,
    ),
    "a setting's product": (
        {"derive": {"cells": "n * m"}, "compare": AMONG | {"tune": ["n", "m"]}},
        1,
    ),
}


def sweep_of(keys):
    return {"command": "true {kind} {n} {m}", "params": GRID, "compare": AMONG} | keys


@pytest.mark.parametrize(("keys", "problems"), CASES.values(), ids=CASES)
def test_the_plan_counts_the_problems_that_the_run_ranks(planned, keys, problems):
    assert len(planned(**sweep_of(keys)).problems) == problems


def test_planning_imports_no_table_library():
    code = (
        "import sys, benchsweep.plan.points\n"
        "print({'pandas', 'pyarrow', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
