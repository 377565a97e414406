"""The options that ask for a job's resources, and what sbatch's refusals mean."""

import re
from collections.abc import Mapping
from typing import Any

_OPTIONS = {
    "slurm_account": "--account",
    "cluster": "--clusters",
    "clusters": "--clusters",
    "slurm_cluster": "--clusters",
    "runtime": "--time",
    "nodes": "--nodes",
    "tasks": "--ntasks",
    "tasks_per_gpu": "--ntasks-per-gpu",
    "cpus_per_task": "--cpus-per-task",
    "cpus_per_gpu": "--cpus-per-gpu",
    "mem_mb": "--mem",
    "mem_mb_per_cpu": "--mem-per-cpu",
    "gres": "--gres",
    "constraint": "--constraint",
    "qos": "--qos",
}
# SLURM refuses the two of a pair together. The first is the more particular.
_REPLACES = {"cpus_per_gpu": "cpus_per_task", "mem_mb_per_cpu": "mem_mb"}

_LIMIT_ON_JOB_COUNT = re.compile(r"(Max|Grp)Submit(ted)?Job|MaxJobCount", re.IGNORECASE)
_CONTROLLER_IS_BUSY = re.compile(
    "temporarily (unavailable|unable)|Socket timed out|Unable to contact slurm controller"
)
# SLURM 22 names no limit if there are several, and a limit on a job's size has the same words.
_SOME_POLICY = "job submit limit, user's size and/or time limits"


def resource_options(resources: Mapping[str, Any], all_memory: bool = False) -> list[str]:
    """A resource below 1 asks for nothing. `all_memory` asks for what `mem: 0` means to SLURM."""
    asked = {
        name: value
        for name, value in resources.items()
        if value and not (isinstance(value, int) and value < 0)
    }
    for name, replaced in _REPLACES.items():
        if name in asked:
            asked.pop(replaced, None)
    words = [f"{option}={asked[name]}" for name, option in _OPTIONS.items() if name in asked]
    if model := asked.get("gpu_model"):
        words.append(f"--gpus={model}:{asked.get('gpu', 1)}")
    elif "gpu" in asked:
        words.append(f"--gpus={asked['gpu']}")
    return [*words, "--mem=0"] if all_memory and "mem_mb_per_cpu" not in asked else words


def passes_by_waiting(refusal: str, has_jobs_queued: bool) -> bool:
    if _LIMIT_ON_JOB_COUNT.search(refusal) or _CONTROLLER_IS_BUSY.search(refusal):
        return True
    names_a_limit = re.search(r"\b(QOS|Assoc)[A-Z]\w+", refusal)
    return _SOME_POLICY in refusal and not names_a_limit and has_jobs_queued
