"""Which observations each contest is judged on, and how much they are worth."""

from dataclasses import dataclass

import numpy as np

from benchsweep.decide import groups, statistics
from benchsweep.decide.entries import Entries
from benchsweep.decide.launches import Observations
from benchsweep.decide.statistics import Estimates
from benchsweep.formats.arrays import Ints, Mask, group_count, group_ids

#: From strongest to weakest.
KINDS = ("launches", "iterations", "summary")
LAUNCHES, ITERATIONS, SUMMARY = range(3)

# A sitting that was cut short may hold every series once or twice. That is too little to be worth
# setting all other launches aside for.
_FEWEST_SHARED_LAUNCHES = 3


@dataclass
class Evidence:
    #: For each entry.
    estimates: Estimates
    #: For each launch, whether it counts.
    used: Mask
    #: For each contest, an index into KINDS, and whether it spans sittings that it does not share.
    kind: Ints
    pooled: Mask

    @property
    def drifts(self) -> Mask:
        """The contests in which a difference could be the machine's doing."""
        return self.pooled | (self.kind == ITERATIONS)


def weigh(entries: Entries, seen: Observations, active: Mask, look: int | None = None) -> Evidence:
    """The evidence on the `active` entries, from all their launches or from the first `look`."""
    offered = active[seen.entry]
    if look is not None:
        offered &= groups.places(seen.entry) < look
    used, pooled = _side_by_side(entries, seen, offered)

    launches = groups.sizes(seen.entry[used], entries.size)
    estimates = statistics.estimate(seen.median[used], launches, seen.resolution, entries.sign)
    value = np.where(launches > 0, estimates.value, seen.value)
    iterations = groups.sizes(seen.iteration_entry, entries.size)
    single = active & (iterations > 0)
    inside = statistics.estimate(seen.iteration, iterations, seen.resolution, entries.sign)
    estimates[single] = inside[single]
    estimates.value = value

    kind = np.where(np.isnan(estimates.variance), SUMMARY, np.where(single, ITERATIONS, LAUNCHES))
    weakest = groups.largest(entries.contest[active], kind[active], entries.contests)
    return Evidence(estimates, used, weakest, pooled)


def _side_by_side(entries: Entries, seen: Observations, offered: Mask) -> tuple[Mask, Mask]:
    """The launches of the sittings that hold a whole contest; all, in contests that have none."""
    entry, sitting = seen.entry[offered], seen.sitting[offered]
    launches = groups.sizes(entry, entries.size)
    contest = entries.contest[entry]
    visit = group_ids([contest, sitting], len(entry))
    attendance = groups.first(group_ids([entry, sitting], len(entry)))
    present = groups.sizes(visit[attendance], group_count(visit))
    expected = groups.sizes(entries.contest[launches > 0], entries.contests)
    shared = present[visit] == expected[contest]

    enough = np.minimum(launches, _FEWEST_SHARED_LAUNCHES)
    starved = groups.sizes(entry[shared], entries.size) < enough
    pooled = groups.has(entries.contest, starved, entries.contests)
    used = offered.copy()
    used[offered] = shared | pooled[contest]
    return used, pooled
