"""One of a sweep's figures, or all of its default ones."""

from typing import Any

from benchsweep.config.sections import Figure
from benchsweep.figures.render import render
from benchsweep.workspace import Workspace


def run(spec: dict[str, Any], workspace: Workspace) -> dict[str, Any]:
    folder = workspace.figures(spec["sweep"])
    folder.mkdir(parents=True, exist_ok=True)
    # The planner has validated them, and building a validator takes a tenth of this job.
    figures = spec["figures"] and {
        name: Figure.model_construct(**it) for name, it in spec["figures"].items()
    }
    for name in figures or ():
        (folder / f"{name}.pdf").unlink(missing_ok=True)
    drawn = render(workspace.tables(spec["sweep"]), figures, folder)
    files = [folder / f"{it['name']}.{kind}" for it in drawn for kind in ("svg", "png", "pdf")]
    return {"figures": drawn, "files": workspace.existing(*files)}
