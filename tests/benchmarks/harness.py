"""What the benchmarks share: timing whole processes, and printing a figure beside its target."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time

BENCHSWEEP = [sys.executable, "-m", "benchsweep"]
# No rule at all: running even one empty job adds a second, which would flatter every ratio.
EMPTY_WORKFLOW = ""


def seconds(command, **options):
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options)
    elapsed = time.perf_counter() - start
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr.decode(errors='replace')[-3000:]}")
    return elapsed


def median_seconds(commands, repeats=5, **options):
    """Each command's median time. They take turns, so that the machine's drift hits all alike."""
    rounds = [[seconds(command, **options) for command in commands] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def seconds_and_peak_bytes(command, **options):
    """Measured by GNU time, because a child of this process would inherit its peak."""
    gnu_time = shutil.which("time")
    if not gnu_time:
        raise SystemExit("This benchmark needs GNU time.")
    with tempfile.NamedTemporaryFile("r") as file:
        elapsed = seconds([gnu_time, "-f", "%M", "-o", file.name, *command], **options)
        return elapsed, int(file.read()) * 1024


def show(what, value, at_most=None, at_least=None, detail=""):
    verdict = ""
    if at_most is not None:
        verdict = f"target <= {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        verdict = f"target >= {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    print(f"{what:<62} {value:>9.3g}  {verdict:<24} {detail}".rstrip(), flush=True)
