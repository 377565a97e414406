"""Each candidate's colour and marker, for the figures and the report alike."""

import re
from collections.abc import Iterable
from typing import NamedTuple

# Six of Okabe and Ito's colours and three of Paul Tol's, all chosen for colour-blind readers.
COLORS = (
    *("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"),
    *("#332288", "#999933", "#882255"),
)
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
    """Styles by label. Pass every candidate of the sweep, so that no filter shifts a colour."""
    ordered = sorted(set(labels), key=natural_order)
    return {label: style_at(index) for index, label in enumerate(ordered)}
