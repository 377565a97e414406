"""The text that a run prints last: winners, warnings, failures, and where the report is.

Sentences are left for the terminal to wrap, so that a log can be searched for them.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from benchsweep.report.account import Account, account_of
from benchsweep.report.compact import CompactTable
from benchsweep.report.phrases import joined, shortened
from benchsweep.report.results import SweepResults
from benchsweep.texttable import Column, aligned
from benchsweep.wording import count, printable

_MOST_ROWS = 40
_FEWEST_ROWS = 12
_MOST_SENTENCES = 25
_WIDEST_CELL = 80


def closing_text(sweeps: Sequence[SweepResults], page: Path | None = None) -> str:
    most_rows = max(_FEWEST_ROWS, _MOST_ROWS // max(1, len(sweeps)))
    blocks = [block for sweep in sweeps for block in _results(account_of(sweep), most_rows)]
    blocks.append(_listed("Warnings", _said_once(sweeps, lambda sweep: sweep.warnings)))
    blocks.append(_listed("Regressions", _said_once(sweeps, lambda s: s.selection.regressions)))
    blocks.append(_failures([sweep for sweep in sweeps if sweep.failures.total]))
    blocks.append([f"Report: {page}"] if page else [])
    return "\n\n".join("\n".join(map(printable, lines)) for lines in blocks if lines) + "\n"


def _results(account: Account, most_rows: int) -> Iterator[list[str]]:
    headline = account.headline
    yield [f"{account.sweep.name}: {headline.sentence}", *_indented(headline.details)]
    yield _table(account.main_table(most_rows))
    for chapter in account.chapters:
        yield [
            *_indented([f"{chapter.title}: {' '.join(chapter.sentences)}"]),
            *_table(account.table_of(chapter, _FEWEST_ROWS)),
        ]


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _table(table: CompactTable | None) -> list[str]:
    if not table:
        return []
    columns = [
        Column(it.title, [shortened(cell, _WIDEST_CELL) for cell in it.cells], it.numeric)
        for it in table.columns
    ]
    return _indented([*aligned(columns), *table.legend(), *table.notes])


def _said_once(
    sweeps: Sequence[SweepResults], sentences: Callable[[SweepResults], list[str]]
) -> list[str]:
    """Each sentence once, after the names of the sweeps that it is about."""
    names: dict[str, list[str]] = {}
    for sweep in sweeps:
        for sentence in sentences(sweep):
            names.setdefault(sentence, []).append(sweep.name)
    return [f"{joined(its)}: {text}" if len(sweeps) > 1 else text for text, its in names.items()]


def _listed(title: str, sentences: list[str]) -> list[str]:
    shown = sentences[:_MOST_SENTENCES]
    if left_out := len(sentences) - len(shown):
        shown.append(f"{left_out:,} more are in the report.")
    return [f"{title}:", *(f"  - {sentence}" for sentence in shown)] if shown else []


def _failures(sweeps: list[SweepResults]) -> list[str]:
    if not sweeps:
        return []
    failure = sweeps[0].failures.groups[0]
    point = failure.points[0]
    lines = [f"{count(sum(sweep.failures.total for sweep in sweeps), 'failure')}:"]
    lines += [f"  {sweep.name}: {sweep.failures.tally()}" for sweep in sweeps]
    lines.append(f"  The first {failure.meaning} at {point.label}")
    lines += [f"    | {line}" for line in failure.lines(most=12)]
    if point.command:
        first, *others = point.command.split("\n")
        lines.append("  Repeat it with:" if others else f"  Repeat it with: {first}")
        lines += [f"    {line}" for line in (first, *others) if others]
    elif point.origin:
        lines.append(f"  See {point.origin}")
    return lines
