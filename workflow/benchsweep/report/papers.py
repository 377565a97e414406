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
from benchsweep.report.escaping import latex_text
from benchsweep.report.standings import standings_columns
from benchsweep.tables.csvfile import write_csv
from benchsweep.texttable import Column
from benchsweep.wording import count

_MOST_LATEX_ROWS = 500
# A larger table is better read from its Parquet file.
_MOST_CSV_ROWS = 100_000


class _Table(NamedTuple):
    name: str
    #: Its first rows.
    columns: list[Column]
    data: pa.Table
    rows: int


def write_tables(account: Account, results: Path) -> list[Path]:
    written, folder = [], account.sweep.folder
    assert folder is not None
    for table in _tables(account):
        stem = results / "paper" / folder.name / table.name
        written.append(stem.with_suffix(".tex"))
        write_atomically(written[-1], latex_table(table.columns, table.rows))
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
        if chapter.rows:
            cells = {column.title: column.cells for column in chapter.columns}
            data = pa.table(cells) if chapter.data is None else chapter.data
            yield _Table(file_stem(chapter), chapter.first_rows(most), data, chapter.rows)
    if comparison and comparison.winners:
        standings = standings_columns(comparison, most)
        yield _Table("standings", standings, selection.overall, len(standings[0].cells))
        winners = compact.winners(sweep, comparison, most).columns
        yield _Table("winners", winners, selection.winners, len(comparison.problems))
        ranking = compact.ranking(sweep, comparison, most).columns
        yield _Table("ranking", ranking, selection.ranking, len(selection.ranking))
    if len(sweep.summary) and (sweep.has_other_metrics or not (comparison and comparison.winners)):
        yield _Table(
            "values", compact.values(sweep, most).columns, sweep.summary, len(sweep.values)
        )


def latex_table(columns: list[Column], rows: int) -> str:
    """A `tabular` to `\\input`. It says how many of its `rows` the columns lack."""
    texts = [map(latex_text, (column.title, *column.cells)) for column in columns]
    header, *body = (f"{' & '.join(row)} \\\\" for row in zip(*texts, strict=True))
    if more := rows - len(body):
        body.append(rf"\multicolumn{{{len(columns)}}}{{l}}{{and {count(more, 'more row')}}} \\")
    alignment = "".join("r" if column.numeric else "l" for column in columns)
    lines = [r"% Needs \usepackage{booktabs}.", rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"]
    return "\n".join([*lines, header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])
