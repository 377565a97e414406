"""report.md: short enough for a pull request."""

from collections.abc import Iterator, Sequence

from benchsweep.report.account import Account, account_of
from benchsweep.report.compact import CompactTable
from benchsweep.report.escaping import markdown_block, markdown_text
from benchsweep.report.phrases import coverage, ratio, shortened
from benchsweep.report.results import SweepResults
from benchsweep.texttable import Column

_MOST_ROWS = 20
_MOST_CANDIDATES = 8
_MOST_SENTENCES = 5
_LONGEST_CELL = 60
_LONGEST_SENTENCE = 600


def markdown_report(sweeps: Sequence[SweepResults]) -> str:
    blocks = ["# Benchmark report"]
    blocks += [block for sweep in sweeps for block in _section(account_of(sweep))]
    if any(sweep.folder for sweep in sweeps):
        blocks.append("Rankings, intervals, figures and every failure are in `report.html`.")
    return "\n\n".join(filter(None, blocks)) + "\n"


def _section(account: Account) -> Iterator[str]:
    sweep, headline = account.sweep, account.headline
    yield f"## {markdown_text(sweep.name)}"
    yield _listed("Regressions", sweep.selection.regressions)
    details = markdown_text(" ".join(headline.details))
    yield f"**{markdown_text(headline.sentence)}** {details}".strip()
    yield "" if account.lead else _standings(sweep)
    yield from _compact(account.main_table(_MOST_ROWS))
    for chapter in account.chapters:
        yield f"### {markdown_text(chapter.title)}"
        yield markdown_text(" ".join(chapter.sentences))
        yield from _compact(account.table_of(chapter, _MOST_ROWS))
    yield _listed("Warnings", sweep.warnings)
    if sweep.failures.total:
        failure = sweep.failures.groups[0]
        first = f"The first {failure.meaning} at {failure.points[0].label}."
        yield f"**Failures.** {markdown_text(f'{sweep.failures.tally()} {first}')}"
        yield markdown_block(failure.lines(most=8)) if failure.message else ""


def _compact(table: CompactTable | None) -> Iterator[str]:
    if table:
        yield _table(table.columns)
        yield "\n".join(f"- {markdown_text(line)}" for line in table.legend())
        yield markdown_text(" ".join(table.notes))


def _standings(sweep: SweepResults) -> str:
    comparison = sweep.comparison
    if not comparison or len(comparison.problems) < 2:
        return ""
    rows = list(comparison.standings[comparison.parts[0]].values())
    shown = rows[:_MOST_CANDIDATES]
    if len(rows) < 2:
        return ""
    means = ["" if row.geomean is None else ratio(row.geomean) for row in shown]
    title = "candidate" if rows == shown else f"best {len(shown)} of {len(rows):,} candidates"
    return _table(
        [
            Column(title, [row.candidate for row in shown]),
            Column("mean ratio to the leader", means, numeric=True),
            Column("leads in", [f"{row.wins:,}" for row in shown], numeric=True),
            Column("clearly", [f"{row.clear_wins:,}" for row in shown], numeric=True),
            Column("coverage", [coverage(row.coverage) for row in shown], numeric=True),
        ]
    )


def _table(columns: list[Column]) -> str:
    cells = [
        [markdown_text(shortened(text, _LONGEST_CELL)) for text in (column.title, *column.cells)]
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
