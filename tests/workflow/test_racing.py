"""Races through the real runner. The benchmark prints seeded times, so no clock decides."""

import os
import signal

import pytest

from tests.support.project import wait_until

BENCH = """
    echo "$1" >>launches.txt
    [ "$(wc -l <launches.txt)" != "$(cat hang-at 2>/dev/null)" ] || sleep 600
    awk -v rank="$1" -v seed="$(grep -cx "$1" launches.txt)" 'BEGIN {
        srand(1000 * rank + seed)
        print "took", 10 * 1.15 ^ rank * (1 + 0.1 * (rand() - 0.5)), "ms"
    }'
"""
PATTERN = {"name": "pattern", "result": r"took (?P<value>\S+) (?P<unit>ms)"}


def configure(project, **keys):
    sweep = {"command": "sh bench.sh {k}", "params": {"k": {"from": 0, "to": 19}}}
    sweep |= {"launches": {"min": 5, "max": 40}, "format": PATTERN, "figures": {}}
    project.configure({"sweeps": {"s": sweep | keys}})


@pytest.mark.snakemake
def test_an_interrupted_race_resumes_saves_launches_and_replays_after_an_edit(project):
    project.write("bench.sh", BENCH)
    project.write("hang-at", "50")
    configure(project)
    process = project.start()
    wait_until(lambda: len(project.lines("launches.txt")) == 50)
    os.killpg(process.pid, signal.SIGKILL)
    project.run()
    (winner,) = project.table("s", "winners")
    assert (winner["k"], winner["verdict"]) == (0, "clear")
    stored = len(project.stored())
    assert 100 <= stored <= 20 * 40 / 4
    assert len(project.lines("launches.txt")) == stored + 1
    assert {row["status"] for row in project.table("s", "summary")} == {"ok"}
    assert not project.run().jobs

    configure(project, compare={"among": "k", "margin": "1%"})
    assert "measure/s" in project.pipeline().jobs
    assert len(project.stored()) == stored


def test_a_wrong_answer_beats_nobody_though_its_reference_is_in_another_problem(project):
    project.write(
        "bench.py",
        """
        import random, sys
        grid, kind, out = sys.argv[1:]
        header = "Op Type,Op Name,Task ID,Stream ID,Timestamp,IO,Slot,Data Size,Data Type,Shape"
        top = 9 if kind == "wrong" else 1
        with open(f"{out}/statistic.csv", "w") as file:
            print(f"{header},Max Value,Min Value,L2Norm Value", file=file)
            print(f'Op,op,0,0,0,output,0,8,float32,"(2)",{top},0,{top}', file=file)
        with open(f"{grid}-{kind}.txt", "a") as file:
            launch = file.tell()
            file.write(".")
        print("took", 1 if kind == "wrong" else [8, 12, 9, 11][launch % 4], "ms")
        """,
    )
    grids = [{"grid": "plain", "kind": "a"}, {"grid": "fancy", "kind": ["a", "b", "wrong"]}]
    configure(
        project,
        command="python -S bench.py {grid} {kind} {out}",
        params=grids,
        launches={"min": 4, "max": 8},
        compare={"among": "kind"},
        verify={"reference": {"grid": "plain", "kind": "a"}},
    )
    project.pipeline()
    fancy = {row["kind"]: row for row in project.table("s", "summary") if row["grid"] == "fancy"}
    assert fancy["wrong"]["status"] == "wrong"
    assert {kind: row["n_launches"] for kind, row in fancy.items()} == {"a": 8, "b": 8, "wrong": 4}
