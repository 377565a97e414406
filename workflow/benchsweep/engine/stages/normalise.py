"""Records to the samples and summary tables, checked and priced."""

from functools import partial

from benchsweep.engine.specs import NormaliseSpec, Ordering, Product
from benchsweep.engine.stages.parse import EXAMPLES_FILE, OBSERVED_FILE, STRATEGY_FILE
from benchsweep.errors import UserError, suggest
from benchsweep.files import Written, digest, file_digest, read_cache
from benchsweep.history.order import order_of
from benchsweep.measure.watching.same_code import same_code_across
from benchsweep.search.trace import with_cutoffs
from benchsweep.tables.combine import combine
from benchsweep.tables.labels.series import Order
from benchsweep.tables.model import Tables
from benchsweep.tables.normalise import normalise
from benchsweep.tables.records import Records
from benchsweep.tables.troubles import note_troubles
from benchsweep.verify.check import verify_tables
from benchsweep.verify.export import write_statistics
from benchsweep.workspace import Workspace


def run(spec: NormaliseSpec, workspace: Workspace) -> Product:
    if spec.combine:
        sweeps = {name: Tables.load(workspace.tables(name)) for name in spec.combine}
        tables = _finished(combine(sweeps, spec.reading, _order(spec.ordering, False)), spec)
        tables.info.same_code = [it for each in sweeps.values() for it in each.info.same_code]
        if not tables.info.same_code:
            loaded = {it: read_cache(workspace.parsed(it) / EXAMPLES_FILE) or [] for it in sweeps}
            tables.info.same_code = same_code_across(loaded)
            tables.info.warnings += tables.info.same_code
    else:
        parsed = workspace.parsed(spec.sweep)
        tables = checked_tables(Records.load(parsed), spec)
        warnings, tables.info.records = read_cache(parsed / STRATEGY_FILE) or ([], {})
        tables.info.same_code, doubts = read_cache(parsed / OBSERVED_FILE) or ([], [])
        tables.info.warnings += [*tables.info.same_code, *doubts, *warnings]
        tables = with_cutoffs(tables)
    profiles = {label: workspace.profile(name) for label, name in spec.profiles.items()}
    if spec.cost:
        from benchsweep.cost.apply import price_tables

        tables = price_tables(tables, spec.cost, profiles)
    folder = workspace.tables(spec.sweep)
    written = Written(folder)
    tables.save(folder)
    write_statistics(tables, spec.verify, folder / "statistic.csv")
    reads = digest(sorted(map(file_digest, profiles.values()))) if profiles else None
    return Product(written.files(), reads)


def checked_tables(records: Records, spec: NormaliseSpec) -> Tables:
    order = _order(spec.ordering, has_row_order=len(records.logs) == 1)
    # A search sets values against each other that it has read at different times.
    keeps_rates = not spec.is_searched
    tables = normalise(records, spec.reading, spec.machine, spec.parameters, order, keeps_rates)
    tables = _finished(tables, spec)
    if spec.verify:
        note_troubles(tables, records)
    return tables


def _order(ordering: Ordering, has_row_order: bool) -> Order:
    if ordering.history is None or ordering.history in ordering.order:
        return ordering.order
    return {ordering.history: partial(order_of, has_row_order=has_row_order)}


def _finished(tables: Tables, spec: NormaliseSpec) -> Tables:
    info, over = tables.info, spec.ordering.history
    if over is not None and over not in info.parameters and tables.has_usable_series:
        cure = suggest(over, info.parameters)
        raise UserError(f"'{over}' is not a parameter. {cure}", ("history", "over"))
    info.history = over if over in info.parameters else None
    info.labels |= spec.ordering.labels
    info.warnings = list(dict.fromkeys([*spec.doubts, *info.warnings, *spec.ordering.warnings]))
    return verify_tables(tables, spec.verify, spec.compare) if spec.verify else tables
