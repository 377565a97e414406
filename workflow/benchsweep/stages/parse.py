"""Raw logs, stored or imported, to records."""

from typing import Any

from benchsweep.config.sections import Format
from benchsweep.files import digest
from benchsweep.measure.recipe import Point
from benchsweep.stages.stored import parse_stored
from benchsweep.store.index import Index
from benchsweep.store.ledger import Policy, ledger_digest, read_sweep
from benchsweep.store.reader import describe_sittings
from benchsweep.tables.inputs import LogFile
from benchsweep.tables.parse import parse_files
from benchsweep.workspace import Workspace


def run(spec: dict[str, Any], workspace: Workspace) -> dict[str, Any]:
    folder = workspace.parsed(spec["sweep"])
    if "logs" in spec:
        logs = [LogFile(**log) for log in spec["logs"]]
        code = digest([spec["code"], spec["reader"]])
        parse_files(logs, Format.model_validate(spec["format"]), folder, code)
        return {}
    problems = [[Point(*row) for row in problem] for problem in spec["problems"]]
    index = Index(workspace.store, workspace.index)
    identities = ([point.identity for point in problem] for problem in problems)
    ledger = read_sweep(index, identities, Policy(**spec["policy"]))
    sittings = describe_sittings(
        index, {entry.sitting for entries in ledger.values() for entry in entries}
    )
    points = (point for problem in problems for point in problem)
    parse_stored(points, ledger, sittings, spec, workspace).save(folder)
    return {"launches": ledger_digest(ledger)}
