"""Draws a sweep's figures from its folder of tables."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benchsweep.config.sections import Figure
from benchsweep.errors import UserError
from benchsweep.figures import defaults, notice, output, registry
from benchsweep.figures.data.request import NothingUsable, Request
from benchsweep.figures.data.sweep import Sweep
from benchsweep.figures.drawing.view import Drawing


def render(
    tables_folder: Path, figures: Mapping[str, Figure] | None, out_folder: Path
) -> list[dict[str, Any]]:
    """Writes NAME.svg and NAME.png for each figure, and gives its title, caption and warnings.

    With `figures` None, those that suit the sweep are chosen, and none of them can fail.
    """
    sweep, described = Sweep(tables_folder), []
    out_folder.mkdir(parents=True, exist_ok=True)
    with output.house_style():
        for name, spec in (defaults.choose(sweep) if figures is None else figures).items():
            request = Request(sweep, name, spec, may_slice=figures is None)
            try:
                drawing = draw(request)
            except UserError:
                if figures is None:
                    continue
                raise
            output.save(drawing.figure, out_folder, name, spec.pdf)
            texts = {"title": drawing.title, "caption": drawing.caption}
            described.append({"name": name, **texts, "warnings": request.warnings})
    return described


def draw(request: Request) -> Drawing:
    """Call it within `output.house_style()`."""
    kind = registry.load(request.spec.kind)
    given = request.spec.model_dump(exclude_defaults=True)
    if unused := [key for key in given if key not in (*registry.COMMON_KEYS, *kind.KEYS)]:
        request.warn(f"{request.spec.kind} has no use for {', '.join(unused)}. Leave that out.")
        request.spec = Figure(**{key: value for key, value in given.items() if key not in unused})
    try:
        if not request.sweep.summary["usable"].any():
            raise NothingUsable(request.sweep.summary)
        drawing = kind.draw(request)
    except NothingUsable as nothing:
        drawing = notice.draw(request, nothing.rows)
    if glyphs := output.borrow_glyphs(drawing.figure):
        request.warn(
            f"no installed font has the characters {glyphs[:12]}, so its PNG shows boxes for them. "
            "The SVG and the report use the reader's fonts. Install one, such as Noto Sans."
        )
    return drawing
