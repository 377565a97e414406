"""Raw logs, stored or imported, to records."""

from collections.abc import Callable, Iterable, Sequence

from benchsweep.config.sections import Format
from benchsweep.dependencies.records import in_words
from benchsweep.engine.code import code_digest
from benchsweep.engine.specs import ParseSpec, Product
from benchsweep.errors import UserError
from benchsweep.files import Written, digest, write_json
from benchsweep.measure.processes.tree_watch import launcher_among
from benchsweep.measure.recipe import Point, repeat_command
from benchsweep.measure.watching.same_code import examples, same_code
from benchsweep.measure.watching.todays_code import todays_code
from benchsweep.plan.points import points_of
from benchsweep.plan.remaining.pending import take_stock
from benchsweep.store.index import Index, LaunchRef
from benchsweep.store.ledger import Ledger
from benchsweep.store.observed import sets_behind, toolchain_warnings
from benchsweep.store.reader import LaunchReader, describe_sittings
from benchsweep.store.records import Launch, MeasuredPoint, Sitting
from benchsweep.tables.records import Records
from benchsweep.tables.sources.files import file_records
from benchsweep.tables.sources.launches import parse_launches
from benchsweep.workspace import Workspace

#: What the strategy had to say, beside the records.
STRATEGY_FILE = "strategy.json"
#: What the launches' dependencies have to say.
OBSERVED_FILE = "observed.json"
#: What some points loaded, for the sweeps that combine this one.
EXAMPLES_FILE = "loaded.json"
#: What the launches rest on, which the report looks at once more.
SETS_FILE = "sets.json"
# Without it, a candidate whose job never ran would leave its rivals the win in silence.
_NOT_MEASURED = Launch("", 0, "failed", "it has not been measured, since the run was cut short")


def run(spec: ParseSpec, workspace: Workspace) -> Product:
    folder = workspace.parsed(spec.sweep)
    written = Written(folder)
    if spec.planned is None:
        assert spec.format
        code = digest([code_digest(spec.stage), spec.reader])
        fmt = spec.format
        file_records(list(spec.logs), fmt.name, fmt.options, folder / "cache", code).save(folder)
        return Product(written.files())
    index = Index(workspace.store, workspace.index)
    stock = take_stock(spec.planned, index, workspace, spec.rules)
    _refuse_outdated(points_of(stock.problems), index)
    measured = stock.measured
    points = [measured.points[identity] for identity in sorted(measured.points)]
    sittings = describe_sittings(index, measured.sittings)

    def stored(point: Point) -> list[LaunchRef]:
        return index.launches(point.identity)

    parse_stored(points, measured.ledger, stored, sittings, spec.format, workspace).save(folder)
    if spec.rules:
        write_json(folder / STRATEGY_FILE, [measured.warnings, measured.records])
    machines = {point.identity: point.recipe["machine"] for point in points}
    doubts = toolchain_warnings(index, measured.ledger, machines)
    same = [it for find in (same_code, todays_code) for it in find(points, measured.ledger, index)]
    write_json(folder / OBSERVED_FILE, [same, doubts])
    write_json(folder / EXAMPLES_FILE, examples(points, measured.ledger, index))
    write_json(folder / SETS_FILE, sets_behind(measured.ledger))
    return Product(written.files(), measured.digest)


def _refuse_outdated(lacking: Iterable[Point], index: Index) -> None:
    for point in lacking:
        for key in index.last_changes(point.identity):
            raise UserError(
                f"{in_words(key)} changed during this run, so the launches that depended on "
                "it no longer count. Run the same command again. If a benchmark itself "
                "changes it, put it under `unwatched`."
            )


def parse_stored(
    points: Iterable[Point],
    ledger: Ledger,
    stored: Callable[[Point], Sequence[LaunchRef]],
    sittings: dict[str, Sitting],
    log_format: Format | None,
    workspace: Workspace,
) -> Records:
    def load(point: Point) -> MeasuredPoint:
        chosen = ledger[point.identity]
        launches = list(map(reader.read, chosen)) or [_NOT_MEASURED]
        success = next((launch for launch in launches if launch.outcome == "ok"), None)
        if success and not any(launch.has_answer for launch in chosen):
            # A point's answer is kept once, in a launch that the tables may not read.
            holders = (reader.read(launch) for launch in stored(point) if launch.has_answer)
            success.answer = next((launch.answer for launch in holders), None)
        recipe = point.recipe
        for launch in launches:
            if launch.cpu_seconds is None and launch.max_rss:
                # It was stored before launches were watched, so only its command can tell.
                words = recipe.get("command") or recipe.get("python", [])
                launch.launcher = launcher_among([*words[:1], *recipe.get("shell", "").split()])
        return MeasuredPoint(
            point.identity, point.params, recipe["machine"], repeat_command(recipe), launches
        )

    with LaunchReader(workspace.store, workspace.index) as reader:
        records = parse_launches(map(load, points), sittings, log_format)
    records.sittings = [sitting for sitting in records.sittings if sitting["id"]]
    return records
