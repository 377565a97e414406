"""Writes a figure's files. The same figure gives the same bytes."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
import pyarrow as pa
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, get_font
from PIL import Image

from benchsweep.figures.layout import text
from benchsweep.files import write_atomically
from benchsweep.tables.csvfile import write_csv

# Of height. A hundred tall panels would otherwise take gigabytes.
_MOST_PIXELS = 16000
_MOST_VECTOR_POINTS = 4000
_STYLE = {
    "font.family": "sans-serif",
    "font.sans-serif": [text.FONT, "Verdana", "Helvetica", "Arial"],
    "text.parse_math": False,
    "lines.linewidth": 1.2,
    "hatch.linewidth": 0.6,
    "svg.fonttype": "none",
    "svg.hashsalt": "benchsweep",
    "agg.path.chunksize": 20000,
}


@contextmanager
def house_style() -> Iterator[None]:
    """Draw and save inside this. A user's matplotlibrc changes nothing."""
    # `rcdefaults` would first read every style sheet, and asking for the backend imports pyplot.
    stock = matplotlib.rcParamsDefault
    settings: dict[Any, Any] = {key: stock[key] for key in stock if key != "backend"} | _STYLE
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        # `borrow_glyphs` reports them, once.
        warnings.filterwarnings("ignore", message="Glyph .* missing from font")
        # A failed series is NaN, and a time of 0 has no ratio.
        with np.errstate(divide="ignore", invalid="ignore"):
            yield


def borrow_glyphs(figure: Figure) -> str:
    """Lets text in other scripts fall back on an installed font. Gives what no font has."""
    missing = ""
    for each in [*figure.texts, *(each for axes in figure.axes for each in axes.texts)]:
        foreign = [character for character in each.get_text() if not text.has_glyph(character)]
        fonts = [_font_with(character) for character in foreign]
        missing += "".join(c for c, font in zip(foreign, fonts, strict=True) if not font)
        if any(fonts):
            each.set_fontfamily([text.FONT, *dict.fromkeys(filter(None, fonts)), "sans-serif"])
    return "".join(dict.fromkeys(missing))


@cache
def _font_with(character: str) -> str:
    for font in sorted(fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.name)):
        is_plain = font.style == "normal" and font.weight == 400 and Path(font.fname).exists()
        # Matplotlib's last resort has a box for everything, and colour fonts cannot be scaled.
        is_usable = is_plain and not re.search("Last ?Resort|Color|^cm", font.name)
        if is_usable and get_font(font.fname).get_char_index(ord(character)):
            return font.name
    return ""


def save(
    figure: Figure, data: pd.DataFrame | None, folder: Path, name: str, dpi: int, pdf: bool | None
) -> list[str]:
    """Gives the names of the files."""
    figure.set_dpi(min(dpi, int(_MOST_PIXELS / figure.get_figheight())))
    contents = {"png": _png(figure)}
    _rasterise_if_dense(figure)
    contents["svg"] = _svg(figure)
    if pdf is not False:
        contents["pdf"] = _pdf(figure, truetype=bool(pdf))
    for suffix, content in contents.items():
        write_atomically(folder / f"{name}.{suffix}", content)
    if data is not None:
        write_csv(pa.Table.from_pandas(data, preserve_index=False), folder / f"{name}.csv")
    return [f"{name}.{suffix}" for suffix in [*contents, *["csv"] * (data is not None)]]


def _svg(figure: Figure) -> bytes:
    file = io.BytesIO()
    FigureCanvasSVG(figure).print_svg(
        file, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    return file.getvalue()


def _pdf(figure: Figure, truetype: bool) -> bytes:
    """Cutting a TrueType font down takes longer than all the rest of a figure."""
    file = io.BytesIO()
    with matplotlib.rc_context({"pdf.fonttype": 42 if truetype else 3}):
        FigureCanvasPdf(figure).print_pdf(file, metadata={"CreationDate": None})
    return file.getvalue()


def _png(figure: Figure) -> bytes:
    renderer = RendererAgg(round(figure.bbox.width), round(figure.bbox.height), figure.dpi)
    figure.draw(renderer)
    file = io.BytesIO()
    image = Image.fromarray(np.asarray(renderer.buffer_rgba())).convert("RGB")
    image.save(file, "PNG", compress_level=3, dpi=(figure.dpi, figure.dpi))
    return file.getvalue()


def _rasterise_if_dense(figure: Figure) -> None:
    """Text and axes stay vectors. Thousands of marks would swell the report that embeds them."""
    points = 0
    for axes in figure.axes:
        outlines = [patch.get_path() for patch in axes.patches]
        outlines += [path for collection in axes.collections for path in collection.get_paths()]
        points += sum(len(line.get_path()) for line in axes.lines) + sum(map(len, outlines)) // 3
    if points > _MOST_VECTOR_POINTS:
        for axes in figure.axes:
            axes.set_rasterization_zorder(2.5)
