"""report.md: short enough for a pull request."""

from collections.abc import Iterator, Sequence

from benchsweep.report.account import Account
from benchsweep.report.compact import CompactTable
from benchsweep.report.escaping import markdown_block, markdown_cell, markdown_text
from benchsweep.report.phrases import shortened, shortened_apart
from benchsweep.report.provenance import measured_when, tool_name, toolchain
from benchsweep.report.results import SweepResults
from benchsweep.report.standings import standings_columns
from benchsweep.texttable import Column
from benchsweep.wording import joined

_MOST_ROWS = 20
_MOST_LEADING_ROWS = 100
_MOST_TOOLS = 6
_MOST_CANDIDATES = 8
_MOST_SENTENCES = 5
_LONGEST_CELL = 60
_LONGEST_SENTENCE = 600


def markdown_report(accounts: Sequence[Account]) -> str:
    blocks = ["# Benchmark report"]
    blocks += [block for account in accounts for block in _section(account)]
    if any(account.sweep.folder for account in accounts):
        blocks.append("Rankings, intervals, figures and every failure are in `report.html`.")
    return "\n\n".join(filter(None, blocks)) + "\n"


def _section(account: Account) -> Iterator[str]:
    sweep, headline = account.sweep, account.headline
    most_rows = _MOST_LEADING_ROWS if account.lead or not sweep.folder else _MOST_ROWS
    yield f"## {markdown_text(sweep.name)}"
    details = markdown_text(" ".join(headline.details))
    yield f"**{markdown_text(headline.sentence)}** {details}".strip()
    yield "" if account.lead else _standings(sweep)
    yield from _compact(account.main_table(most_rows))
    yield _listed("Regressions", sweep.selection.regressions)
    for chapter in account.short_chapters:
        yield f"### {markdown_text(chapter.title)}"
        yield markdown_text(" ".join(chapter.sentences))
        yield from _compact(account.table_of(chapter, _MOST_ROWS))
    yield _listed("Warnings", sweep.warnings)
    if sweep.failures.total:
        failure = sweep.failures.groups[0]
        first = f"The first {failure.meaning} at {failure.points[0].label}."
        yield f"**Failures.** {markdown_text(f'{sweep.failures.tally()} {first}')}"
        yield markdown_block(failure.lines(most=8)) if failure.message else ""
    if when := measured_when(sweep.info.sittings):
        tools = [it for it in toolchain(sweep.info.sittings, "program", "package") if it["version"]]
        used = f" with {joined(list(map(tool_name, tools)), _MOST_TOOLS)}" if tools else ""
        yield markdown_text(f"Measured {when}{used}.")


def _compact(table: CompactTable | None) -> Iterator[str]:
    if table:
        yield _table(table.columns)
        yield "\n".join(f"- {markdown_text(line)}" for line in table.legend())
        yield markdown_text(" ".join(table.notes))


def _standings(sweep: SweepResults) -> str:
    comparison = sweep.comparison
    if not comparison or len(comparison.problems) < 2 or len(comparison.candidates) < 2:
        return ""
    return _table(standings_columns(comparison, _MOST_CANDIDATES))


def _table(columns: list[Column]) -> str:
    cells = [
        map(markdown_cell, shortened_apart([column.title, *column.cells], _LONGEST_CELL))
        for column in columns
    ]
    header, *body = zip(*cells, strict=True)
    rule = ["--:" if column.numeric else "---" for column in columns]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))


def _listed(title: str, sentences: list[str]) -> str:
    shown = [shortened(sentence, _LONGEST_SENTENCE) for sentence in sentences[:_MOST_SENTENCES]]
    if left_out := len(sentences) - len(shown):
        shown.append(f"And {left_out:,} more.")
    items = "\n".join(f"- {markdown_text(sentence)}" for sentence in shown)
    return f"**{title}**\n\n{items}" if items else ""
