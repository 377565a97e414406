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
