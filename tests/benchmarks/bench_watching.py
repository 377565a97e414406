"""What it costs to know each launch's dependencies: in a large tree, and with a large input."""

import os
import resource
import sys
import tempfile
from pathlib import Path

import yaml
from harness import BENCHSWEEP, EMPTY_WORKFLOW, median_seconds, seconds, show

FOLDERS, FILES_IN_A_FOLDER = 1000, 50
FEW, MANY = 200, 6000
INPUT_BYTES = 10**9


def configure(folder, results="results", **sweep):
    config = {"results": results, "sweeps": {"s": {"figures": {}} | sweep}}
    (folder / "bench.yaml").write_text(yaml.safe_dump(config))
    return [*BENCHSWEEP, "run", "bench.yaml"]


def cpu_seconds(command, **options):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds(command, **options)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def large_tree(folder):
    for number in range(FOLDERS):
        (folder / f"tree/{number}").mkdir(parents=True)
        for name in range(FILES_IN_A_FOLDER):
            (folder / f"tree/{number}/{name}.txt").write_text(f"{number} {name}\n")
    costs = []
    for attempt in range(3):
        loop, own = [], []
        for n in (FEW, MANY):
            line = f"for ((i = 0; i < {n}; i++)); do /bin/cat tree/1/1.txt; done"
            loop.append(seconds(["bash", "-c", line], cwd=folder))
            sweep = {"command": "/bin/cat tree/{n}/1.txt", "params": {"n": list(range(20))}}
            run = configure(folder, f"results-{attempt}-{n}", **sweep, launches=n // 20)
            own.append(seconds(run, cwd=folder))
        costs.append((own[1] - own[0]) / (loop[1] - loop[0]))
    show("a further launch that reads a file, over a shell loop's", sorted(costs)[1], 1.5)
    (folder / "empty.smk").write_text(EMPTY_WORKFLOW)
    empty = [sys.executable, "-m", "snakemake", "-s", "empty.smk", "--cores", "all"]
    base, idle = median_seconds([empty, run], repeats=3, cwd=folder)
    show("nothing to do among 50,000 files, over an empty Snakefile", idle / base, 1.5)


def large_input(folder):
    """The launches read one byte, so all other reading of the file is hashing."""
    with open(folder / "input.bin", "wb") as file:
        file.truncate(INPUT_BYTES)
    before = _bytes_read()
    for launches in (5, 5, 10):
        seconds(configure(folder, command="head -c1 input.bin", launches=launches), cwd=folder)
    show("passes over a 1 GB input, in three runs", (_bytes_read() - before) // INPUT_BYTES, 1)


def _bytes_read():
    """By this process and those that it has waited for."""
    return int(Path(f"/proc/{os.getpid()}/io").read_text().split()[1])


def planning(folder):
    (folder / "kernel.c").touch()
    run = configure(
        folder,
        build="cc -O2 -DKIND={kind} -DM={m} -DN={n} kernel.c -o {exe}",
        command="{exe}",
        params={"kind": list("abcde"), "m": {"from": 1, "to": 100}, "n": {"from": 1, "to": 300}},
        compare={"among": "kind"},
    )
    cost = cpu_seconds([*run, "--dry-run"], cwd=folder)
    show("planning 150,000 points with a build, in CPU seconds", cost, 15)


def main():
    for part in (large_tree, large_input, planning):
        with tempfile.TemporaryDirectory() as name:
            part(Path(name))


if __name__ == "__main__":
    main()
