"""Fails the run, once the report is written, for the faults that selection noted."""

from benchsweep.engine.specs import CheckSpec, Product
from benchsweep.errors import UserError
from benchsweep.files import read_json, write_atomically
from benchsweep.workspace import Workspace


def run(spec: CheckSpec, workspace: Workspace) -> Product:
    noted = (read_json(workspace.faults(sweep)) for sweep in spec.sweeps)
    if faults := [fault for it in noted for fault in it["faults"]]:
        raise UserError("\n".join(faults))
    write_atomically(workspace.passed, "")
    return Product([workspace.passed])
