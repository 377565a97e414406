"""Looks at a launch's processes now and then, for what its exit does not tell."""

import os
import time
from collections.abc import Callable, Collection, Iterable, Sequence

from benchsweep.measure.processes.process_tree import (
    Process,
    Resident,
    descendants,
    proportional_bytes,
    resident,
    runnable_threads,
)

# Programs that have the work done by processes which do not descend from them.
_LAUNCHERS = {
    *("srun", "aprun", "jsrun", "flux", "blaunch", "pbs_tmrsh", "ssh", "rsh"),
    *("docker", "podman", "nerdctl", "kubectl"),
}

# Looking may take this share of one core, and so may counting shared pages.
_SHARE, _SHARE_WHILE_GROWING = 0.01, 0.05
_COST_WITH_WAKING = 1.6
_FIRST_LOOK_SECONDS, _LONGEST_PATIENCE_SECONDS = 0.005, 0.1
_SECONDS_TO_COUNT_A_BYTE = 5e-12
# The bounds on a tree's memory count as close within this factor, and this much a process.
_CLOSE, _SLACK_BYTES = 1.25, 8 * 2**20
# Threads that only wake now and then are sometimes found waiting for the core.
_CROWDED_SHARE, _FEWEST_CROWDED_LOOKS = 0.3, 3


def launcher_among(programs: Iterable[str]) -> str | None:
    return next((name for name in map(os.path.basename, programs) if name in _LAUNCHERS), None)


class TreeWatch:
    def __init__(self, cores: int) -> None:
        """`cores` is how many the launch is held to, or 0."""
        self._cores = cores
        #: The launch's age in seconds at which the next look is due.
        self.due = _FIRST_LOOK_SECONDS
        self.launcher: str | None = None
        self.memory = TreeMemory()
        self._looks = self._crowded_looks = 0

    @property
    def was_crowded(self) -> bool:
        """Whether it often had more busy threads than cores."""
        return self._crowded_looks >= max(_FEWEST_CROWDED_LOOKS, _CROWDED_SHARE * self._looks)

    def look(self, age: float, roots: Callable[[], Collection[int]]) -> None:
        start = time.thread_time()
        tree = descendants(roots())
        self._looks += 1
        self.launcher = self.launcher or launcher_among(process.name for process in tree)
        if 0 < self._cores < sum(len(process.threads) for process in tree):
            self._crowded_looks += sum(map(runnable_threads, tree)) > self._cores
        sizes = {process.pid: resident(process.pid) for process in tree} if len(tree) > 1 else {}
        cost, known = _COST_WITH_WAKING * (time.thread_time() - start), self.memory.peak
        if sizes:
            self.memory.add(age, tree, sizes)
        is_growing = self.memory.peak > 1.05 * known
        affordable = cost / (_SHARE_WHILE_GROWING if is_growing else _SHARE)
        # A process that has long been alone is likely to stay so.
        patience = 0 if sizes else min(age / 20, _LONGEST_PATIENCE_SECONDS)
        self.due = age + max(_FIRST_LOOK_SECONDS, affordable, patience)


class TreeMemory:
    """The most that several processes held at once, with each shared page counted once.

    Their sizes give bounds at little cost. The pages are counted where the bounds are apart.
    """

    def __init__(self) -> None:
        #: In bytes; 0 if there never were several.
        self.peak = 0
        self._inherited: dict[int, int] = {}
        self._highest_bound = self._most_counted_twice = 0
        self._counting_seconds = 0.0
        self._largest_seen = self._most_abreast = 0

    def is_unsure(self, max_rss: int, faulted: int) -> bool:
        """From its exit: its largest process's peak, and the bytes that all of them touched."""
        known = _CLOSE * max(self.peak, max_rss)
        missed_the_peak = max_rss > _CLOSE * self._largest_seen + _SLACK_BYTES
        if missed_the_peak and self._most_abreast > 1:
            return faulted > known + _SLACK_BYTES * self._most_abreast
        return self._highest_bound - self._most_counted_twice > known

    def add(self, age: float, tree: Sequence[Process], sizes: dict[int, Resident]) -> None:
        # Between `vfork` and `exec`, a child shows its parent's memory as its own.
        tree = [it for it in tree if not (it.is_fork and sizes[it.pid] == sizes.get(it.parent))]
        self._largest_seen = max(self._largest_seen, *map(sum, sizes.values()))
        self._most_abreast = max(self._most_abreast, len(sizes.keys() - {it.parent for it in tree}))
        lower, upper = max(size.mapped for size in sizes.values()), 0
        for process in tree:
            size, parent = sizes[process.pid], sizes.get(process.parent, sizes[process.pid])
            shared = min(size.anonymous, parent.anonymous)
            inherited = self._inherited.setdefault(process.pid, shared) if process.is_fork else 0
            own = max(0, size.anonymous - inherited)
            lower += own
            # Writing to an inherited page copies it, and leaves the size as it is.
            upper += min(size.anonymous, own + process.faulted) + size.mapped
        self.peak = max(self.peak, lower)
        self._highest_bound = max(self._highest_bound, upper - _SLACK_BYTES * len(tree))
        cost = _SECONDS_TO_COUNT_A_BYTE * sum(map(sum, sizes.values()))
        if upper > 1.05 * self.peak and self._counting_seconds + cost < _SHARE * age:
            self._count_pages(tree, upper)

    def _count_pages(self, tree: Sequence[Process], upper: int) -> None:
        start = time.thread_time()
        shares = [proportional_bytes(process.pid) for process in tree]
        self._counting_seconds += time.thread_time() - start
        if None not in shares:
            total = sum(filter(None, shares))
            self.peak = max(self.peak, total)
            self._most_counted_twice = max(self._most_counted_twice, upper - total)
