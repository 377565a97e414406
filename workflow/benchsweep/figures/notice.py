"""What stands in for a figure that has nothing true to show: it says why."""

import pandas as pd

from benchsweep import wording
from benchsweep.columns import USABLE_STATUSES
from benchsweep.figures.data import dims
from benchsweep.figures.data.request import Request
from benchsweep.figures.drawing.view import Drawing
from benchsweep.figures.layout import text
from benchsweep.figures.layout.sheet import MUTED, Sheet

_MOST_LINES = 10
_ROOM = 5.6


def failures(request: Request, rows: pd.DataFrame) -> Drawing:
    points = dims.first_of_each(rows, request.sweep.parameters, rows["usable"])
    caption = f"Nothing to draw: no usable value among {wording.count(len(points), 'point')}."
    request.warn("it is empty, since none of its series has a usable value. See the failures.")
    shown = [points.take([row]) for row in range(min(len(points), _MOST_LINES))]
    lines = [f"×  {request.describe(point)}: {_cause(point)}" for point in shown]
    if len(points) > len(shown):
        lines.append(f"and {len(points) - len(shown):,} more")
    return _notice(request, caption, lines)


def question(request: Request, asked: str) -> Drawing:
    request.warn(f"it is empty. {asked}")
    return _notice(
        request, "Nothing is drawn yet.", text.wrap(asked.replace("`", '"'), _ROOM, most=5)
    )


def _notice(request: Request, caption: str, lines: list[str]) -> Drawing:
    title = request.name if request.spec.title is None else request.spec.title
    sheet = Sheet(_ROOM + 0.2, 0.66 + len(lines) * 0.17)
    top = sheet.height - 0.18
    sheet.write(0.1, top, text.elide(title, _ROOM, 12), "left", size=10.5, weight="bold")
    sheet.write(0.1, top - 0.22, caption, "left")
    for row, line in enumerate(lines):
        sheet.write(0.1, top - 0.44 - row * 0.17, text.elide(line, _ROOM), "left", color=MUTED)
    return Drawing(sheet.figure, title, caption)


def _cause(point: pd.DataFrame) -> str:
    (status,) = dims.values(point, "status")
    return "nothing of this kind" if status in USABLE_STATUSES else status
