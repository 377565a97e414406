"""Text as a figure needs it: measured, shortened, and safe to put in an SVG."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font, LoadFlags

from benchsweep import wording

FONT = "DejaVu Sans"
SIZE = 8.0
SMALL = 7.0
LINE = 0.15
"""The height of a line of text. Lengths are in inches and font sizes in points throughout."""

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@cache
def _font() -> FT2Font:
    font = FT2Font(font_manager.findfont(FONT))
    font.set_size(100, 72)
    return font


@cache
def _advance(character: str) -> float:
    if not has_glyph(character):
        return 1.15
    glyph = _font().load_char(ord(character), flags=LoadFlags.NO_HINTING)
    return glyph.linearHoriAdvance / 65536 / 100


def has_glyph(character: str) -> bool:
    return bool(_font().get_char_index(ord(character)))


def width(text: str, size: float = SIZE) -> float:
    return sum(map(_advance, text)) * size / 72


def widest(texts: Sequence[str], size: float = SIZE) -> float:
    return max((width(text, size) for text in set(texts)), default=0.0)


def printable(text: str) -> str:
    """On one line, and without the characters that XML forbids."""
    return _UNPRINTABLE.sub(" ", text)


def label(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"
    return printable(wording.scalar(value)) or '""'


def assignments(names: Sequence[str], values: Sequence[object]) -> list[str]:
    """`size = 8`. A part goes by its name alone."""
    pairs = zip(names, values, strict=True)
    return [label(value) if name == "part" else f"{name} = {label(value)}" for name, value in pairs]


def by(subject: str, names: Sequence[str]) -> str:
    """`time by size and threads`, for a title."""
    varying = wording.joined(names) if len(names) <= 3 else "configuration"
    return f"{subject} by {varying}" if names else subject


def elide(text: str, room: float, size: float = SIZE) -> str:
    """Cuts the middle, since names tend to differ at their ends."""
    if width(text, size) <= room:
        return text
    for keep in range(min(len(text) // 2, int(room * 144 / size)), 0, -1):
        if width(short := f"{text[:keep]}…{text[-keep:]}", size) <= room:
            return short
    return "…"


def shorten(texts: Sequence[str], room: float, size: float = SIZE) -> list[str]:
    """Each within `room`, and those that differed still different."""
    distinct = list(dict.fromkeys(texts))
    if widest(distinct, size) <= room:
        return list(texts)
    short = _cores(distinct, room, size, contexts=(8,))
    for clash, count in Counter(short).items():
        places = [place for place, text in enumerate(short) if text == clash] if count > 1 else []
        cores = _cores([distinct[place] for place in places], room, size, contexts=(8, 4, 1))
        if len(set(cores)) < len(cores):
            cores = [f"{elide(clash, room - 0.3, size)} #{n + 1}" for n in range(count)]
        for place, core in zip(places, cores, strict=True):
            short[place] = core
    shortened = dict(zip(distinct, short, strict=True))
    return [shortened[text] for text in texts]


def _cores(texts: list[str], room: float, size: float, contexts: Sequence[int]) -> list[str]:
    """What differs, with the most characters of context that leave the texts distinct."""
    for keep in contexts:
        cores = [elide(text, room, size) for text in _without_common_ends(texts, keep)]
        if len(set(cores)) == len(cores):
            break
    return cores


def _without_common_ends(texts: list[str], keep: int) -> list[str]:
    if len(texts) < 2:
        return texts
    start = _shared_start(texts)
    if start > 2 * keep:
        texts = [f"{text[:keep]}…{text[start - keep :]}" for text in texts]
    end = _shared_start([text[::-1] for text in texts])
    if end > 2 * keep:
        texts = [f"{text[: len(text) - end + keep]}…{text[-keep:]}" for text in texts]
    return texts


def _shared_start(texts: list[str]) -> int:
    first, last = min(texts), max(texts)
    return next((i for i, character in enumerate(first) if character != last[i]), len(first))


def wrap(text: str, room: float, size: float = SIZE, most: int = 3) -> list[str]:
    """At most `most` lines within `room`. A no-break space holds words together."""
    if width(text, size) <= room:
        return [text] if text else []
    columns = max(8, int(len(text) * room / width(text, size) * 0.97))
    lines = textwrap.wrap(text, columns, break_on_hyphens=False)
    lines[most - 1 :] = [" ".join(lines[most - 1 :])]
    return [elide(line, room, size) for line in lines if line]


def ratio(value: float, unit: str) -> str:
    """As `1.25×`, or as `125%`."""
    return wording.ratio(value) if unit == "×" else wording.percent(value)
