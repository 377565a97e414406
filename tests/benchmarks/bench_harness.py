"""What benchsweep costs beside what it measures, and what its peers cost where installed."""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
import yaml
from harness import BENCHSWEEP, EMPTY_WORKFLOW, median_seconds, seconds, show

FEW, MANY = 200, 10_000
ECHO = "/bin/echo"

REFRAME_TEST = f"""
import os
import reframe as rfm
import reframe.utility.sanity as sn

@rfm.simple_test
class Echo(rfm.RunOnlyRegressionTest):
    valid_systems = valid_prog_environs = ["*"]
    executable = "{ECHO}"
    launch = parameter(range(int(os.environ["LAUNCHES"])))
    sanity_patterns = sn.assert_true(True)
"""


def configure(folder, **sweep):
    (folder / "bench.yaml").write_text(yaml.safe_dump({"sweeps": {"s": {"figures": {}} | sweep}}))
    return [*BENCHSWEEP, "run", "bench.yaml"]


def fresh(folder, **sweep):
    shutil.rmtree(folder / "results", ignore_errors=True)
    return configure(folder, **sweep)


def summary_values(folder):
    rows = pq.read_table(folder / "results/tables/s/summary.parquet").to_pylist()
    return {row["metric"]: row["value"] for row in rows}


def echo_sweep(launches):
    return {
        "command": f"{ECHO} {{n}}",
        "params": {"n": list(range(20))},
        "launches": launches // 20,
    }


def rebench(folder, launches):
    suite = {
        "gauge_adapter": "Time",
        "command": "x",
        "benchmarks": ["echo"],
        "invocations": launches,
    }
    config = {
        "benchmark_suites": {"suite": suite},
        "executors": {"echo": {"executable": ECHO}},
        "experiments": {"all": {"suites": ["suite"], "executions": ["echo"]}},
        "runs": {"min_iteration_time": 0},
    }
    (folder / "rebench.yaml").write_text(yaml.safe_dump(config))
    return ["rebench", "--no-denoise", "-R", "--clean", "rebench.yaml", "all"]


def reframe(folder, launches):
    (folder / "echo.py").write_text(REFRAME_TEST)
    options = ["--exec-policy=serial", "--prefix=reframe", "--report-file=reframe/report.json"]
    return [
        "env",
        f"LAUNCHES={launches}",
        f"HOME={folder}",
        "reframe",
        "-c",
        "echo.py",
        "-r",
        *options,
    ]


def further_launch(folder):
    """The difference between many launches and few, so that start-up cancels."""
    tools = {
        "shell": (
            lambda n: ["bash", "-c", f"for ((i = 0; i < {n}; i++)); do {ECHO} x; done"],
            FEW,
            MANY,
        ),
        "benchsweep": (lambda n: fresh(folder, **echo_sweep(n)), FEW, MANY),
    }
    peers = {
        "hyperfine": (
            lambda n: ["hyperfine", "-N", "--style=none", f"--runs={n}", f"{ECHO} x"],
            FEW,
            MANY,
        ),
        "rebench": (lambda n: rebench(folder, n), FEW, 1200),
        "reframe": (lambda n: reframe(folder, n), 5, 25),
    }
    tools |= {name: tool for name, tool in peers.items() if shutil.which(name)}
    costs = {name: [] for name in tools}
    for _ in range(3):
        for name, (command, few, many) in tools.items():
            short, long = (seconds(command(n), cwd=folder) for n in (few, many))
            costs[name].append((long - short) / (many - few))
    each = {name: statistics.median(times) for name, times in costs.items()}
    shell = each.pop("shell")
    for name, cost in each.items():
        detail = f"{cost * 1e3:.2f} ms against {shell * 1e3:.2f} ms"
        target = 1.5 if name == "benchsweep" else None
        show(f"a further launch of {name} / a shell loop's", cost / shell, target, detail=detail)


def reruns(folder):
    """With the 10,000 launches of `further_launch` stored."""
    (folder / "empty.smk").write_text(EMPTY_WORKFLOW)
    empty = [sys.executable, "-m", "snakemake", "-s", "empty.smk", "--cores", "all"]

    def titled(title):
        figures = {"f": {"kind": "bars", "title": title}}
        return configure(folder, **echo_sweep(MANY), figures=figures)

    seconds(titled("first"), cwd=folder)
    base, idle = median_seconds([empty, titled("first")], cwd=folder)
    show(
        "nothing to do / an empty workflow",
        idle / base,
        1.5,
        detail=f"{idle:.2f} s against {base:.2f} s",
    )
    pairs = [
        (seconds(empty, cwd=folder), seconds(titled(f"title {i}"), cwd=folder)) for i in range(5)
    ]
    base, edit = map(statistics.median, zip(*pairs, strict=True))
    show(
        "a changed title / an empty workflow",
        edit / base,
        3.5,
        detail=f"{edit:.2f} s against {base:.2f} s",
    )


def accuracy(folder):
    program = ["sleep", "0.0005"]
    ours, theirs = [], []
    for _ in range(3):
        seconds(fresh(folder, command=" ".join(program), launches=500), cwd=folder)
        ours.append(summary_values(folder))
        if shutil.which("hyperfine"):
            seconds(
                ["hyperfine", "-N", "--runs=500", "--export-json=h.json", " ".join(program)],
                cwd=folder,
            )
            theirs.append(json.loads((folder / "h.json").read_text())["results"][0]["median"])
    if theirs:
        wall, peer = (
            statistics.median(it["time"] for it in ours) * 1e3,
            statistics.median(theirs) * 1e3,
        )
        show(
            "wall's time, off hyperfine -N's, in ms",
            abs(wall - peer),
            0.2,
            detail=f"{wall:.3f} ms against {peer:.3f} ms",
        )
    if gnu_time := shutil.which("time"):
        runs = (
            subprocess.run([gnu_time, "-f%M", *program], capture_output=True) for _ in range(101)
        )
        peak, peer = (
            ours[0]["peak_memory"] / 1024,
            statistics.median(int(run.stderr) for run in runs),
        )
        show(
            "wall's peak memory, off GNU time's, as a share",
            abs(peak / peer - 1),
            0.1,
            detail=f"{peak:.0f} KiB against {peer:.0f} KiB",
        )
    (folder / "nothing.py").write_text("def make():\n    return lambda: None\n")
    seconds(fresh(folder, function="nothing:make"), cwd=folder)
    show("the timer around an empty function, in ns", summary_values(folder)["time"] * 1e9, 100)


def main():
    with tempfile.TemporaryDirectory() as name:
        for benchmark in (further_launch, reruns, accuracy):
            benchmark(Path(name))


if __name__ == "__main__":
    main()
