"""All sweeps to the report, and to the text that ends a run."""

from typing import Any

from benchsweep.files import read_json, write_atomically
from benchsweep.report.build import SweepSource, build_report
from benchsweep.workspace import Workspace


def run(spec: dict[str, Any], workspace: Workspace) -> dict[str, Any]:
    sweeps = [
        SweepSource(
            name=name,
            config=config,
            tables=workspace.tables(name),
            figures_folder=workspace.figures(name),
            figures=[it for job in jobs for it in read_json(workspace.stamp(job))["figures"]],
        )
        for name, config, jobs in spec["sweeps"]
    ]
    report = build_report(sweeps, workspace.root)
    write_atomically(workspace.closing_text, report.text)
    return {"files": workspace.existing(workspace.closing_text, *report.files)}
