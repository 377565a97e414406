"""A table of text, and its layout for the terminal."""

from collections.abc import Sequence
from dataclasses import dataclass

from tabulate import tabulate

from benchsweep.wording import printable


@dataclass
class Column:
    title: str
    cells: list[str]
    numeric: bool = False


def aligned(columns: Sequence[Column]) -> list[str]:
    """A line for the titles and one for each row. Numbers stand to the right."""
    # As `headers`, the titles would each be padded by two more spaces.
    texts = [list(map(printable, (column.title, *column.cells))) for column in columns]
    table = tabulate(
        zip(*texts, strict=True),
        tablefmt="plain",
        colalign=["right" if column.numeric else "left" for column in columns],
        disable_numparse=True,
        preserve_whitespace=True,
    )
    return table.split("\n")
