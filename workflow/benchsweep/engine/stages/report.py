"""All sweeps to the report, and to the text that ends a run."""

from benchsweep.engine.specs import Product, ReportedSweep, ReportSpec
from benchsweep.engine.stages.parse import SETS_FILE
from benchsweep.files import digest, read_cache, read_json, write_atomically
from benchsweep.report.build import SweepSource, build_report
from benchsweep.store.observed import late_changes
from benchsweep.workspace import Workspace


def run(spec: ReportSpec, workspace: Workspace) -> Product:
    sources = {sweep.name: _source(sweep, spec, workspace) for sweep in spec.sweeps}
    sets = {name: read_cache(workspace.parsed(name) / SETS_FILE) or [] for name in sources}
    late = late_changes(workspace, sets)
    for name, warning in late.items():
        sources[name].warnings = [warning]
    report = build_report(list(sources.values()), workspace.root)
    write_atomically(workspace.closing_text, report.text)
    # The planner expects no such digest, so the next run writes the report again.
    return Product([*report.files, workspace.closing_text], digest(late) if late else None)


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
