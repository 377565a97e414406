"""Reads back what a figure shows."""

import numpy as np
from matplotlib.colors import to_hex


def words(drawing):
    figure = drawing.figure
    texts = [*figure.texts, *(text for axes in figure.axes for text in axes.texts)]
    return [text.get_text().replace("\xa0", " ").replace("\u2009", " ") for text in texts]


def markers(axes, style):
    """The points that carry a candidate's marker in its colour, in order of x."""
    lines = [line for line in axes.lines if line.get_marker() == style.marker]
    lines = [line for line in lines if to_hex(line.get_markerfacecolor()) == style.color]
    points = [point for line in lines for point in line.get_xydata().tolist()]
    return np.array(sorted(point for point in points if np.isfinite(point).all()))


def crosses(axes):
    """The x of each failure's mark."""
    return [x for line in axes.lines if line.get_marker() == "x" for x in line.get_xdata()]


def dashed(axes):
    (line,) = [line for line in axes.lines if line.is_dashed()]
    return line.get_ydata()[np.isfinite(line.get_ydata())].tolist()


def rectangles(axes):
    """The centre along x, the top, the right edge and the colour of each, in order of x."""
    found = []
    for patch in axes.patches:
        for corners in patch.get_path().vertices.reshape(-1, 5, 2)[:, :4]:
            right, top = corners.max(axis=0)
            found.append((corners[:, 0].mean(), top, right, to_hex(patch.get_facecolor())))
    return sorted(found)


def overflowing(drawing):
    """The texts that reach beyond the page."""
    figure = drawing.figure
    figure.draw_without_rendering()
    page = figure.bbox.padded(2)
    texts = [*figure.texts, *(text for axes in figure.axes for text in axes.texts)]
    boxes = {text: text.get_window_extent() for text in texts}
    return [
        text.get_text()
        for text, box in boxes.items()
        if not (page.contains(box.x0, box.y0) and page.contains(box.x1, box.y1))
    ]
