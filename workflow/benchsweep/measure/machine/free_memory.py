"""How much more memory this job can take."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

import psutil

GROUPS = Path("/sys/fs/cgroup")
OWN_GROUPS = Path("/proc/self/cgroup")


def free_bytes() -> int:
    """The least of what the machine, a container and SLURM leave."""
    amounts = [psutil.virtual_memory().available, *_left_in_control_groups()]
    # SLURM may also enforce its limit by looking, with no control group. 0 is all of the node.
    megabytes = int(os.environ.get("SLURM_MEM_PER_NODE") or 0) or (
        int(os.environ.get("SLURM_MEM_PER_CPU") or 0) * int(os.environ.get("SLURM_CPUS_ON_NODE", 1))
    )
    if megabytes:
        amounts.append(megabytes * 2**20 - psutil.Process().memory_info().rss)
    return min(amounts)


def _left_in_control_groups() -> Iterator[int]:
    for line in OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        if not controllers:
            root, limit, used = GROUPS, "memory.max", "anon"
        elif controllers == "memory":
            root, limit, used = GROUPS / "memory", "memory.limit_in_bytes", "total_rss"
        else:
            continue
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):
            # A group may be hidden, or have `max` as its limit.
            with contextlib.suppress(OSError, ValueError):
                words = (root / group / "memory.stat").read_text().split()
                yield int((root / group / limit).read_text()) - int(words[words.index(used) + 1])
