"""The text that a run prints last: winners, warnings, failures, and where the report is.

Sentences are left for the terminal to wrap, so that a log can be searched for them.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchsweep.report.account import Account
from benchsweep.report.compact import CompactTable
from benchsweep.report.phrases import shortened_apart
from benchsweep.report.results import SweepResults
from benchsweep.texttable import Column, aligned
from benchsweep.wording import count, joined, printable

_MOST_ROWS = 40
_FEWEST_ROWS = 12
_MOST_SENTENCES = 25
_WIDEST_CELL = 80
_NUMBER_OR_PLURAL = re.compile(r"\d[\d.,]*|e?s?\b")


def closing_text(accounts: Sequence[Account], page: Path | None = None) -> str:
    """Without a `page` to hold the rest, the tables are whole."""
    sweeps = [account.sweep for account in accounts]
    most_rows = max(_FEWEST_ROWS, _MOST_ROWS // max(1, len(sweeps))) if page else sys.maxsize
    blocks = [block for account in accounts for block in _results(account, most_rows)]
    blocks.append(_listed("Warnings", _warnings(sweeps)))
    regressions = [
        f"{sweep.name}: {sentence}" if len(sweeps) > 1 else sentence
        for sweep in sweeps
        for sentence in sweep.selection.regressions
    ]
    blocks.append(_listed("Regressions", regressions))
    blocks.append(_failures([sweep for sweep in sweeps if sweep.failures.total]))
    blocks.append([f"Report: {page}"] if page else [])
    return "\n\n".join("\n".join(map(printable, lines)) for lines in blocks if lines) + "\n"


def _results(account: Account, most_rows: int) -> Iterator[list[str]]:
    headline = account.headline
    yield [f"{account.sweep.name}: {headline.sentence}", *_indented(headline.details)]
    yield _table(account.main_table(most_rows))
    for chapter in account.short_chapters:
        yield [
            *_indented([f"{chapter.title}: {' '.join(chapter.sentences)}"]),
            *_table(account.table_of(chapter, max(_FEWEST_ROWS, most_rows // 3))),
        ]


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _table(table: CompactTable | None) -> list[str]:
    if not table:
        return []
    columns = [
        Column(it.title, shortened_apart(it.cells, _WIDEST_CELL), it.numeric)
        for it in table.columns
    ]
    return _indented([*aligned(columns), *table.legend(), *table.notes])


def _warnings(sweeps: Sequence[SweepResults]) -> list[str]:
    """Warnings of several sweeps with one topic and one cure, numbers aside, are said once."""
    if len(sweeps) == 1:
        return sweeps[0].warnings
    alike: dict[str, dict[str, str]] = {}
    for sweep in sweeps:
        for warning in sweep.warnings:
            topic, cure = warning.partition(": ")[0], warning.rpartition(". ")[2]
            shape = _NUMBER_OR_PLURAL.sub("", f"{topic} {cure}")
            key = warning if sweep.name in alike.get(shape, ()) else shape
            alike.setdefault(key, {})[sweep.name] = warning
    sentences = []
    for texts in alike.values():
        first, *others = texts
        is_same = len(set(texts.values())) == 1
        who = joined(list(texts)) if is_same else f"{first} (and likewise {joined(others)})"
        sentences.append(f"{who}: {texts[first]}")
    return sentences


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
    if sweeps[0].folder and point.selector is not None:
        lines.append(f"  Its output: {sweeps[0].log_command(point.selector)}")
    if sweeps[0].folder and failure.may_retry:
        lines.append(f"  To measure the failed again: {sweeps[0].retry_command}")
    return lines
