"""A sweep's results as one small table, for the terminal, Markdown and the top of the page."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from string import ascii_uppercase
from typing import Any

from benchsweep.report.coded import are_numbers
from benchsweep.report.comparison import Comparison, Winner
from benchsweep.report.phrases import percent, ratio
from benchsweep.report.results import SweepResults
from benchsweep.report.rows import tuples
from benchsweep.texttable import Column
from benchsweep.wording import count, quantity, scalar

#: Each verdict, surest first, with the mark that follows a leader's name and its meaning.
VERDICTS = {
    "clear": ("", "all others are shown to be behind"),
    "tie": ("=", "a rival is shown to be within the margin"),
    "undecided": ("?", "the launches so far do not settle it"),
    "untested": ("~", "one number each, so no test was possible"),
    "unopposed": ("!", "no other candidate has a usable result"),
    "none": ("", "no candidate has a usable result"),
}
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
        return _ranking(sweep, sweep.comparison, most_rows)
    if sweep.comparison and sweep.comparison.winners:
        return _winners(sweep, sweep.comparison, most_rows)
    return _values(sweep, most_rows) if len(sweep.summary) else None


def rows_to_show(sweep: SweepResults, total: int, most: int) -> int:
    """A table that cannot be whole is a short sample, unless no file has the rest."""
    return total if total <= most or not sweep.folder else most // 2


def left_out(sweep: SweepResults, file: str, **numbers: int) -> list[str]:
    more = " and ".join(count(n, f"more {noun}") for noun, n in numbers.items() if n)
    if not more or not sweep.folder:
        return [f"Left out: {more}."] if more else []
    return [f"The full report {f'and {file} have' if file else 'has'} {more}."]


def _cells(values: list[Any], spell: Callable[[Any], str]) -> list[str]:
    return ["" if value is None else spell(value) for value in values]


def _filled(columns: list[Column]) -> list[Column]:
    return [column for column in columns if any(column.cells)]


def _parameter(name: str, values: list[Any]) -> Column:
    return Column(name, _cells(values, scalar), numeric=are_numbers(values))


def _ranking(sweep: SweepResults, comparison: Comparison, most_rows: int) -> CompactTable:
    """A sweep of one problem has room for every candidate."""
    total, unit = len(comparison.ranking), comparison.winners[0].unit or ""
    ranking = comparison.ranking.slice(0, rows_to_show(sweep, total, most_rows))

    def column(title: str, name: str, spell: Callable[[Any], str] = str) -> Column:
        return Column(title, _cells(ranking[name].to_pylist(), spell), numeric=spell is not str)

    columns = [
        *(_parameter(name, ranking[name].to_pylist()) for name in comparison.among),
        Column(comparison.setting_title, _cells(comparison.settings_in(ranking), str)),
        column(comparison.metric, "value", lambda value: quantity(value, unit)),
        column("ratio", "ratio", ratio),
        column("standing", "standing"),
        column("vs baseline", "vs_baseline", ratio),
        *_other_metrics(sweep, comparison, list(tuples(ranking, comparison.key_names))),
    ]
    notes = left_out(sweep, "ranking.parquet", candidate=total - len(ranking))
    return CompactTable(_filled(columns), notes, complete=not notes)


def _winners(sweep: SweepResults, comparison: Comparison, most_rows: int) -> CompactTable:
    total = len(comparison.problems)
    problems = dict(islice(comparison.problems.items(), rows_to_show(sweep, total, most_rows)))
    parts = comparison.parts[:_MOST_PARTS]
    by_part = {part: [winners.get(part) for winners in problems.values()] for part in parts}
    main, letters = by_part[parts[0]], _letters(by_part)

    def detail(title: str, field: str, spell: Callable = str, numeric: bool = True) -> Column:
        values = [winner and getattr(winner, field) for winner in main]
        return Detail(title, _cells(values, spell), numeric)

    def leaders(part: str) -> Column:
        cells = [_marked(winner, letters) for winner in by_part[part]]
        return Leaders(part, cells, winners=by_part[part])

    setting = detail(comparison.setting_title, "setting", numeric=False)
    value = detail(comparison.metric, "value_text")
    limit = detail("of limit", "roofline_share", percent)
    columns = [
        _parameter(name, [problem[place] for problem in problems])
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
    return CompactTable(_filled(columns), notes + more, not more, letters)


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


def _other_metrics(sweep: SweepResults, comparison: Comparison, keys: list[Any]) -> list[Column]:
    """What else was measured for the series that have these values of `comparison.key_names`."""
    if not sweep.has_other_metrics:
        return []
    found = sweep.values.find(keys, comparison.key_names)
    others = [metric for metric in sweep.values.metrics if metric.name != comparison.metric]
    return [
        Detail(metric.name, list(map(metric.text, found)), numeric=True)
        for metric in others[: _MOST_METRICS - 1]
    ]


def _values(sweep: SweepResults, most_rows: int) -> CompactTable:
    values = sweep.values
    shown = rows_to_show(sweep, len(values), most_rows)
    metrics = values.metrics[:_MOST_METRICS]
    columns = [_parameter(name, values[name][:shown]) for name in sweep.varying_columns]
    columns += [Column(it.name, list(map(it.text, range(shown))), numeric=True) for it in metrics]
    if sweep.statuses != {"ok"}:
        columns.append(Column("status", values.statuses()[:shown]))
    more_metrics = values.metric_count - len(metrics)
    notes = left_out(sweep, "summary.parquet", row=len(values) - shown, metric=more_metrics)
    return CompactTable(columns, notes, complete=not notes)
