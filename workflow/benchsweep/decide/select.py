"""From a sweep's tables to its ranking, its winners and the warnings that go with them."""

from collections.abc import Iterator

import numpy as np

from benchsweep.config.models import Race
from benchsweep.config.sections import Compare
from benchsweep.decide.advice import conditions, notes, splits
from benchsweep.decide.advice.settling import launches_to_settle
from benchsweep.decide.contests.catalogue import Catalogue
from benchsweep.decide.contests.launches import SeriesLaunches, read_launches
from benchsweep.decide.contests.lineup import Lineup
from benchsweep.decide.frames import group_numbers
from benchsweep.decide.inference.standings import Standings
from benchsweep.decide.metrics import better_is_a_guess, units_by_metric, usual_better
from benchsweep.decide.output import overall, ranking
from benchsweep.decide.output.speedups import scaling_table, workers_of
from benchsweep.decide.output.trade_offs import trade_offs_table
from benchsweep.decide.regressions.baseline import Baselines
from benchsweep.decide.regressions.changes import Changes, changes_table
from benchsweep.decide.regressions.gate import Limit, judge_gate
from benchsweep.decide.roles import resolve_roles
from benchsweep.decide.selection import Gate, Selection
from benchsweep.errors import UserError, suggest
from benchsweep.tables.model import Tables


def select(tables: Tables, compare: Compare | None, race: Race | None = None) -> Selection:
    """`race` says how the launches were raced, if they were."""
    # A history asks what changed, and has winners only where the config names what competes.
    competes = not tables.info.history or (compare and (compare.among or compare.baseline))
    roles = resolve_roles(tables, compare) if competes else None
    compare = compare or Compare()
    launches = read_launches(tables)
    measuring = conditions.warm_up_warnings(tables, launches) + conditions.busy_warnings(tables)
    if roles is None:
        return _without_comparison(tables, compare, measuring)

    lineup = Lineup(Catalogue(tables, roles), roles.metric, roles.better)
    standings = Standings(lineup, launches, compare, race)
    baselines, across = Baselines(standings), overall.Overall(standings)
    needed = launches_to_settle(standings)
    hardware = conditions.hardware_notes(tables, launches, standings)
    winner_notes = notes.winner_notes(standings, needed, hardware, tables.info)
    selection = Selection(
        ranking.ranking_table(standings, baselines.ratio, notes.ranking_notes(standings, needed)),
        ranking.winners_table(standings, baselines.ratio, winner_notes),
        *(across.table, roles, _usual_unit(standings), compare.margin),
        warnings=list(roles.warnings),
        gain=across.gain,
        advice=notes.sweep_advice(standings, needed, tables.info),
        fail_if_slower=compare.fail_if_slower,
        scaling_kind=compare.scaling,
    )
    selection.scaling = scaling_table(standings, selection.warnings)
    selection.workers = None if selection.scaling is None else workers_of(standings)
    # These two give a purpose to problems with one candidate each.
    is_lone_against_baseline = len(baselines.judged) and not lineup.candidate.any()
    if selection.scaling is None and not is_lone_against_baseline:
        selection.warnings += splits.split_warnings(lineup, compare)
    selection.warnings += baselines.warnings()
    if roles.baseline:
        _add_changes(selection, tables, launches, baselines)
    if compare.trade_off:
        _add_trade_offs(selection, launches, standings, compare.trade_off)
    selection.warnings += across.warnings + conditions.no_time_warnings(standings) + measuring
    return selection


def _without_comparison(tables: Tables, compare: Compare, warnings: list[str]) -> Selection:
    schemas = (ranking.RANKING_COLUMNS, ranking.WINNERS_COLUMNS, overall.OWN_COLUMNS)
    ranks, winners, across = (schema.empty_table() for schema in schemas)
    if not tables.info.history:
        warnings = splits.no_comparison_warning(tables) + warnings
    selection = Selection(ranks, winners, across, None, "", compare.margin, warnings)
    if compare.fail_if_slower is not None:
        selection.fail_if_slower, selection.gate = compare.fail_if_slower, Gate.failed()
        selection.regressions.append("Nothing could be checked, since no series is usable.")
    return selection


def _usual_unit(standings: Standings) -> str:
    leaders = standings.lineup.row[standings.leader[standings.leader >= 0]]
    units = standings.lineup.catalogue.series["unit"].iloc[leaders].mode()
    return units.iloc[0] if len(units) else ""


def _in_metric(metric: str, launches: SeriesLaunches, main: Standings) -> Standings:
    catalogue = main.lineup.catalogue
    better = usual_better(metric, units_by_metric(catalogue.summary)[metric])
    return Standings(Lineup(catalogue, metric, better), launches, main.compare)


def _other_metrics(
    launches: SeriesLaunches, main: Standings, warnings: list[str]
) -> Iterator[Standings]:
    for metric, units in units_by_metric(main.lineup.catalogue.summary).items():
        if units and metric != main.lineup.metric:
            try:
                yield _in_metric(metric, launches, main)
            except UserError as error:
                warnings.append(f"changes.csv leaves out {metric}: {error}.")


def _add_changes(
    selection: Selection, tables: Tables, launches: SeriesLaunches, main: Baselines
) -> None:
    lineup, size = main.lineup, selection.fail_if_slower
    limit = None if size is None else Limit(main, size)
    others = _other_metrics(launches, main.standings, selection.warnings)
    metrics = [Changes(main, limit.over if limit else None)]
    metrics += [Changes(Baselines(standings, main)) for standings in others]
    selection.changes = changes_table(metrics)
    selection.mean_changes = [mean for changes in metrics for mean in changes.means()]
    named = list(main.wanted)
    sides = np.unique(group_numbers(lineup.catalogue.series, named)[lineup.row])
    is_duel = set(named) == set(lineup.roles.among) and len(sides) == 2 and main.matches.any()
    selection.old_against_new = bool(limit or is_duel)
    if limit:
        selection.gate, selection.regressions = judge_gate(limit, metrics, tables.info.same_code)
        selection.warnings += limit.warnings()
        if selection.gate.outcome == "undecided" or main.standings.compare.fail_if_undecided:
            selection.advice = limit.advice(tables.info) or selection.advice


def _add_trade_offs(
    selection: Selection, launches: SeriesLaunches, main: Standings, metric: str
) -> None:
    units = units_by_metric(main.lineup.catalogue.summary)
    if not main.lineup.usable.any():
        return
    if not units.get(metric):
        cure = suggest(metric, [name for name in units if units[name]])
        raise UserError(
            f"no usable series has the metric '{metric}'. {cure}", ("compare", "trade_off")
        )
    selection.trade_offs = trade_offs_table(main, _in_metric(metric, launches, main))
    better = usual_better(metric, units[metric])
    if better_is_a_guess(metric, units[metric]):
        selection.warnings.append(
            f"{metric} has no unit, so the trade-off takes lower to be better. If higher is, make "
            f"it the `metric`, with better: higher and trade_off: {main.lineup.metric}."
        )
    selection.trade_off = {"metric": metric, "unit": min(units[metric]), "better": better}
