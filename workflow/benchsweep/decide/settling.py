"""What would settle an undecided verdict: how many launches, and the config's line for that."""

import math
from operator import itemgetter

import numpy as np

from benchsweep.decide.evidence import LAUNCHES
from benchsweep.decide.frames import Floats
from benchsweep.decide.looks import AUTO_LOOKS
from benchsweep.decide.standings import UNRESOLVED, Standings
from benchsweep.tables.info import SweepInfo

MOST_LAUNCHES_WORTH_ASKING = 10_000


def launches_to_settle(standings: Standings) -> Floats:
    """For each entrant; 0 for all but unresolved candidates' best settings with several launches.

    It is what would show a rival slower or else equivalent, with no allowance for drift.
    """
    behind, margin = standings.behind, np.log1p(standings.compare.margin)
    needed = np.zeros(standings.lineup.size)
    needed[standings.rivals] = behind.to_settle(np.maximum(behind.gap, margin - behind.gap))
    return np.where(_unresolved(standings), rounded_up(needed), 0)


def margins_to_tie(standings: Standings) -> Floats:
    """For each contest, the `margin` under which its unresolved rivals would be equivalent."""
    behind, bound = standings.behind, np.zeros(standings.lineup.size)
    bound[standings.rivals] = np.expm1(np.minimum(np.abs(behind.gap) + behind.width, 10))
    return standings.lineup.largest(np.where(_unresolved(standings), bound, 0))


def _unresolved(standings: Standings) -> np.ndarray:
    found = np.zeros(standings.lineup.size, bool)
    found[standings.ranked[standings.standing == UNRESOLVED]] = True
    return found & (standings.evidence.kind == LAUNCHES)[standings.lineup.contest]


def rounded_up(launches: Floats) -> Floats:
    """Two digits are more than such a guess deserves."""
    step = 10 ** np.floor(np.log10(np.clip(launches, 10, MOST_LAUNCHES_WORTH_ASKING)) - 1)
    return np.ceil(launches / step) * step


def launches_line(launches: float, standings: Standings, info: SweepInfo) -> str:
    """The config's line that gives that many launches; empty where logs were only read."""
    race = standings.race
    if not standings.lineup.catalogue.launched.any():
        return ""
    if race == "auto":
        if launches <= AUTO_LOOKS[-1] and (stops := info.records.get("auto")):
            return f"set `budget: {max(stops, key=itemgetter('seconds'))['budget']}`"
        race = AUTO_LOOKS[0], 0
    if race:
        most = max(launches, race[0] + 1, race[1] + 1)
        return f"set `launches: {{min: {race[0]}, max: {most:.0f}}}`"
    return f"set `launches: {launches:.0f}`"


def margin_line(margin: float) -> str:
    return f"`margin: {math.ceil(margin * 100 + 1e-9)}%`"
