"""hyperfine's JSON and CSV exports. Each run is a process, and so a launch."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from benchsweep.formats.parsing import json_records
from benchsweep.formats.parsing.arguments import with_arguments
from benchsweep.formats.parsing.exports import CsvRow, each_row, find_header
from benchsweep.formats.parsing.json_fields import (
    Damaged,
    is_number,
    number,
    numbers,
    optional,
    required,
    statistics,
)
from benchsweep.formats.parsing.json_records import EACH, Record, has_keys
from benchsweep.formats.reader import Log, Reader
from benchsweep.formats.results import Entry, Reported, Results

_CSV_COLUMNS = ("command", "mean", "stddev", "median", "min", "max")
_CPU = ("user", "system")
_TEMPLATES_TRIED = 50
_NO_EXIT_CODES = (
    "hyperfine's CSV has no exit codes and no single runs, so a command that failed under -i looks "
    "like a fast one. Export with --export-json."
)
_FLOORED = (
    "A run took exactly 0 s once hyperfine had subtracted the shell's start-up. "
    "Time commands this short with -N."
)


class _Command(NamedTuple):
    name: str
    parameters: dict[str, str]
    line: int
    #: Counts the exports in one log.
    export: int
    reported: Reported
    times: list[float]
    exit_codes: list[Any]
    #: The mean user and system time.
    cpu: dict[str, float]
    #: Each run's peak, in bytes.
    memory: list[float]


def read(log: Log, results: Results) -> None:
    is_csv = find_header(log.text, _CSV_COLUMNS) is not None
    commands = _from_csv(log, results) if is_csv else _from_json(log, results)
    launch, masked = 0, _exports_with_masked_memory(commands)
    for command, template in zip(commands, _templates(commands), strict=True):
        own = {"name": command.name} | ({"benchmark": template} if template else {})
        params = with_arguments(own, command.parameters.items())
        # The summary takes in the runs that failed, so it describes only a command with none.
        if all(code == 0 for code in command.exit_codes):
            summary = partial(Entry, params, line=command.line, launch=launch)
            results.add(summary(reported=command.reported))
            for kind, mean in command.cpu.items():
                results.add(summary(metric=f"{kind}_time", reported=Reported(mean=mean)))
        for run, (time, code) in enumerate(zip(command.times, command.exit_codes, strict=True)):
            entry = Entry(params, [time], line=command.line, launch=launch + run)
            if code != 0:
                entry.steady, entry.status = (), "failed"
                entry.message = "killed by a signal" if code is None else f"exit status {code}"
            elif time == 0:
                results.warn(_FLOORED, command.line)
            results.add(entry)
            if code == 0 and command.memory and command.export not in masked:
                peak = [command.memory[run]]
                results.add(replace(entry, steady=peak, unit="B", metric="peak_memory"))
        launch += len(command.times) or 1


def _exports_with_masked_memory(commands: list[_Command]) -> set[int]:
    """hyperfine may print the peak of all runs so far, which hides a smaller command's own."""
    masked, highest = set(), dict[int, float]()
    for command in filter(lambda command: command.memory, commands):
        earlier = highest.get(command.export, 0.0)
        if command.memory[0] == earlier:
            masked.add(command.export)
        highest[command.export] = max(earlier, *command.memory)
    return masked


def _from_json(log: Log, results: Results) -> list[_Command]:
    commands: dict[str, _Command] = {}

    def read_record(export: int, record: Record) -> None:
        fields = record.fields
        times = numbers(fields.get("times"), "times")
        exit_codes = optional(fields, "exit_codes", list) or [0] * len(times)
        if times and len(exit_codes) != len(times):
            raise Damaged(f"it has {len(times)} times and {len(exit_codes)} exit codes")
        if not times and (any(exit_codes) or "mean" not in fields):
            raise Damaged("'times' is missing")
        parameters = {
            key: str(value) for key, value in optional(fields, "parameters", dict).items()
        }
        name, reported = required(fields, "command", str), statistics(fields)
        cpu = {kind: number(fields[kind], kind) for kind in _CPU if is_number(fields.get(kind))}
        memory = numbers(fields.get("memory_usage_byte"), "memory_usage_byte")
        # Exporting to standard output prints all the results so far after each command.
        commands[repr(fields)] = _Command(
            *(name, parameters, record.line, export, reported, times, exit_codes[: len(times)]),
            cpu=cpu,
            memory=memory if len(memory) == len(times) else [],
        )

    cure = "Run hyperfine with --export-json FILE; in a command, with --export-json {log}"
    documents = json_records.load(log, results, ("results", EACH), cure)
    for export, document in enumerate(documents):
        json_records.each_record(document.records, results, partial(read_record, export))
    return list(commands.values())


def _from_csv(log: Log, results: Results) -> list[_Command]:
    commands = []

    def read_row(row: CsvRow) -> None:
        reported = Reported(*(row.number(column) for column in Reported._fields))
        if row.number("max") < row.number("median"):
            raise ValueError("its max is below its median")
        parameters = {
            column.removeprefix("parameter_"): cell
            for column, cell in row.cells.items()
            if column.startswith("parameter_")
        }
        cpu = {kind: row.number(kind) for kind in _CPU if row.cells.get(kind)}
        name = row.cells["command"]
        commands.append(_Command(name, parameters, row.line, row.export, reported, [], [], cpu, []))

    each_row(log, results, _CSV_COLUMNS, read_row)
    results.warn(_NO_EXIT_CODES)
    return commands


def _templates(commands: list[_Command]) -> list[str | None]:
    """What tells apart several commands that were scanned over the same values.

    The export has only the commands with their values filled in, and a value such as `1` may also
    occur by chance. So each command takes the template that explains most of the others too.
    """
    scans = Counter((command.export, repr(command.parameters)) for command in commands)
    if not any(command.parameters for command in commands) or max(scans.values()) == 1:
        return [None] * len(commands)
    guesses = [_unfill(command) for command in commands]
    explained = {
        guess: {at for at, command in enumerate(commands) if _fill(guess, command) == command.name}
        for guess, _ in Counter(guesses).most_common(_TEMPLATES_TRIED)
    }
    best_first = sorted(explained, key=lambda guess: -len(explained[guess]))
    return [
        next((template for template in best_first if at in explained[template]), guess)
        for at, guess in enumerate(guesses)
    ]


def _unfill(command: _Command) -> str:
    names = {value: name for name, value in command.parameters.items() if value}
    if not names:
        return command.name
    values = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?<![0-9])(?:{values})(?![0-9])", lambda m: f"{{{names[m[0]]}}}", command.name)


def _fill(template: str, command: _Command) -> str:
    return re.sub(r"\{([^{}]*+)\}", lambda m: command.parameters.get(m[1], m[0]), template)


def _recognises(log: Log) -> bool:
    is_json = has_keys(log, "results", "command", "mean|times")
    return is_json or find_header(log.head, _CSV_COLUMNS) is not None


READER = Reader(read, recognises=_recognises, cut_from=("name",), derived={"benchmark": ("name",)})
