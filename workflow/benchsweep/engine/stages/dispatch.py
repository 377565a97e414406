"""A sweep's selector to the files that programs use."""

from benchsweep.dispatch.exports import export
from benchsweep.dispatch.selector import Selector
from benchsweep.engine.specs import DispatchSpec, Product
from benchsweep.errors import UserError
from benchsweep.files import read_json
from benchsweep.workspace import Workspace


def run(spec: DispatchSpec, workspace: Workspace) -> Product:
    folder = workspace.dispatch(spec.sweep)
    if selector := Selector.load(workspace.tables(spec.sweep)):
        return Product(export(selector, folder))
    # An earlier selector may pick what has since been found wrong.
    for path in folder.glob(f"{spec.name}.*"):
        path.unlink()
    raise UserError(read_json(workspace.faults(spec.sweep))["no_selector"], ("dispatch",))
