"""From a sweep's tables to its ranking, its winners and the warnings that go with them."""

import numpy as np
import pyarrow.compute as pc

from benchsweep.config.sections import Compare
from benchsweep.decide import conditions, notes, overall, results, splits
from benchsweep.decide.baseline import Baselines
from benchsweep.decide.entries import Entries
from benchsweep.decide.launches import observe, read_launches
from benchsweep.decide.roles import resolve_roles
from benchsweep.decide.selection import Selection
from benchsweep.decide.standings import Standings
from benchsweep.tables.model import Tables


def select(
    tables: Tables, compare: Compare | None, race: tuple[int, int] | None = None
) -> Selection:
    """`race` is the least and the most launches of a point, where they were raced."""
    roles = resolve_roles(tables, compare)
    compare = compare or Compare()
    launches = read_launches(tables)
    measuring = conditions.warm_up_warnings(tables, launches) + conditions.busy_warnings(tables)
    if roles is None:
        return _without_comparison(tables, compare, measuring)

    entries = Entries(tables, roles)
    standings = Standings(entries, observe(entries, launches), compare, race)
    baselines = Baselines(standings)
    across = overall.Overall(standings)
    needed = notes.launches_to_settle(standings)
    hardware = conditions.hardware_notes(tables, launches, standings)
    ranking = results.ranking_table(
        standings, baselines.ratio, notes.ranking_notes(standings, needed)
    )
    winners = results.winners_table(
        standings, baselines.ratio, notes.winner_notes(standings, needed, hardware)
    )
    units = pc.value_counts(winners["unit"].drop_null())
    unit = units[int(np.argmax(units.field("counts")))]["values"].as_py() if len(units) else ""
    warnings = roles.warnings + splits.split_warnings(entries, compare) + baselines.warnings
    return Selection(
        *(ranking, winners, across.table, roles, unit, compare.margin),
        warnings=warnings + across.warnings + measuring,
        gain=across.gain,
        regressions=baselines.regressions,
        fail_if_slower=compare.fail_if_slower,
    )


def _without_comparison(tables: Tables, compare: Compare, warnings: list[str]) -> Selection:
    schemas = (results.RANKING_COLUMNS, results.WINNERS_COLUMNS, overall.OWN_COLUMNS)
    ranking, winners, across = (schema.empty_table() for schema in schemas)
    warnings = splits.no_comparison_warning(tables) + warnings
    selection = Selection(ranking, winners, across, None, "", compare.margin, warnings)
    if compare.fail_if_slower is not None:
        selection.regressions.append("Nothing could be checked, since no series is usable.")
    return selection
