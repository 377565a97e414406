"""The text that a run prints last: winners, warnings, failures, and where the report is.

Sentences are left for the terminal to wrap, so that a log can be searched for them.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from benchsweep.report.answer import Answer
from benchsweep.report.glance import glance_at
from benchsweep.report.phrases import shortened
from benchsweep.report.sweep import Sweep
from benchsweep.texttable import Column, aligned
from benchsweep.wording import count, printable

_MOST_ROWS = 40
_MOST_SENTENCES = 25
_WIDEST_CELL = 80


def closing_text(sweeps: Sequence[tuple[Sweep, Answer]], page: Path) -> str:
    blocks = [block for sweep, answer in sweeps for block in _results(sweep, answer)]
    for title, sentences in (
        ("Warnings", [(sweep, text) for sweep, _ in sweeps for text in sweep.warnings]),
        ("Regressions", [(sweep, text) for sweep, _ in sweeps for text in sweep.regressions]),
    ):
        named = [f"{s.name}: {text}" if len(sweeps) > 1 else text for s, text in sentences]
        blocks.append(_listed(title, named))
    blocks.append(_failures([sweep for sweep, _ in sweeps if sweep.failures.total]))
    blocks.append([f"Report: {page}"])
    return "\n\n".join("\n".join(map(printable, lines)) for lines in blocks if lines) + "\n"


def _results(sweep: Sweep, answer: Answer) -> Iterator[list[str]]:
    yield [f"{sweep.name}: {answer.headline}", *(f"  {detail}" for detail in answer.details)]
    if glance := glance_at(sweep, _MOST_ROWS):
        yield [f"  {line}" for line in (*_table(glance.columns), *glance.legend(), *glance.notes)]


def _table(columns: list[Column]) -> list[str]:
    return aligned(
        [Column(c.title, [shortened(t, _WIDEST_CELL) for t in c.cells], c.numeric) for c in columns]
    )


def _listed(title: str, sentences: list[str]) -> list[str]:
    shown = sentences[:_MOST_SENTENCES]
    if left_out := len(sentences) - len(shown):
        shown.append(f"{left_out:,} more are in the report.")
    return [f"{title}:", *(f"  - {sentence}" for sentence in shown)] if shown else []


def _failures(sweeps: list[Sweep]) -> list[str]:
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
