"""The commands in hyperfine's exports: JSON and CSV, of versions 1 and 2."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from benchsweep.columns import is_number
from benchsweep.formats.parsing import json_records
from benchsweep.formats.parsing.exports import CsvRow, Export, each_row
from benchsweep.formats.parsing.json_fields import (
    Damaged,
    Object,
    checked,
    number,
    numbers,
    objects,
    optional,
    required,
    statistics,
)
from benchsweep.formats.parsing.json_records import EACH, Record
from benchsweep.formats.reader import Log
from benchsweep.formats.results import Reported, Results
from benchsweep.formats.units import default_metric

_NUMBERS = "(?!parameter_)(?:.*_)?(?:mean|stddev|median|min|max|user|system)"
CSV_1 = Export(("command", "mean", "stddev", "median", "min", "max"), _NUMBERS)
# Version 2 has these columns for each metric that was asked for.
CSV_2 = Export(("command", r"\w+_unit", r"\w+_stddev", r"\w+_median"), _NUMBERS)
_METRICS = {
    "time_wall_clock": "time",
    "time_cpu": "cpu_time",
    "time_user": "user_time",
    "time_system": "system_time",
    "memory_peak_resident": "peak_memory",
}
_NO_EXIT_CODES = (
    "hyperfine's CSV has no exit codes and no single runs, so a command that failed under -i looks "
    "like a fast one. Export with --export-json."
)


@dataclass
class MetricOfRuns:
    unit: str = "s"
    reported: Reported | None = None
    #: A value for each run, or none.
    runs: list[float] = field(default_factory=list)


@dataclass
class Command:
    name: str
    parameters: dict[str, str]
    line: int
    #: Counts the exports in one log.
    export: int
    metrics: dict[str, MetricOfRuns] = field(default_factory=dict)
    #: One for each run.
    exit_codes: list[Any] = field(default_factory=list)
    #: Version 1 may print the peak of all runs so far.
    has_own_memory: bool = True


def from_json(log: Log, results: Results) -> list[Command]:
    commands: dict[tuple[str, int], Command] = {}

    def read(export: int, seen: list[str], record: Record) -> None:
        fields = record.fields
        parameters = {
            key: str(value.get("value") if isinstance(value, dict) else value)
            for key, value in optional(fields, "parameters", dict).items()
        }
        name = optional(fields, "name", str) or required(fields, "command", str)
        command = Command(name, parameters, record.line, export)
        is_version_2 = "measurements" in fields or "summary" in fields
        (_read_version_2 if is_version_2 else _read_version_1)(fields, command)
        # Exporting to standard output prints all the results so far after each command.
        commands[repr(fields), len(seen)] = command
        seen.append(name)

    cure = "Run hyperfine with --export-json FILE; in a command, with --export-json {log}"
    for export, document in enumerate(json_records.load(log, results, ("results", EACH), cure)):
        json_records.each_record(document.records, results, partial(read, export, []))
    return list(commands.values())


def _read_version_1(fields: Object, command: Command) -> None:
    times = numbers(fields.get("times"), "times")
    exit_codes = optional(fields, "exit_codes", list) or [0] * len(times)
    if times and len(exit_codes) != len(times):
        raise Damaged(f"it has {len(times)} times and {len(exit_codes)} exit codes")
    if not times and (any(exit_codes) or "mean" not in fields):
        raise Damaged("'times' is missing")
    command.exit_codes, command.has_own_memory = exit_codes[: len(times)], False
    command.metrics["time"] = MetricOfRuns("s", statistics(fields), times)
    for kind in ("user", "system"):
        if is_number(fields.get(kind)):
            command.metrics[f"{kind}_time"] = MetricOfRuns(
                "s", Reported(mean=number(fields[kind], kind))
            )
    memory = numbers(fields.get("memory_usage_byte"), "memory_usage_byte")
    if memory and len(memory) == len(times):
        command.metrics["peak_memory"] = MetricOfRuns("B", None, memory)


def _read_version_2(fields: Object, command: Command) -> None:
    runs = objects(fields, "measurements")
    command.exit_codes = [run.get("exit_code", 0) for run in runs]
    summary = optional(fields, "summary", dict)
    measured = [key for run in runs[:1] for key, value in run.items() if isinstance(value, dict)]
    for key in dict.fromkeys([*measured, *summary]):
        stated = optional(summary, key, dict)
        metric = MetricOfRuns(optional(stated, "unit", str), statistics(stated) if stated else None)
        if key == "time_wall_clock" or all(run.get(key) is not None for run in runs):
            for quantity in (checked(run.get(key), dict, key) for run in runs):
                metric.runs.append(number(quantity.get("value"), key))
                metric.unit = optional(quantity, "unit", str)
        if key.startswith("time_") and default_metric(metric.unit) != "time":
            raise Damaged(f"the unit of '{key}' is not one of time")
        if metric.runs or metric.reported:
            command.metrics[_METRICS.get(key, key)] = metric
    if not command.metrics:
        raise Damaged("it has neither measurements nor a summary")


def from_csv(log: Log, results: Results, export: Export) -> list[Command]:
    commands = []

    def read(row: CsvRow) -> None:
        parameters = {
            label[len("parameter_") :]: row.cells[column]
            for column, label in row.labels.items()
            if column.startswith("parameter_")
        }
        command = Command(row.cells["command"], parameters, row.line, row.export)
        if export is CSV_1:
            command.metrics["time"] = MetricOfRuns("s", _printed(row, ""))
            for kind in filter(row.cells.get, ("user", "system")):
                command.metrics[f"{kind}_time"] = MetricOfRuns("s", Reported(mean=row.number(kind)))
        for column, unit in row.cells.items():
            key = column.removesuffix("_unit")
            if key != column and row.cells.get(f"{key}_median"):
                command.metrics[_METRICS.get(key, key)] = MetricOfRuns(
                    unit, _printed(row, f"{key}_")
                )
        if not command.metrics:
            raise ValueError("it has no number")
        commands.append(command)

    each_row(log, results, export, read)
    results.warn(_NO_EXIT_CODES)
    return commands


def _printed(row: CsvRow, prefix: str) -> Reported:
    if row.number(f"{prefix}max") < row.number(f"{prefix}median"):
        raise ValueError("its max is below its median")
    return Reported(*(row.number(prefix + statistic) for statistic in Reported._fields))
