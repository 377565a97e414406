"""Gives launches the user's environment, without what Snakemake and its plugins did to it."""

import contextlib
import math
import os
import re
import time
from collections.abc import Mapping

import psutil

from benchsweep.subprocesses import output_of

# Snakemake sets these from a job's threads, so `--cores` would change the measurement.
_SET_BY_SNAKEMAKE = (
    *("OMP_NUM_THREADS", "GOTO_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "NUMEXPR_NUM_THREADS", "TMPDIR", "TMP", "TEMPDIR", "TEMP"),
)


def launch_environment(snakemake: int) -> dict[str, str]:
    """`snakemake` is the process that started this job, and still has the user's values."""
    env = {name: value for name, value in os.environ.items() if name not in _SET_BY_SNAKEMAKE}
    with contextlib.suppress(psutil.Error):
        parent = psutil.Process(snakemake)
        env |= {
            name: value for name, value in parent.environ().items() if name in _SET_BY_SNAKEMAKE
        }
        if "SLURM_JOB_ID" in env:
            env = _allocation_variables(parent, env["SLURM_JOB_ID"]) | env
    return env


def _allocation_variables(process: psutil.Process, job: str) -> dict[str, str]:
    """The SLURM plugin drops these on the way down, but `srun` and `mpirun` need them."""
    found: dict[str, str] = {}
    for ancestor in process.parents():
        with contextlib.suppress(psutil.Error):
            theirs = ancestor.environ()
            if theirs.get("SLURM_JOB_ID") == job:
                found |= {
                    name: value for name, value in theirs.items() if name.startswith("SLURM_")
                }
    return found


def job_deadline(env: Mapping[str, str], asked_minutes: int | None) -> float:
    """When, on the monotonic clock, a cluster job should stop in order to end by itself."""
    left = _slurm_seconds_left(env["SLURM_JOB_ID"]) if "SLURM_JOB_ID" in env else None
    if left is None:
        left = 60.0 * asked_minutes if asked_minutes else math.inf
    return time.monotonic() + left - min(60, max(5, left / 10))


def _slurm_seconds_left(job: str) -> float | None:
    words = ["squeue", "--noheader", "--jobs", job, "--format", "%L"]
    text = output_of(words, 30).decode(errors="replace").strip()
    match = re.fullmatch(r"(?:(\d+)-)?(?:(\d+):)?(\d+):(\d+)", text)
    if not match:
        return math.inf if text == "UNLIMITED" else None
    days, hours, minutes, seconds = (int(number or 0) for number in match.groups())
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds
