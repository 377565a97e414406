"""What a further sweep costs: 20 small logs against 2, each with its default figures."""

import random
import resource
import shutil
import statistics
import tempfile
from pathlib import Path

import yaml
from harness import BENCHSWEEP, seconds, show


def cpu_seconds(folder, sweeps):
    shutil.rmtree(folder / "results", ignore_errors=True)
    sweep = {"format": {"name": "table", "value": "ms", "unit": "ms", "launch": "run"}}
    sweep["compare"] = {"among": ["method"]}
    config = {f"s{number}": sweep | {"files": f"{number}.csv"} for number in range(sweeps)}
    (folder / "bench.yaml").write_text(yaml.safe_dump({"sweeps": config}))
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds([*BENCHSWEEP, "run", "bench.yaml"], cwd=folder)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    noise = random.Random(0)
    with tempfile.TemporaryDirectory() as name:
        for number in range(20):
            rows = [
                f"{method},{size},{run},{size * cost * noise.uniform(1, 1.05):.3f}\n"
                for method, cost in (("a", 1), ("b", 1.2), ("c", 2))
                for size in (10, 100, 1000)
                for run in range(5)
            ]
            Path(name, f"{number}.csv").write_text("method,size,run,ms\n" + "".join(rows))
        pairs = [[cpu_seconds(Path(name), sweeps) for sweeps in (2, 20)] for _ in range(3)]
    few, many = map(statistics.median, zip(*pairs, strict=True))
    detail = f"{many:.1f} against {few:.1f} CPU s; {(many - few) / 18:.2f} s a further sweep"
    show("20 sweeps of 45 rows / 2 of them", many / few, 3, detail=detail)


if __name__ == "__main__":
    main()
