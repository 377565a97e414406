"""Draws a sweep's figures from its folder of tables."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benchsweep.config.sections import Figure
from benchsweep.errors import UserError
from benchsweep.figures import defaults, notice, output, registry
from benchsweep.figures.data.request import NothingUsable, Request, Unanswered
from benchsweep.figures.data.tables import SweepTables
from benchsweep.figures.drawing.view import Drawing

# A PNG for print costs twice as much, so it is for figures that were chosen.
_SCREEN_DPI, _PRINT_DPI = 144, 200


def render(
    tables_folder: Path, figures: Mapping[str, Figure] | None, out_folder: Path
) -> list[dict[str, Any]]:
    """Writes each figure, and gives its `name`, `kind`, `title`, `caption`, `files` and `warnings`.

    With `figures` None, those that suit the sweep are chosen. One of them that cannot be drawn
    is no error: it has no files, its caption is None, and its warning says why.
    """
    sweep, described = SweepTables(tables_folder), []
    out_folder.mkdir(parents=True, exist_ok=True)
    with output.house_style():
        for name, spec in (defaults.choose(sweep) if figures is None else figures).items():
            request = Request(sweep, name, spec, may_slice=figures is None)
            try:
                drawing = draw(request)
            except UserError as error:
                if figures is not None:
                    raise
                reason = str(error).rstrip(".")
                request.warn(f"it was not drawn: {reason}. Choose figures under `figures`.")
                texts: dict[str, Any] = {"title": name, "caption": None, "files": []}
            else:
                dpi = _SCREEN_DPI if figures is None else _PRINT_DPI
                files = output.save(drawing.figure, drawing.data, out_folder, name, dpi, spec.pdf)
                texts = {"title": drawing.title, "caption": drawing.caption, "files": files}
            described.append(
                {"name": name, "kind": spec.kind, **texts, "warnings": request.warnings}
            )
    return described


def draw(request: Request) -> Drawing:
    """Call it within `output.house_style()`."""
    kind = registry.load(request.spec.kind)
    unused = {
        key: field.default
        for key, field in Figure.model_fields.items()
        if key not in (*registry.COMMON_KEYS, *kind.KEYS)
        and getattr(request.spec, key) != field.default
    }
    if unused:
        request.warn(f"{request.spec.kind} has no use for {', '.join(unused)}. Leave that out.")
        request.change(**unused)
    try:
        if not request.sweep.summary["usable"].any():
            raise NothingUsable(request.sweep.summary)
        drawing = kind.draw(request)
    except NothingUsable as nothing:
        drawing = notice.failures(request, nothing.rows)
    except Unanswered as question:
        drawing = notice.question(request, str(question))
    if glyphs := output.borrow_glyphs(drawing.figure):
        request.warn(
            f"no installed font has the characters {glyphs[:12]}, so its PNG shows boxes for them. "
            "The SVG and the report use the reader's fonts. Install one, such as Noto Sans."
        )
    return drawing
