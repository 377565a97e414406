"""Fails the run, once the report is written, for the faults that selection noted."""

from typing import Any

from benchsweep.errors import UserError
from benchsweep.files import read_json
from benchsweep.workspace import Workspace


def run(spec: dict[str, Any], workspace: Workspace) -> dict[str, Any]:
    stamps = (read_json(workspace.stamp(job)) for job in spec["selects"])
    if faults := [fault for stamp in stamps for fault in stamp["faults"]]:
        raise UserError("\n".join(faults))
    return {}
