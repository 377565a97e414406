"""How well the fit predicts larger sizes from smaller ones, beside the uncalibrated roofline.

The GPU half needs BENCHSWEEP_CORPUS, a folder that holds gridbench/zs.csv.
"""

import itertools
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import yaml
from harness import BENCHSWEEP, show

from benchsweep.config.sections import Cost, Format
from benchsweep.cost.apply import price_tables
from benchsweep.cost.fit import estimate_launches
from benchsweep.tables.model import Tables
from benchsweep.tables.reading import read_logs

DEFAULT_CONFIG = Path(__file__).parents[2] / "config/config.yaml"
# The data sheet of a Tesla V100: 900 GB/s.
V100 = {"gflops": 7000, "gflops_single": 14000, "memory_bandwidth_mib_s": 858_000}
LAPLAP = {
    "flops": "10 * size_x * size_y * size_z",
    "bytes": "2 * size_x * size_y * size_z * (4 if precision == 'single' else 8)",
}
CONVOLUTIONS = {
    "size": [8, 16, 32, 64],
    "channels_in": [8, 32],
    "channels_out": [8, 32],
    "dilation": [2],
}


class Series(NamedTuple):
    params: dict
    seconds: float
    roofline: float


def median_error(predictions, series):
    pairs = zip(predictions, series, strict=True)
    return statistics.median(abs(seconds / one.seconds - 1) for seconds, one in pairs)


def timed_series(tables, sum_parts=False):
    """Each series' parameters, measured seconds and roofline seconds."""
    names = tables.info.parameters if sum_parts else [*tables.info.parameters, "part"]
    frame = tables.summary.to_pandas().query("metric == 'time'")
    sums = frame.groupby(names, dropna=False, as_index=False)[["value", "predicted"]].sum()
    return [Series(row, row.pop("value"), row.pop("predicted")) for row in sums.to_dict("records")]


def report(what, series, cost, size, limit, target=None):
    """Fits on the series whose parameter `size` is at most `limit`, and predicts the others."""
    known = [(one.params, one.seconds) for one in series if one.params[size] <= limit]
    larger = [one for one in series if one.params[size] > limit]

    def fitted(model):
        estimates = estimate_launches(known, [one.params for one in larger], model)
        return median_error([estimate.seconds for estimate in estimates], larger)

    detail = f"{len(known)} series up to {size} {limit} predict {len(larger)}"
    show(f"{what}: median error, fitted", fitted(cost), at_most=target, detail=detail)
    show("  fitted with no `cost`", fitted(None))
    show("  uncalibrated roofline", median_error([one.roofline for one in larger], larger))


def stencils(corpus, folder):
    profile = folder / "v100.yaml"
    profile.write_text(yaml.safe_dump(V100))
    cost = Cost(**LAPLAP, profile=str(profile))
    tables = read_logs([corpus / "gridbench/zs.csv"], Format(name="gridbench", unit="ns"))
    series = timed_series(price_tables(tables, cost, {}))
    report("V100 stencils", series, cost, "size_z", 24, target=0.05)


def convolutions(folder):
    (sweep,) = yaml.safe_load(DEFAULT_CONFIG.read_text())["sweeps"].values()
    sweep["params"] |= CONVOLUTIONS
    sweep |= {"launches": 3, "warmup": 2, "iterations": 5, "figures": {}}
    (folder / "config.yaml").write_text(yaml.safe_dump({"sweeps": {"conv": sweep}}))
    subprocess.run([*BENCHSWEEP, "run", "config.yaml"], cwd=folder, check=True, capture_output=True)
    tables = Tables.load(folder / "results/tables/conv")
    cost = Cost(**sweep["cost"])
    report("convolution, all passes", timed_series(tables, True), cost, "size", 32, target=0.25)
    report("convolution, each pass", timed_series(tables), cost, "size", 32)
    print(f"The load average was {os.getloadavg()[0]:.1f}. Other work distorts these errors.")


def speed():
    grid = itertools.product("abcdefghij", range(1, 101), range(1, 101))
    points = [{"method": method, "m": m, "n": n} for method, m, n in grid]
    known = [(point, 0.1 + 1e-4 * point["m"] * point["n"]) for point in points[::37]]
    start = time.process_time()
    estimate_launches(known, points, Cost(flops="2 * m * n", bytes="8 * (m + n)"))
    show("CPU seconds to estimate 100,000 points", time.process_time() - start, at_most=1)


def main():
    with tempfile.TemporaryDirectory() as folder:
        if corpus := os.environ.get("BENCHSWEEP_CORPUS"):
            stencils(Path(corpus), Path(folder))
        else:
            print("V100 stencils: skipped. Set BENCHSWEEP_CORPUS.")
        speed()
        convolutions(Path(folder))


if __name__ == "__main__":
    main()
