"""A sweep's results as one small table, for the terminal, Markdown and the top of the page."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from string import ascii_uppercase
from typing import Any

from benchsweep.columns import are_numbers
from benchsweep.report.comparison import ComparisonView, Winner, standings_with_causes
from benchsweep.report.phrases import in_unit, interval
from benchsweep.report.results import SweepResults
from benchsweep.report.terms import VERDICTS
from benchsweep.tables.grouping import tuples
from benchsweep.texttable import Column
from benchsweep.wording import count, percent, ratio, scalar

_MOST_PARTS = 5
_MOST_METRICS = 4
_WIDEST_NAMES = 80


@dataclass
class Leaders(Column):
    """One part's leader in each problem."""

    winners: list[Winner | None] = field(default_factory=list)


class Detail(Column):
    """It tells more about the leader of the first part."""


@dataclass
class CompactTable:
    columns: list[Column]
    #: What the marks mean, and what was left out.
    notes: list[str]
    complete: bool
    #: The letters that stand for long names.
    letters: dict[str, str] = field(default_factory=dict)

    def legend(self) -> list[str]:
        return [f"{letter} is {name}" for name, letter in self.letters.items()]


def compact_table(sweep: SweepResults, most_rows: int) -> CompactTable | None:
    """None where there is nothing to show."""
    if sweep.comparison and len(sweep.comparison.winners) == 1:
        return ranking(sweep, sweep.comparison, most_rows)
    if sweep.comparison and sweep.comparison.winners:
        return winners(sweep, sweep.comparison, most_rows)
    return values(sweep, most_rows) if len(sweep.summary) else None


def rows_to_show(total: int, most: int) -> int:
    """A table that cannot be whole is only a sample, so it may as well be short."""
    return total if total <= most else most // 2


def left_out(sweep: SweepResults, file: str, **numbers: int) -> list[str]:
    more = " and ".join(count(n, f"more {noun}") for noun, n in numbers.items() if n)
    if not more or not sweep.folder:
        return [f"Left out: {more}."] if more else []
    return [f"The full report {f'and {file} have' if file else 'has'} {more}."]


def cells(values: list[Any], spell: Callable[[Any], str]) -> list[str]:
    return ["" if value is None else spell(value) for value in values]


def filled(columns: list[Column]) -> list[Column]:
    return [column for column in columns if any(column.cells)]


def parameter(name: str, values: list[Any]) -> Column:
    return Column(name, cells(values, scalar), numeric=are_numbers(values))


def ranking(sweep: SweepResults, comparison: ComparisonView, most_rows: int) -> CompactTable:
    """Every candidate, for which a sweep of one problem has room."""
    total = len(comparison.ranking)
    table = comparison.ranking.slice(0, rows_to_show(total, most_rows))
    units = {(*winner.problem, winner.part): in_unit(winner.unit) for winner in comparison.winners}
    spells = [units[contest] for contest in tuples(table, [*comparison.per, "part"])]
    measured = list(zip(spells, tuples(table, ["value", "value_low", "value_high"]), strict=True))
    names = [*comparison.varying, *["part"] * (len(comparison.parts) > 1), *comparison.among]

    def ratios(title: str, name: str) -> Column:
        return Column(title, cells(table[name].to_pylist(), ratio), numeric=True)

    columns = [
        *(parameter(name, table[name].to_pylist()) for name in names),
        Column(comparison.setting_title, cells(comparison.settings_in(table), str)),
        Column(comparison.metric, [cells([it[0]], spell)[0] for spell, it in measured], True),
        Column("95% interval", [interval(it[1], it[2], spell) for spell, it in measured], True),
        ratios("ratio", "ratio"),
        Column("standing", standings_with_causes(table)),
        ratios("vs baseline", "vs_baseline"),
        *_other_metrics(sweep, comparison, tuples(table, comparison.key_names)),
    ]
    notes = left_out(sweep, "ranking.parquet", candidate=total - len(table))
    return CompactTable(filled(columns), notes, complete=not notes)


def winners(sweep: SweepResults, comparison: ComparisonView, most_rows: int) -> CompactTable:
    total = len(comparison.problems)
    problems = dict(islice(comparison.problems.items(), rows_to_show(total, most_rows)))
    parts = comparison.parts[:_MOST_PARTS]
    by_part = {part: [winners.get(part) for winners in problems.values()] for part in parts}
    main, letters = by_part[parts[0]], _letters(by_part)

    def detail(title: str, field: str, spell: Callable = str, numeric: bool = True) -> Column:
        values = [winner and getattr(winner, field) for winner in main]
        return Detail(title, cells(values, spell), numeric)

    def leaders(part: str) -> Column:
        marked = [_marked(winner, letters) for winner in by_part[part]]
        return Leaders(part, marked, winners=by_part[part])

    setting = detail(comparison.setting_title, "setting", numeric=False)
    value = detail(comparison.metric, "value_text")
    limit = detail("of limit", "roofline_share", percent)
    columns = [
        parameter(name, [problem[place] for problem in problems])
        for name, place in comparison.varying.items()
    ]
    notes = []
    if len(parts) > 1:
        columns += [leaders(parts[0]), setting, value, limit, *map(leaders, parts[1:])]
        seen = {winner.verdict for winners in by_part.values() for winner in winners if winner}
        marks = [f"{mark} {name}" for name, (mark, _) in VERDICTS.items() if mark and name in seen]
        if marks:
            notes.append(f"Verdicts: {', '.join(marks)}{', others clear' * ('clear' in seen)}.")
    else:
        columns += [
            detail("leader", "candidate", numeric=False),
            setting,
            value,
            detail("verdict", "verdict", numeric=False),
            detail("lead", "lead", ratio),
            detail("runner-up", "runner_up", numeric=False),
            detail("vs baseline", "vs_baseline", ratio),
            limit,
            *_other_metrics(sweep, comparison, [winner and winner.key for winner in main]),
        ]
    more_parts = len(comparison.parts) - len(parts)
    more = left_out(sweep, "winners.csv", problem=total - len(problems), part=more_parts)
    return CompactTable(filled(columns), notes + more, not more, letters)


def _letters(by_part: dict[str, list[Winner | None]]) -> dict[str, str]:
    """A letter for each leader, if their names side by side would make the table too wide."""
    leaders = [winner.candidate for row in by_part.values() for winner in row if winner]
    names = [name for name in dict.fromkeys(leaders) if name is not None]
    width = len(by_part) * max(map(len, names), default=0)
    if len(by_part) == 1 or width <= _WIDEST_NAMES or len(names) > len(ascii_uppercase):
        return {}
    return dict(zip(names, ascii_uppercase, strict=False))


def _marked(winner: Winner | None, letters: dict[str, str]) -> str:
    if winner is None:
        return ""
    if winner.candidate is None:
        return "(none)"
    name = letters.get(winner.candidate, winner.candidate)
    return f"{name} {VERDICTS[winner.verdict][0]}".rstrip()


def _other_metrics(
    sweep: SweepResults, comparison: ComparisonView, keys: list[Any]
) -> list[Column]:
    """What else was measured for the series that have these values of `comparison.key_names`."""
    if not sweep.has_other_metrics:
        return []
    found = sweep.values.find(keys, comparison.key_names)
    others = [metric for metric in sweep.values.metrics if metric.name != comparison.metric]
    return [
        Detail(metric.name, list(map(metric.text, found)), numeric=True)
        for metric in others[: _MOST_METRICS - 1]
    ]


def values(sweep: SweepResults, most_rows: int) -> CompactTable:
    rows = sweep.values
    shown = rows_to_show(len(rows), most_rows)
    metrics = rows.metrics[:_MOST_METRICS]
    columns = [parameter(name, rows[name][:shown]) for name in sweep.varying_columns]
    columns += [Column(it.name, list(map(it.text, range(shown))), numeric=True) for it in metrics]
    if sweep.statuses != {"ok"}:
        columns.append(Column("status", rows.statuses()[:shown]))
    more_metrics = rows.metric_count - len(metrics)
    notes = left_out(sweep, "summary.parquet", row=len(rows) - shown, metric=more_metrics)
    return CompactTable(columns, notes, complete=not notes)
