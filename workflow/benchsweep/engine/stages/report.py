"""All sweeps to the report, and to the text that ends a run."""

from benchsweep.engine.specs import Product, ReportedSweep, ReportSpec
from benchsweep.files import read_json, write_atomically
from benchsweep.report.build import SweepSource, build_report
from benchsweep.workspace import Workspace


def run(spec: ReportSpec, workspace: Workspace) -> Product:
    report = build_report(
        [_source(sweep, spec, workspace) for sweep in spec.sweeps], workspace.root
    )
    write_atomically(workspace.closing_text, report.text)
    return Product([*report.files, workspace.closing_text])


def _source(sweep: ReportedSweep, spec: ReportSpec, workspace: Workspace) -> SweepSource:
    names = [None] if sweep.figures is None else sweep.figures
    return SweepSource(
        name=sweep.name,
        config=sweep.config,
        tables=workspace.tables(sweep.name),
        figures_folder=workspace.figures(sweep.name),
        figures=[it for name in names for it in read_json(workspace.captions(sweep.name, name))],
        configfile=spec.configfile,
        settings=spec.settings,
    )
