"""Which points of a race need more launches."""

from benchsweep.config.sections import Compare
from benchsweep.decide import groups
from benchsweep.decide.baseline import Baselines
from benchsweep.decide.entries import Entries
from benchsweep.decide.launches import observe, read_launches
from benchsweep.decide.roles import resolve_roles
from benchsweep.decide.standings import Standings
from benchsweep.errors import UserError
from benchsweep.tables.model import Tables


def still_racing(tables: Tables, compare: Compare | None, race: tuple[int, int]) -> set[str]:
    """The `origin` of each point that needs the next look, given the launches up to this one.

    A point goes on while any of its parts is in doubt. The answer depends on `tables` alone, so
    an interrupted race takes the same course when it is replayed.
    """
    try:
        roles = resolve_roles(tables, compare)
        if roles is None:
            return set()
        entries = Entries(tables, roles)
    except UserError:
        # Measuring must not fail over how results are compared. `select` sees the whole sweep,
        # and reports the fault if it is one.
        return set()
    seen = observe(entries, read_launches(tables))
    standings = Standings(entries, seen, compare or Compare(), race)
    running = entries.usable & ~standings.stopped
    unbeaten = running & ~standings.beaten_by_any(standings.evidence, running)

    # A candidate with no rival still has its best setting to find.
    open_setting = unbeaten & ~standings.leads & ~standings.equivalent
    tuning = (standings.field == 1) & groups.has(entries.contest, open_setting, entries.contests)
    baselines = Baselines(standings)
    wanted = unbeaten | (entries.usable & baselines.matches)
    wanted &= (standings.in_doubt | tuning)[entries.contest]
    # Being beaten is shown sooner than being over a limit. To stop there would let regressions by.
    wanted[baselines.suspects] = wanted[baselines.baseline[baselines.suspects]] = True
    wanted &= seen.attempted < race[1]
    rows = entries.member_row[wanted[entries.member_entry]]
    return set(tables.summary["origin"].take(rows).to_pylist())
