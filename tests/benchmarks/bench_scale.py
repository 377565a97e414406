"""Planning 100,000 points, and a run with nothing to do over a million stored launches."""

import contextlib
import random
import sys
import tempfile
from pathlib import Path

import yaml
from harness import (
    BENCHSWEEP,
    EMPTY_WORKFLOW,
    median_seconds,
    seconds,
    seconds_and_peak_bytes,
    show,
)

from benchsweep.config.project import load_project
from benchsweep.plan.points import plan_points
from benchsweep.store.writer import SittingWriter

LAUNCHES = 10
POINTS_IN_A_SITTING = 1000


def fill_store(folder):
    """Made-up launches, since a million real ones would take a quarter of an hour."""
    with contextlib.chdir(folder):
        project = load_project(Path("bench.yaml"), {})
        points = plan_points("s", project.config).points
        noise = random.Random(0)
        for start in range(0, len(points), POINTS_IN_A_SITTING):
            with SittingWriter(project.workspace.store, {"sweep": "s"}) as writer:
                for number, point in enumerate(
                    points[start : start + POINTS_IN_A_SITTING] * LAUNCHES
                ):
                    record = {"type": "launch", "id": point.identity, "number": number + 1}
                    writer.append(
                        record
                        | {"outcome": "ok", "seconds": noise.uniform(1, 1.1), "stdout": "x\n"}
                    )


def measure(points):
    params = {
        "kind": list("abcde"),
        "m": {"from": 1, "to": 100},
        "n": {"from": 1, "to": points // 500},
    }
    sweep = {"command": "echo {kind} {m} {n}", "params": params, "launches": LAUNCHES}
    sweep |= {"compare": {"among": "kind"}, "figures": {}}
    run = [*BENCHSWEEP, "run", "bench.yaml"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "bench.yaml").write_text(yaml.safe_dump({"sweeps": {"s": sweep}}))
        (folder / "empty.smk").write_text(EMPTY_WORKFLOW)
        planning = seconds_and_peak_bytes([*run, "--dry-run"], cwd=folder)
        fill_store(folder)
        seconds(run, cwd=folder)
        empty = [sys.executable, "-m", "snakemake", "-s", "empty.smk", "--cores", "all"]
        base, idle = median_seconds([empty, run], repeats=3, cwd=folder)
        return (*planning, idle, seconds_and_peak_bytes(run, cwd=folder)[1], base)


def main():
    small, large = measure(10_000), measure(100_000)
    planning, planning_bytes, idle, _, base = large
    show(
        "planning 100,000 points, in s",
        planning,
        10,
        detail=f"{planning / base:.1f} empty workflows",
    )
    show("its peak memory, in GB", planning_bytes / 1e9, 1)
    show(
        "nothing to do with a million launches, in s",
        idle,
        5,
        detail=f"{idle / base:.1f} empty workflows",
    )
    figures = (
        "planning time",
        "planning memory",
        "time with nothing to do",
        "memory with nothing to do",
    )
    for figure, tenth, whole in zip(figures, small, large, strict=False):
        show(f"{figure}: growth from a tenth of that", whole / tenth, 10)


if __name__ == "__main__":
    main()
