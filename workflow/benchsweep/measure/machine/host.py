"""What a sitting records about where it ran."""

import os
import platform
import re
import socket
import time
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil

from benchsweep.measure.machine.cores import describe_cores, pinned_cores
from benchsweep.measure.recipe import Recipe
from benchsweep.subprocesses import output_of

# The kernel counts busy time in hundredths of a second, too coarse for a shorter sitting.
_MIN_SECONDS_FOR_LOAD = 1.0


def describe_host(env: Mapping[str, str], recipe: Recipe) -> dict[str, Any]:
    """`recipe` is any of the sitting's, which all agree in `pin` and `interleave`."""
    gpus = _output("nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader")
    cards = [line.rpartition(", ") for line in gpus.splitlines()]
    versions = {"benchsweep": _version("benchsweep"), "snakemake": _version("snakemake")}
    versions |= {"python": platform.python_version()}
    versions |= {"nvidia driver": cards[0][2] if cards else ""}
    return {
        "host": socket.gethostname(),
        "hosts": _job_hosts(env),
        "cpu": _cpu_model(),
        "cores": os.cpu_count(),
        **describe_cores(pinned_cores(recipe.get("pin"))),
        "interleaved": "interleave" in recipe if "call" in recipe else None,
        "gpus": [name for name, _, _ in cards] or _amd_gpus(),
        "system": f"{platform.system()} {platform.release()} {platform.machine()}",
        "load": round(os.getloadavg()[0], 2),
        "git_commit": _output(
            "git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"
        )
        or None,
        "slurm_job": os.environ.get("SLURM_JOB_ID"),
        "versions": {name: version for name, version in versions.items() if version},
    }


class LoadMeter:
    """How many cores other programs keep busy, which a load average mixes with the launches."""

    def __init__(self, on_slurm: bool) -> None:
        self._residents = _seconds_by_process() if on_slurm else {}
        self._start = time.monotonic(), self._others_seconds()

    def busy_cores(self, has_delegated: bool) -> float | None:
        """The tasks of `srun` or `docker` are no children of this process, and look like others.

        They come and go, so beside them only processes that were there throughout are counted.
        """
        elapsed = time.monotonic() - self._start[0]
        if elapsed < _MIN_SECONDS_FOR_LOAD or (has_delegated and not self._residents):
            return None
        if has_delegated:
            now = _seconds_by_process()
            busy = sum(now.get(key, then) - then for key, then in self._residents.items())
        else:
            busy = self._others_seconds() - self._start[1]
        return round(max(0, busy) / elapsed, 2)

    @staticmethod
    def _others_seconds() -> float:
        machine = psutil.cpu_times()
        busy = machine.user + machine.nice + machine.system + getattr(machine, "steal", 0)
        return busy - sum(os.times()[:4])


def _seconds_by_process() -> dict[psutil.Process, float]:
    return {
        process: times.user + times.system
        for process in psutil.process_iter(["cpu_times"])
        if (times := process.info["cpu_times"]) and process.pid != os.getpid()
    }


def _job_hosts(env: Mapping[str, str]) -> list[str]:
    """Empty for a job on one node."""
    if "SLURM_JOB_NODELIST" in env and env.get("SLURM_JOB_NUM_NODES") != "1":
        nodes = env["SLURM_JOB_NODELIST"]
        names = _output("scontrol", "show", "hostnames", nodes).split() or [nodes]
    elif os.path.isfile(env.get("PBS_NODEFILE", "")):
        names = Path(env["PBS_NODEFILE"]).read_text().split()
    else:
        names = env.get("LSB_MCPU_HOSTS", "").split()[::2]
    return list(dict.fromkeys(names)) if len(set(names)) > 1 or "[" in "".join(names) else []


def _cpu_model() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    if not cpuinfo.exists():
        return _output("sysctl", "-n", "machdep.cpu.brand_string") or platform.machine()
    text = cpuinfo.read_text(errors="replace")
    if named := re.search(r"^(?:model name|cpu)\s*: (.+)", text, re.MULTILINE):
        return named[1].strip()
    # Arm's kernel gives numbers, for which lscpu has the names.
    named = re.search(r"^Model name:\s*(.+)", _output("lscpu"), re.MULTILINE)
    return named[1] if named else platform.machine()


def _amd_gpus() -> list[str]:
    names = sorted(Path("/sys/class/drm").glob("card*/device/product_name"))
    return [path.read_text().strip() for path in names if os.access(path, os.R_OK)]


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return ""


def _output(*words: str) -> str:
    """Empty where the tool is missing or fails."""
    env = os.environ | {"LC_ALL": "C"}
    return output_of(words, 30, env, check=True).decode(errors="replace").strip()
