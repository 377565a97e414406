"""A further topic of a sweep's report, told alike in the terminal, the page and Markdown."""

from dataclasses import dataclass, field, replace

import pyarrow as pa

from benchsweep.texttable import Column


@dataclass
class Chapter:
    """All text is plain. Each form escapes it, and shows as many rows as it has room for."""

    title: str
    sentences: list[str]
    #: The table, with the rows that matter most first.
    columns: list[Column] = field(default_factory=list)
    #: The file in the sweep's folder that has every row.
    file: str = ""
    #: The table's exact numbers, for its CSV. By default that holds the cells.
    data: pa.Table | None = None
    #: The kinds of figure that the page shows here.
    figure_kinds: tuple[str, ...] = ()
    #: Whether it is what the sweep was run for. Its first sentence is then the headline, and in
    #: the terminal and in Markdown its table stands in place of the winners.
    leads: bool = False
    #: Whether the terminal and Markdown leave it out, to stay short.
    page_only: bool = False
    #: What the table's headings and marks mean, for the page.
    terms: dict[str, str] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0

    def first_rows(self, most: int) -> list[Column]:
        return [replace(column, cells=column.cells[:most]) for column in self.columns]
