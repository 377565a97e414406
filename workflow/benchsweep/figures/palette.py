"""Each candidate's colour and marker, for the figures and the report alike."""

import re
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple
from zlib import crc32

# Six of Okabe and Ito's colours and three of Paul Tol's, all chosen for colour-blind readers.
COLORS = (
    *("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"),
    *("#332288", "#999933", "#882255"),
)
# Any two of the first five are easily told apart.
_CHOSEN_BY_NAME = 5
# Eight markers against nine colours: a pair comes round again only after 72 candidates.
MARKERS = ("o", "s", "^", "D", "v", "P", "<", ">")
_DASHES = ("-", "--", ":", "-.")
_HATCHES = ("", "////", "///---", "\\\\\\\\", "xxxx", "----", "||||", "++++")


class Style(NamedTuple):
    color: str
    marker: str
    dashes: str
    hatch: str


def style_at(index: int) -> Style:
    lap = index // len(COLORS)
    return Style(
        COLORS[index % len(COLORS)],
        MARKERS[index % len(MARKERS)],
        _DASHES[lap % len(_DASHES)],
        _HATCHES[lap % len(_HATCHES)],
    )


def natural_order(text: str) -> tuple[list[str | tuple[int, str]], str]:
    """A sort key that puts `v2` before `v10`."""
    pieces = re.split(r"([0-9]+)", text)
    digits = [piece.lstrip("0") for piece in pieces]
    key = [(len(digits[i]), digits[i]) if i % 2 else p.casefold() for i, p in enumerate(pieces)]
    return key, text


def candidate_styles(labels: Iterable[str]) -> dict[str, Style]:
    """Styles by label. Pass every candidate of the sweep, so that no filter shifts a colour.

    A name chooses its own style, and so keeps it from sweep to sweep, unless an earlier name of
    the sweep chose the same. Then it gets the first that is free.
    """
    ordered = sorted(set(labels), key=natural_order)
    first_to_choose = {crc32(label.encode()) % _CHOSEN_BY_NAME: label for label in ordered[::-1]}
    chosen = {label: index for index, label in first_to_choose.items()}
    free = (index for index in count() if index not in first_to_choose)
    return {label: style_at(chosen[label] if label in chosen else next(free)) for label in ordered}
