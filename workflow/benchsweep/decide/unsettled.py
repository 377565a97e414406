"""Which points of a race need more launches, and about how many."""

import numpy as np
import pandas as pd

from benchsweep.config.models import Race
from benchsweep.config.sections import Compare
from benchsweep.decide.advice.settling import launches_to_settle
from benchsweep.decide.contests.catalogue import Catalogue
from benchsweep.decide.contests.launches import read_launches
from benchsweep.decide.contests.lineup import Lineup
from benchsweep.decide.frames import Floats
from benchsweep.decide.inference.looks import looks
from benchsweep.decide.inference.standings import Standings
from benchsweep.decide.regressions.baseline import Baselines
from benchsweep.decide.regressions.gate import Limit
from benchsweep.decide.roles import resolve_roles
from benchsweep.errors import UserError
from benchsweep.tables.model import Tables

# With no rival there is nothing to settle, but the value should have a fair interval.
_AUTO_UNOPPOSED = 8


def still_racing(tables: Tables, compare: Compare | None, race: Race) -> set[str]:
    """The `origin` of each point that needs the next look, given the launches up to this one."""
    return set(launches_wanted(tables, compare, race, looks(race)[-1]))


def launches_wanted(
    tables: Tables, compare: Compare | None, race: Race, most: float = np.inf
) -> dict[str, float]:
    """For each point in doubt that has under `most` launches, about how many would settle it.

    A point goes on while any of its parts is in doubt. The answer depends on `tables` alone, so
    an interrupted race takes the same course when it is replayed.
    """
    unopposed = _AUTO_UNOPPOSED if race == "auto" else 0
    try:
        roles = resolve_roles(tables, compare)
        if roles is None:
            counts = tables.summary.select(["origin", "n_launches"]).to_pylist()
            return {it["origin"]: unopposed for it in counts if it["n_launches"] < unopposed}
        lineup = Lineup(Catalogue(tables, roles), roles.metric, roles.better)
    except UserError:
        # Measuring must not fail over how results are compared. `select` reports the fault.
        return {}
    standings = Standings(lineup, read_launches(tables), compare or Compare(), race)
    needed = _needed(standings)
    alone = standings.leads & (standings.field == 1)[lineup.contest]
    needed = np.maximum(needed, unopposed * (alone & (standings.seen.attempted < unopposed)))
    members = ((needed > 0) & (standings.seen.attempted < most))[lineup.member_entrant]
    origins = tables.summary["origin"].take(lineup.member_row[members]).to_numpy()
    return pd.Series(needed[lineup.member_entrant[members]]).groupby(origins).max().to_dict()


def _needed(standings: Standings) -> Floats:
    """For each entrant; 0 if it need not go on."""
    lineup, running, compare = standings.lineup, standings.running, standings.compare
    unbeaten = running & ~standings.evidence.beaten_by_any(running, standings.level, compare.drift)
    # A candidate with no rival still has its best setting to find.
    open_setting = unbeaten & ~standings.leads & ~standings.equivalent
    tuning = (standings.field == 1) & (lineup.count(open_setting) > 0)
    baselines = Baselines(standings)
    wanted = unbeaten | (lineup.usable & baselines.matches)
    wanted &= (standings.in_doubt | tuning)[lineup.contest]
    to_settle = lineup.largest(launches_to_settle(standings))[lineup.contest]
    needed = np.where(wanted, np.maximum(to_settle, standings.seen.attempted + 1), 0)
    if compare.fail_if_slower is not None:
        # Being beaten is shown sooner than being over a limit, or under it.
        limit = Limit(baselines, compare.fail_if_slower)
        rivals, more = limit.to_settle()
        for entrants in (rivals, baselines.baseline[rivals]):
            np.maximum.at(needed, entrants, more)
    return needed
