"""`launches: auto` through the real runner. The benchmark prints seeded times, so no clock decides
a verdict; where the budget matters, it sleeps."""

import re
from collections import Counter

import pytest

BENCH = """
    echo "$1 $2" >>launches.txt
    sleep "$(cat pause)"
    awk -v method="$1" -v lead="$2" -v n="$(grep -cx "$1 $2" launches.txt)" 'BEGIN {
        noise = 1 + 0.05 * (n * (method == "b" ? 3 : 2) % 7)
        print "took", (100 + (method == "b") * lead) * noise, "ms"
    }'
"""
PATTERN = {"name": "pattern", "result": r"took (?P<value>\S+) (?P<unit>ms)"}


def run(project, leads, pause=0, **keys):
    project.write("bench.sh", BENCH)
    project.write("pause", str(pause))
    sweep = {"command": "sh bench.sh {method} {lead_by}", "format": PATTERN, "launches": "auto"}
    sweep |= {"params": {"method": ["a", "b"], "lead_by": leads}, "compare": {"among": "method"}}
    project.configure({"sweeps": {"s": sweep | {"figures": {}} | keys}})
    return project.pipeline(succeeds=None)


def verdicts(project):
    return {row["lead_by"]: row["verdict"] for row in project.table("s", "winners")}


def test_each_problem_gets_the_launches_that_it_needs(project):
    run(project, [300, 20])
    assert verdicts(project) == {20: "clear", 300: "clear"}
    launches = Counter(project.lines("launches.txt"))
    assert launches["a 300"] == launches["b 300"] == 4
    assert 4 < launches["a 20"] == launches["b 20"] < 40
    assert not project.pipeline().jobs


def test_a_spent_budget_names_a_larger_one_that_continues(project):
    output = run(project, [20], pause=0.01, budget="1ms").output
    assert project.lines("launches.txt") in (["a 20", "b 20"], ["b 20", "a 20"])
    assert re.search(r"still\s+open.*`budget:\s+\d+s`", output, re.S)

    output = run(project, [20], pause=0.01, budget="1h").output
    assert verdicts(project) == {20: "clear"}
    assert "open" not in output
    counted = sum(row["n_launches"] for row in project.table("s", "summary"))
    assert counted == len(project.lines("launches.txt"))


@pytest.mark.parametrize("launches", [10, {"min": 4, "max": 200}])
def test_only_auto_takes_a_budget(project, launches):
    assert "only `launches: auto`" in run(project, [1], launches=launches, budget="1s").output
