"""Records to the samples and summary tables, checked and priced."""

from typing import Any

from benchsweep.config.sections import Compare, Cost, Reading, Verify
from benchsweep.tables.combine import combine
from benchsweep.tables.model import Tables
from benchsweep.tables.normalise import normalise
from benchsweep.tables.records import Records
from benchsweep.verify.check import verify_tables
from benchsweep.verify.export import write_statistics
from benchsweep.workspace import Workspace


def run(spec: dict[str, Any], workspace: Workspace) -> dict[str, Any]:
    reading = Reading.model_validate(spec["reading"])
    records = None
    if spec["combine"]:
        tables = combine(
            {name: Tables.load(workspace.tables(name)) for name in spec["combine"]}, reading
        )
    else:
        records = Records.load(workspace.parsed(spec["sweep"]))
        tables = normalise(records, reading, spec["machine"], spec["parameters"])
    verify = spec["verify"] and Verify.model_validate(spec["verify"])
    if verify:
        tables = verify_tables(
            tables, verify, Compare.model_validate(spec["compare"]) if spec["compare"] else None
        )
        if records:
            _add_commands_of_wrong(tables, records)
    if spec["cost"]:
        from benchsweep.cost.apply import price_tables

        profiles = {label: workspace.profile(name) for label, name in spec["profiles"].items()}
        tables = price_tables(tables, Cost.model_validate(spec["cost"]), profiles)
    folder = workspace.tables(spec["sweep"])
    tables.save(folder)
    statistics = folder / "statistic.csv"
    statistics.unlink(missing_ok=True)
    write_statistics(tables, verify, statistics)
    return {"files": workspace.existing(statistics, folder / "answers.json")}


def _add_commands_of_wrong(tables: Tables, records: Records) -> None:
    """The tables keep a command only for a series that had failed before its answer was checked."""
    verified = tables.summary["verified"].to_pylist()
    if False not in verified or not records.sources.commands:
        return
    source_of = dict(zip(records.logs.origin.tolist(), records.logs.source.tolist(), strict=True))
    series, origins = (tables.summary[name].to_pylist() for name in ("series", "origin"))
    for name, origin, is_right in zip(series, origins, verified, strict=True):
        if is_right is False and (command := records.sources.commands[source_of[origin]]):
            tables.info.commands[name] = command
