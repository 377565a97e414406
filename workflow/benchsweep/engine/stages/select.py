"""The tables to a ranking and winners."""

from pathlib import Path

from benchsweep.decide.advice.quieter import quieter_advice
from benchsweep.decide.selection import Selection
from benchsweep.engine.specs import Product, SelectSpec
from benchsweep.errors import UserError
from benchsweep.files import Written, write_json
from benchsweep.search.trace import write_search_table
from benchsweep.search.verdict import select_after_search
from benchsweep.tables.model import Tables
from benchsweep.verify.first_calls import first_call_warnings
from benchsweep.workspace import Workspace


def run(spec: SelectSpec, workspace: Workspace) -> Product:
    folder = workspace.tables(spec.sweep)
    tables = Tables.load(folder)
    selection = select_after_search(tables, spec.compare, spec.race)
    if spec.is_function and selection.roles:
        selection.warnings += first_call_warnings(tables, selection.roles.per)
    if selection.advice:
        selection.advice = f"{selection.advice} {quieter_advice(tables.info.sittings)}".rstrip()
    if spec.is_combined and selection.roles is None:
        # It needs no winners of its own, and the sweep that combines it gives its other warnings.
        selection.warnings.clear()
    written = Written(folder)
    if tables.info.history:
        # Other sweeps need not load its libraries.
        from benchsweep.history.table import write_steps

        selection.warnings += write_steps(tables, spec.compare, spec.first_launches, folder)
    if spec.is_searched:
        write_search_table(tables, selection.roles, folder)
    no_selector = spec.dispatch and _fit_selector(spec, tables, selection, folder)
    selection.save(folder)
    faults = _faults(spec.sweep, tables, selection)
    noted = workspace.faults(spec.sweep)
    facts = {"nothing_succeeded": not tables.has_usable_series, "no_selector": no_selector}
    write_json(noted, {"faults": faults} | facts)
    return Product([*written.files(), noted])


def _fit_selector(
    spec: SelectSpec, tables: Tables, selection: Selection, folder: Path
) -> str | None:
    """Why there is none, which fails the export alone: the winners and the report still stand."""
    from benchsweep.dispatch.sweep import fit_sweep, save

    assert spec.dispatch and spec.reading
    try:
        selector, picks = fit_sweep(
            tables, spec.compare, spec.race, spec.dispatch, spec.reading, spec.untexted
        )
    except UserError as error:
        selection.warnings.append(f"There is no selector: {error}")
        return str(error)
    save(selector, picks, folder)
    selection.warnings += selector.warnings
    return None


def _faults(sweep: str, tables: Tables, selection: Selection) -> list[str]:
    """Why the run should fail. It does so only after the report, which explains them."""
    if not tables.has_usable_series:
        first = next(filter(None, tables.summary["message"].to_pylist()), "there are no results")
        return [f"no point of the sweep {sweep} succeeded. The first error: {first}"]
    if found := selection.regressions:
        more = f" And {len(found) - 1:,} more." if len(found) > 1 else ""
        return [f"fail_if_slower in {sweep}: {found[0]}{more}"]
    return []
