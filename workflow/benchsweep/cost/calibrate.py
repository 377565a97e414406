"""Measures the machine that it runs on, and writes its profile."""

import json
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil

from benchsweep.errors import UserError
from benchsweep.machine_profile import MIB, Profile, save_profile

_PROBES = Path(__file__).with_name("probes.py")
_BLAS_THREADS = ("OMP", "OPENBLAS", "MKL", "BLIS")
_CGROUP = Path("/sys/fs/cgroup")
_CPUS = Path("/sys/devices/system/cpu")
_QUICK_SECONDS, _FULL_SECONDS = 0.5, 4.0


def calibrate(out: Path, scratch: Path, quick: bool = False) -> None:
    """Writes a profile to `out`. The disk that is measured is the one that holds `scratch`."""
    save_profile(measure_profile(scratch, quick), out)


def measure_profile(scratch: Path, quick: bool = False) -> Profile:
    scratch.mkdir(parents=True, exist_ok=True)
    cpus = _allowed_cpus()
    cores = _within_quota(len(cpus))
    cache, memory = _last_level_cache(cpus), _memory_limit()
    spare = min(memory, psutil.virtual_memory().available) // 4
    rates = _run_probes(
        count=cores,
        stream_bytes=min(spare, max(256 * MIB, 8 * cache, 16 * MIB * cores)),
        cached_bytes=max(cache // 4, MIB // 4 * cores),
        folder=str(scratch),
        free_bytes=shutil.disk_usage(scratch).free,
        seconds=_QUICK_SECONDS if quick else _FULL_SECONDS,
    )
    return Profile(
        cores=cores,
        heap_mib=memory // MIB,
        cache_mib=cache / MIB or None,
        **{name: float(f"{rate:.4g}") for name, rate in rates.items()},
    )


def _run_probes(**arguments: object) -> dict[str, float]:
    environment = os.environ | {f"{library}_NUM_THREADS": "1" for library in _BLAS_THREADS}
    # OpenMP would otherwise bind the main thread, and with it all the others, to one core.
    environment |= {"OMP_PROC_BIND": "false", "VECLIB_MAXIMUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, "-P", str(_PROBES)],
        input=json.dumps(arguments),
        capture_output=True,
        text=True,
        env=environment,
    )
    if done.returncode:
        cause = (done.stderr.strip().splitlines() or [f"exit status {done.returncode}"])[-1]
        raise UserError(
            f"calibration failed: {cause}. It needs free memory, and room to write in "
            f"{arguments['folder']}. A profile written by hand needs neither",
            ("cost",),
        )
    return json.loads(done.stdout)


def _setting(path: Path) -> list[str]:
    """The words of a kernel setting; none where this system lacks it."""
    try:
        return path.read_text().split()
    except OSError:
        return []


def _allowed_cpus() -> set[int]:
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


def _limits(name: str) -> list[list[int]]:
    """The numbers in the file `name` of this process's control group and of each above it."""
    own = [line[4:] for line in _setting(Path("/proc/self/cgroup")) if line.startswith("0::/")]
    group = Path(*own[:1])
    settings = (_setting(_CGROUP / folder / name) for folder in (group, *group.parents))
    return [[int(word) for word in words] for words in settings if words and words[0].isdigit()]


def _within_quota(cpus: int) -> int:
    return min([cpus, *(math.ceil(quota / period) for quota, period in _limits("cpu.max"))])


def _memory_limit() -> int:
    return min([psutil.virtual_memory().total, *(limit for (limit,) in _limits("memory.max"))])


def _last_level_cache(cpus: set[int]) -> int:
    """The bytes of all the outermost caches that serve `cpus`; 0 if the system does not say."""
    sizes = {}
    for cpu in cpus:
        for outermost in sorted((_CPUS / f"cpu{cpu}/cache").glob("index*"))[-1:]:
            for size in _setting(outermost / "size"):
                sharers = tuple(_setting(outermost / "shared_cpu_list"))
                sizes[sharers] = int(size.removesuffix("K")) * 1024
    return sum(sizes.values())
