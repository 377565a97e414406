"""What would settle an undecided verdict: how many launches, and the config's line for that."""

import math
from operator import itemgetter

import numpy as np

from benchsweep.decide.frames import Floats, Mask
from benchsweep.decide.inference.evidence import LAUNCHES
from benchsweep.decide.inference.looks import AUTO_LOOKS
from benchsweep.decide.inference.standings import UNRESOLVED, Standings
from benchsweep.tables.info import SweepInfo

MOST_LAUNCHES_WORTH_ASKING = 10_000
#: Where a series has one launch, its noise is unknown. This many would be a fair start.
FAIR_LAUNCHES = 10
LOWER_DRIFT = "lower `drift` if the machine was steady"


def launches_to_settle(standings: Standings) -> Floats:
    """For each entrant; 0 for all but unresolved candidates' best settings with several launches.

    It is what would show a rival slower or else equivalent.
    """
    behind, margin = standings.behind, np.log1p(standings.compare.margin)
    drift = _lasting_drift(standings)[standings.lineup.contest[standings.rivals]]
    needed = np.zeros(standings.lineup.size)
    needed[standings.rivals] = behind.to_settle(np.maximum(behind.gap - drift, margin - behind.gap))
    return np.where(_unresolved(standings), rounded_up(needed), 0)


def _lasting_drift(standings: Standings) -> Floats:
    """For each contest, the allowance for drift that further launches would not lift."""
    allowance = standings.evidence.allowance(standings.compare.drift)
    return allowance * ~standings.lineup.can_take_turns


def hidden_by_drift(standings: Standings) -> Mask:
    """For each contest, whether that allowance covers the whole gap to an unresolved rival."""
    lineup, gap = standings.lineup, np.zeros(standings.lineup.size)
    gap[standings.rivals] = standings.behind.gap
    covered = (np.log1p(standings.compare.margin) <= gap) & (
        gap < _lasting_drift(standings)[lineup.contest]
    )
    return lineup.count(covered & _unresolved(standings)) > 0


def margins_to_tie(standings: Standings) -> Floats:
    """For each contest, the `margin` under which its unresolved rivals would be equivalent."""
    behind, bound = standings.behind, np.zeros(standings.lineup.size)
    bound[standings.rivals] = np.expm1(np.minimum(np.abs(behind.gap) + behind.width, 10))
    return standings.lineup.largest(np.where(_unresolved(standings), bound, 0))


def _unresolved(standings: Standings) -> Mask:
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
        stops = info.records.get("auto")
        if stops and launches <= AUTO_LOOKS[-1]:
            return f"set `budget: {max(stops, key=itemgetter('seconds'))['budget']}`"
        bounds = f"{{min: {AUTO_LOOKS[0]}, max: {max(launches, AUTO_LOOKS[0] + 1):.0f}}}"
        return f"set `launches: {bounds}`{' with no `budget`' if stops else ''}"
    if race:
        most = max(launches, race[0] + 1, race[1] + 1)
        return f"set `launches: {{min: {race[0]}, max: {most:.0f}}}`"
    return f"set `launches: {launches:.0f}`"


def more_launches(launches: float, standings: Standings, info: SweepInfo) -> str:
    """That line, or else what to ask of the logs."""
    line = launches_line(launches, standings, info)
    return line or f"give each candidate about {launches:,.0f} launches"


def margin_line(margin: float) -> str:
    return f"`margin: {math.ceil(margin * 100 + 1e-9)}%`"
