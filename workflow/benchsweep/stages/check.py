"""Fails the run, once the report is written, for a sweep with no result or with a regression."""

from typing import Any

import pyarrow.parquet as pq

from benchsweep.columns import USABLE_STATUSES
from benchsweep.errors import UserError
from benchsweep.files import read_json
from benchsweep.workspace import Workspace

_MAX_REGRESSIONS_SHOWN = 10


def run(spec: dict[str, Any], workspace: Workspace) -> dict[str, Any]:
    faults = []
    for name in spec["sweeps"]:
        folder = workspace.tables(name)
        summary = pq.ParquetFile(folder / "summary.parquet").read(["status", "message"]).to_pydict()
        if set(summary["status"]).isdisjoint(USABLE_STATUSES):
            first = next(filter(None, summary["message"]), "there are no results")
            faults.append(f"no point of the sweep {name} succeeded. The first error: {first}")
        regressions = read_json(folder / "selection.json")["regressions"]
        faults += [f"fail_if_slower in {name}: {it}" for it in regressions[:_MAX_REGRESSIONS_SHOWN]]
        if len(regressions) > _MAX_REGRESSIONS_SHOWN:
            faults.append(f"The report lists all {len(regressions):,} regressions of {name}.")
    if faults:
        raise UserError("\n".join(faults))
    return {}
