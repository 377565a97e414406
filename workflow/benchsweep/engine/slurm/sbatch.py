"""The options that ask for a job's resources, and what sbatch's answers mean."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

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
#: Every resource that has an effect on a job.
KNOWN_RESOURCES = {
    *_OPTIONS,
    *("gpu", "gpu_model", "tasks_per_node", "slurm_partition", "slurm_extra", "mpi", "tmpdir"),
}
# With these a job could not be followed, or would cost more than was planned.
_RESERVED_OPTION = re.compile(r"(?<!\S)(--(array|nodes|time|output|wait)(?![\w-])|-[aNtoW])")
_CLUSTER_OPTION = re.compile(r"(?<!\S)(--clusters?[= ]|-M)")
# Not every site's wrapper passes --parsable on.
_ACCEPTED = re.compile(
    r"^ *(?:Submitted batch job )?(\d+)(?:(?:; *| on cluster )(\S+))? *$", re.MULTILINE
)

_LIMIT_ON_JOB_COUNT = re.compile(r"(Max|Grp)Submit(ted)?Job|MaxJobCount", re.IGNORECASE)
_CONTROLLER_IS_BUSY = re.compile(
    "temporarily (unavailable|unable)|Socket timed out|Unable to contact slurm controller"
)
# SLURM 22 names no limit if there are several, and a limit on a job's size has the same words.
_SOME_POLICY = "job submit limit, user's size and/or time limits"


class JobId(NamedTuple):
    number: str
    #: Empty for the cluster that SLURM's clients speak to by default.
    cluster: str = ""


def resource_options(resources: Mapping[str, Any]) -> list[str]:
    """A resource below 1 asks for nothing."""
    asked = {
        name: value
        for name, value in resources.items()
        if value and not (isinstance(value, int) and value < 0)
    }
    for name, replaced in _REPLACES.items():
        if name in asked:
            asked.pop(replaced, None)
    words = [f"{option}={asked[name]}" for name, option in _OPTIONS.items() if name in asked]
    if (model := asked.get("gpu_model")) and resources.get("gpu") != 0:
        words.append(f"--gpus={model}:{asked.get('gpu', 1)}")
    elif "gpu" in asked:
        words.append(f"--gpus={asked['gpu']}")
    return words


def reserved_option(extra: str) -> str | None:
    found = _RESERVED_OPTION.search(extra)
    return found[1] if found else None


def accepted_job(options: str, output: str) -> JobId | None:
    """Sites print notices before the id and after it."""
    if not (found := _ACCEPTED.findall(output)):
        return None
    number, cluster = found[-1]
    # To ask for a cluster by name takes an accounting database, even if it is the local one.
    return JobId(number, cluster if _CLUSTER_OPTION.search(options) else "")


def passes_by_waiting(refusal: str, has_jobs_queued: bool) -> bool:
    if _LIMIT_ON_JOB_COUNT.search(refusal) or _CONTROLLER_IS_BUSY.search(refusal):
        return True
    names_a_limit = re.search(r"\b(QOS|Assoc)[A-Z]\w+", refusal)
    return _SOME_POLICY in refusal and not names_a_limit and has_jobs_queued
