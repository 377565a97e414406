"""Writes a figure's files. The same figure gives the same bytes."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from PIL import Image

from benchsweep.figures.layout import text
from benchsweep.files import write_atomically

DPI = 200
_MOST_VECTOR_POINTS = 4000
_STYLE = {
    "font.family": "sans-serif",
    "font.sans-serif": [text.FONT, "Verdana", "Helvetica", "Arial"],
    "text.parse_math": False,
    "lines.linewidth": 1.2,
    "hatch.linewidth": 0.6,
    "svg.fonttype": "none",
    "svg.hashsalt": "benchsweep",
    "pdf.fonttype": 42,
    "agg.path.chunksize": 20000,
}


@contextmanager
def house_style() -> Iterator[None]:
    """Draw and save inside this. A user's matplotlibrc changes nothing."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        # `missing_glyphs` reports them, once.
        warnings.filterwarnings("ignore", message="Glyph .* missing from font")
        # A failed series is NaN, and a time of 0 has no ratio.
        with np.errstate(divide="ignore", invalid="ignore"):
            yield


def missing_glyphs(figure: Figure) -> str:
    texts = [*figure.texts, *(each for axes in figure.axes for each in axes.texts)]
    characters = dict.fromkeys("".join(each.get_text() for each in texts))
    return "".join(character for character in characters if not text.has_glyph(character))


def save(figure: Figure, folder: Path, name: str, pdf: bool) -> None:
    write_atomically(folder / f"{name}.png", _png(figure))
    _rasterise_if_dense(figure)
    svg = io.BytesIO()
    FigureCanvasSVG(figure).print_svg(
        svg, metadata={"Date": None, "Creator": None, "Format": None, "Type": None}
    )
    write_atomically(folder / f"{name}.svg", svg.getvalue())
    if pdf:
        document = io.BytesIO()
        figure.savefig(document, format="pdf", dpi=DPI, metadata={"CreationDate": None})
        write_atomically(folder / f"{name}.pdf", document.getvalue())


def _png(figure: Figure) -> bytes:
    figure.set_dpi(DPI)
    renderer = RendererAgg(round(figure.bbox.width), round(figure.bbox.height), DPI)
    figure.draw(renderer)
    file = io.BytesIO()
    image = Image.fromarray(np.asarray(renderer.buffer_rgba())).convert("RGB")
    image.save(file, "PNG", compress_level=3, dpi=(DPI, DPI))
    return file.getvalue()


def _rasterise_if_dense(figure: Figure) -> None:
    """Text and axes stay vectors. Thousands of marks would swell the report that embeds them."""
    points = sum(len(line.get_xydata()) for axes in figure.axes for line in axes.lines)  # type: ignore[arg-type]
    collections = [collection for axes in figure.axes for collection in axes.collections]
    points += sum(len(path.vertices) for each in collections for path in each.get_paths()) // 3  # type: ignore[arg-type]
    if points > _MOST_VECTOR_POINTS:
        for axes in figure.axes:
            axes.set_rasterization_zorder(2.5)
