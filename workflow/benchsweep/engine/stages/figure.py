"""One of a sweep's figures, or all of its default ones."""

import shutil

from benchsweep.engine.specs import FigureSpec, Product
from benchsweep.figures.render import render
from benchsweep.files import write_json
from benchsweep.workspace import Workspace


def run(spec: FigureSpec, workspace: Workspace) -> Product:
    folder = workspace.figures(spec.sweep)
    drawn = render(workspace.tables(spec.sweep), spec.figure and dict([spec.figure]), folder)
    files = [folder / name for figure in drawn for name in figure["files"]]
    if spec.figure is None:
        workspace.gallery(spec.sweep).mkdir(parents=True, exist_ok=True)
        for file in files:
            if file.suffix == ".svg":
                shutil.copy(file, workspace.gallery(spec.sweep))
    captions = workspace.captions(spec.sweep, spec.figure[0] if spec.figure else None)
    write_json(captions, drawn)
    return Product([*files, captions])
