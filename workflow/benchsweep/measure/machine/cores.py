"""The cores that a job may use, those that `pin` chooses, and what makes their speed vary."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from benchsweep.errors import UserError
from benchsweep.wording import count

SYSTEM = Path("/sys/devices/system/cpu")


def allowed_cores() -> list[int]:
    """As SLURM, a container or `taskset` has left them. Empty where the system does not say."""
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


def pinned_cores(pin: int | Sequence[int] | None) -> list[int]:
    """The same at every call in one job. Empty without `pin`."""
    if pin is None:
        return []
    allowed = allowed_cores()
    if not allowed:
        raise UserError("this system cannot hold a process to a core. Remove it.", ("pin",))
    if isinstance(pin, int) and pin <= len(allowed):
        return sorted(_best_first(tuple(allowed), SYSTEM)[:pin])
    if not isinstance(pin, int) and set(pin) <= set(allowed):
        return list(pin)
    cure = "Ask for fewer" if isinstance(pin, int) else "Choose from those, or give a number"
    cure += ", or raise resources.cpus_per_task." if "SLURM_JOB_ID" in os.environ else "."
    may_use = f"{count(len(allowed), 'core')} ({', '.join(map(str, allowed))})"
    raise UserError(f"this job may use only {may_use}. {cure}", ("pin",))


@cache
def _best_first(allowed: tuple[int, ...], system: Path) -> list[int]:
    """One thread of each physical core, the large cores before the small, socket by socket.

    Among equals the last come first, since the system does its own work on the first.
    """
    taken: Counter[str] = Counter()
    ranks = {}
    for core in allowed:
        folder = system / f"cpu{core}"
        physical = _text(folder / "topology/thread_siblings_list") or str(core)
        # Intel's hybrid processors do not always give their cores a capacity.
        is_small = core in _numbers(_text(system.parents[1] / "cpu_atom/cpus"))
        capacity = int(_text(folder / "cpu_capacity") or 0)
        socket = int(_text(folder / "topology/physical_package_id") or 0)
        ranks[core] = taken[physical], is_small, -capacity, -socket, -core
        taken[physical] += 1
    return sorted(ranks, key=ranks.__getitem__)


def describe_cores(pinned: Sequence[int]) -> dict[str, Any]:
    """A sitting's fields. None stands for what the system does not show, as in a virtual one."""
    allowed = allowed_cores()
    governors = {_text(SYSTEM / f"cpu{it}/cpufreq/scaling_governor") for it in pinned or allowed}
    no_turbo = _flag(SYSTEM / "intel_pstate/no_turbo")
    return {
        "allowed_cores": allowed,
        "pinned_cores": list(pinned),
        "governor": ", ".join(sorted(governors - {""})) or None,
        "turbo": _flag(SYSTEM / "cpufreq/boost") if no_turbo is None else not no_turbo,
        "smt": _flag(SYSTEM / "smt/active"),
    }


def _numbers(spelt: str) -> set[int]:
    """`0-2,8` is 0, 1, 2 and 8."""
    spans = [span.split("-") for span in spelt.split(",") if span]
    return {number for span in spans for number in range(int(span[0]), int(span[-1]) + 1)}


def _flag(path: Path) -> bool | None:
    return {"0": False, "1": True}.get(_text(path))


def _text(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""
