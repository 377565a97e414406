"""Each table of the page as CSV, with exact numbers, and as LaTeX, as people read it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from benchsweep.files import write_atomically
from benchsweep.report import compact
from benchsweep.report.account import Account
from benchsweep.report.chapter import Chapter
from benchsweep.report.compact import CompactTable
from benchsweep.report.escaping import latex_text
from benchsweep.report.standings import standings_columns
from benchsweep.tables.csvfile import write_csv
from benchsweep.texttable import Column

_MOST_LATEX_ROWS = 500
# A larger table is better read from its Parquet file.
_MOST_CSV_ROWS = 100_000


class _Table(NamedTuple):
    name: str
    text: CompactTable
    data: pa.Table


def write_tables(account: Account, results: Path) -> list[Path]:
    written, folder = [], account.sweep.folder
    assert folder is not None
    for table in _tables(account):
        stem = results / "paper" / folder.name / table.name
        written.append(stem.with_suffix(".tex"))
        write_atomically(written[-1], _latex_table(table.text))
        if len(table.data) <= _MOST_CSV_ROWS:
            written.append(stem.with_suffix(".csv"))
            write_csv(table.data, written[-1])
    return written


def file_stem(chapter: Chapter) -> str:
    return re.sub(r"\W+", "_", chapter.title.lower())


def _tables(account: Account) -> Iterator[_Table]:
    sweep, most = account.sweep, _MOST_LATEX_ROWS
    selection, comparison = sweep.selection, sweep.comparison
    for chapter in filter(None, [account.lead, *account.chapters]):
        if text := account.table_of(chapter, most):
            cells = {column.title: column.cells for column in chapter.columns}
            data = pa.table(cells) if chapter.data is None else chapter.data
            yield _Table(file_stem(chapter), text, data)
    if comparison and comparison.winners:
        standings = CompactTable(standings_columns(comparison, most), [], complete=True)
        yield _Table("standings", standings, selection.overall)
        yield _Table("winners", compact.winners(sweep, comparison, most), selection.winners)
        yield _Table("ranking", compact.ranking(sweep, comparison, most), selection.ranking)
    if len(sweep.summary) and (sweep.has_other_metrics or not (comparison and comparison.winners)):
        yield _Table("values", compact.values(sweep, most), sweep.summary)


def _latex_table(table: CompactTable) -> str:
    """A `tabular` to `\\input`. Below its rule: what its marks mean, and what it lacks."""
    texts = map(_latex_cells, table.columns)
    header, *body = (f"{' & '.join(row)} \\\\" for row in zip(*texts, strict=True))
    notes = [
        rf"\multicolumn{{{len(table.columns)}}}{{l}}{{\footnotesize {latex_text(note)}}} \\"
        for note in [*table.legend(), *table.notes]
    ]
    alignment = "".join("r" if column.numeric else "l" for column in table.columns)
    lines = [r"% Needs \usepackage{booktabs}.", rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"]
    return "\n".join(
        [*lines, header, r"\midrule", *body, r"\bottomrule", *notes, r"\end{tabular}", ""]
    )


def _latex_cells(column: Column) -> list[str]:
    cells = map(latex_text, column.cells)
    signed = (re.sub(r"(?<!\S)-(?=\d)", "$-$", cell) for cell in cells)
    return [latex_text(column.title), *(signed if column.numeric else cells)]
