"""Turns a sweep's `resources` into those of a Snakemake job."""

import math
import re
from collections.abc import Mapping

from benchsweep.config.values import parse_duration
from benchsweep.errors import UserError

#: What `job_resources` may set beside the sweep's own.
ADDED_RESOURCES = (
    *("runtime", "slurm_extra", "cpus_per_task", "tasks", "mpi"),
    *("mem_mb", "mem_mb_per_cpu"),
)
_COUNTS = ("nodes", "tasks", "tasks_per_node", "cpus_per_task", "gpu")
_SNAKEMAKE_NAMES = {
    "time": "runtime",
    "partition": "slurm_partition",
    "account": "slurm_account",
    "ntasks": "tasks",
    "gpus": "gpu",
    "mem": "mem_mb",
    "disk": "disk_mb",
}

JobResources = dict[str, int | str]


def snakemake_name(name: str) -> str:
    """SLURM's own words work too, which Snakemake's plugin would ignore in silence."""
    return _SNAKEMAKE_NAMES.get(name, name)


def check_resources(asked: Mapping[str, str]) -> None:
    job_resources(asked, exclusive=False, minutes=1)


def _typed(name: str, text: str) -> int | str:
    if re.fullmatch(r"0|-?[1-9][0-9]*", text):
        return int(text)
    if snakemake_name(name).endswith("_mb"):
        if size := re.fullmatch(r"([0-9]+\.?[0-9]*) ?([MGT])i?B?", text.upper().replace("I", "i")):
            return math.ceil(float(size[1]) * 1024 ** "MGT".index(size[2]))
        raise UserError(
            f"'{text}' is not a size. Write one like 500MB or 8GB.", ("resources", name)
        )
    if snakemake_name(name) in _COUNTS:
        raise UserError(f"'{text}' is not a whole number.", ("resources", name))
    return text


def runtime_minutes(asked: Mapping[str, str]) -> int | None:
    """The time limit that a sweep sets. As in Snakemake, a bare number is minutes."""
    name = "runtime" if "runtime" in asked else "time"
    if name not in asked:
        return None
    text = asked[name]
    if clock := re.fullmatch(r"(?:(\d+)-)?(\d+):(\d\d):(\d\d)", text):
        days, hours, minutes, seconds = (int(number or 0) for number in clock.groups())
        return max(1, (days * 24 + hours) * 60 + minutes + bool(seconds))
    try:
        return math.ceil(parse_duration(f"{text}min" if text[-1:].isdigit() else text) / 60)
    except ValueError:
        cause = f"'{text}' is not a time limit. Write one like 90, 2h, 01:30:00 or 2-00:00:00."
        raise UserError(cause, ("resources", name)) from None


def node_count(asked: Mapping[str, str]) -> int:
    """The fewest that a job can get. How many tasks fit on a node, only the cluster knows."""
    given = {snakemake_name(name): _typed(name, text) for name, text in asked.items()}
    nodes, tasks, each = (int(given.get(it, 0)) for it in ("nodes", "tasks", "tasks_per_node"))
    return max(1, nodes or (math.ceil(tasks / each) if each else 1))


def job_resources(asked: Mapping[str, str], exclusive: bool, minutes: int) -> JobResources:
    """`minutes` is the time limit to ask for where the sweep sets none."""
    resources = {snakemake_name(name): _typed(name, text) for name, text in asked.items()}
    resources["runtime"] = runtime_minutes(asked) or minutes
    extra = [str(resources.get("slurm_extra", ""))]
    tasks_per_node = int(resources.pop("tasks_per_node", 0))
    if tasks_per_node:
        extra.append(f"--ntasks-per-node={tasks_per_node}")
    if "tasks_per_gpu" not in resources:
        resources.setdefault("tasks", int(resources.get("nodes", 1)) * max(1, tasks_per_node))
    if "mem_mb" in resources and "mem_mb_per_cpu" not in resources:
        # One under `default-resources` would take its place.
        resources["mem_mb_per_cpu"] = 0
        # A resource of 0 asks for nothing, and this asks for all of a node's memory.
        extra += ["--mem=0"] if resources["mem_mb"] == 0 else []
    # With this key, whatever its value, the plugin starts no job step around the job. That leaves
    # all nodes to the user's `srun`.
    resources["mpi"] = 0
    if exclusive:
        extra += [] if "--exclusive" in extra[0] else ["--exclusive"]
        # This asks for no number of CPUs, so that the job gets all of its nodes'.
        resources.setdefault("cpus_per_task", -1)
    resources["slurm_extra"] = " ".join(filter(None, extra))
    return resources
