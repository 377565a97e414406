"""One real program against itself, 100 times: how often each method names a winner."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import yaml
from harness import seconds, show
from scipy import stats

SNAKEMAKE = [sys.executable, "-m", "snakemake", "-s", Path(__file__).parents[2] / "Snakefile"]
TRIALS = 100
LAUNCHES = 10
# The 5% that is promised, plus two standard errors of a rate counted in this many trials.
AT_MOST = round(0.05 + 2 * (0.05 * 0.95 / TRIALS) ** 0.5, 2)

PROGRAM = r"""
#include <stdio.h>
#include <time.h>
enum { N = 384 };
float from[N][N], to[N][N];
static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1e9 + t.tv_nsec;
}
int main(int argc, char **argv) {
    for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) from[i][j] = i + j + argc;
    for (int pass = -3; pass < 20; pass++) {
        double start = now();
        for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) to[j][i] += from[i][j];
        if (pass >= 0) printf("took %.0f ns\n", now() - start);
    }
}
"""


def run_pipeline(folder):
    """Two sweeps read the same launches: by the times that they print, and by their wall time."""
    sweep = {
        "command": "./transpose {copy} {trial}",
        "params": {"copy": ["a", "b"], "trial": {"from": 1, "to": TRIALS, "step": 1}},
        "launches": LAUNCHES,
        "compare": {"among": ["copy"]},
        "figures": {},
    }
    pattern = {"name": "pattern", "result": r"took (?P<value>\S+) (?P<unit>\w+)"}
    config = {"sweeps": {"printed": sweep | {"format": pattern}, "wall": sweep}}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    seconds([*SNAKEMAKE, "--configfile", "config.yaml"], cwd=folder)
    return folder / "results" / "tables"


def pooled_t_test_rate(tables):
    summary = pd.read_parquet(tables / "summary.parquet", columns=["series", "copy", "trial"])
    samples = pd.read_parquet(tables / "samples.parquet").merge(summary, on="series")
    significant = [
        stats.ttest_ind(*(c["value"] for _, c in trial.groupby("copy")), equal_var=False).pvalue
        < 0.05
        for _, trial in samples.groupby("trial")
    ]
    return sum(significant) / TRIALS


def hyperfine_summaries(folder):
    """The ratio and the ± of each "ran 1.03 ± 0.05 times faster than"."""
    command = ["hyperfine", "-N", "--style=basic", "--warmup=1", f"--runs={LAUNCHES}"]
    for _ in range(TRIALS):
        done = subprocess.run(
            [*command, "./transpose a", "./transpose b"],
            cwd=folder,
            capture_output=True,
            encoding="utf-8",
            check=True,
        )
        yield tuple(map(float, re.search(r"(\S+) ± (\S+) times faster", done.stdout).groups()))


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        seconds(["cc", "-O2", "-x", "c", "-o", folder / "transpose", "-"], input=PROGRAM.encode())
        tables = run_pipeline(folder)
        for sweep in ("printed", "wall"):
            verdicts = pd.read_parquet(tables / sweep / "winners.parquet")["verdict"]
            assert len(verdicts) == TRIALS
            detail = ", ".join(f"{n} {verdict}" for verdict, n in verdicts.value_counts().items())
            rate = (verdicts == "clear").mean()
            show(f"false winners: benchsweep, {sweep} times", rate, AT_MOST, detail=detail)
        rate = pooled_t_test_rate(tables / "printed")
        show("false winners: t-test on the same launches' pooled iterations", rate)
        if not shutil.which("hyperfine"):
            print("hyperfine is not installed, so it is not compared.")
            return
        summaries = list(hyperfine_summaries(folder))
        named = sum(ratio > 1 for ratio, _ in summaries)
        beyond = sum(round(ratio - spread, 2) > 1 for ratio, spread in summaries)
        show("false winners: hyperfine's summary, a ratio above 1.00", named / TRIALS)
        show("false winners: hyperfine's summary, above 1.00 by over its ±", beyond / TRIALS)


if __name__ == "__main__":
    main()
