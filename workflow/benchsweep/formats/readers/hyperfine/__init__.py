"""hyperfine's JSON and CSV exports. Each run is a process, and so a launch."""

import re
from collections import Counter
from functools import partial

from benchsweep.formats.parsing.arguments import with_arguments
from benchsweep.formats.parsing.json_records import has_keys
from benchsweep.formats.parsing.namesakes import Namesakes
from benchsweep.formats.reader import Log, Reader
from benchsweep.formats.readers.hyperfine.commands import CSV_1, CSV_2, Command, from_csv, from_json
from benchsweep.formats.results import Entry, Results

_TEMPLATES_TRIED = 50
_FLOORED = (
    "A run took exactly 0 s once hyperfine had subtracted the shell's start-up. "
    "Time commands this short with -N."
)


def read(log: Log, results: Results) -> None:
    export = next((each for each in (CSV_1, CSV_2) if each.find(log.text)), None)
    commands = from_csv(log, results, export) if export else from_json(log, results)
    _drop_masked_memory(commands)
    namesakes, launch = Namesakes(results), 0
    for command in commands:
        same = {"name": command.name, "parameters": command.parameters}
        command.name = namesakes.apart(same, command.export, command.line)["name"]
    for command, template in zip(commands, _templates(commands), strict=True):
        own = {"name": command.name} | ({"benchmark": template} if template else {})
        _add(command, with_arguments(own, command.parameters.items()), launch, results)
        launch += len(command.exit_codes) or 1


def _add(command: Command, params: dict[str, str], launch: int, results: Results) -> None:
    for name, metric in command.metrics.items():
        entry = partial(Entry, params, unit=metric.unit, line=command.line, metric=name)
        # The summary takes in the runs that failed, so it describes only a command with none.
        if metric.reported and all(code == 0 for code in command.exit_codes):
            results.add(entry(launch=launch, reported=metric.reported))
        for run, (value, code) in enumerate(
            zip(metric.runs, command.exit_codes, strict=False), launch
        ):
            if code != 0:
                cause = "killed by a signal" if code is None else f"exit status {code}"
                results.add(entry(launch=run, status="failed", message=cause))
                continue
            results.add(entry([value], launch=run))
            if name == "time" and value == 0:
                results.warn(_FLOORED, command.line)


def _drop_masked_memory(commands: list[Command]) -> None:
    """The peak of all runs so far hides a smaller command's own."""
    masked, highest = set(), dict[int, float]()
    for command in commands:
        if not command.has_own_memory and (memory := command.metrics.get("peak_memory")):
            earlier = highest.get(command.export, 0.0)
            if memory.runs[0] == earlier:
                masked.add(command.export)
            highest[command.export] = max(earlier, *memory.runs)
    for command in commands:
        if command.export in masked:
            command.metrics.pop("peak_memory", None)


def _templates(commands: list[Command]) -> list[str | None]:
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


def _unfill(command: Command) -> str:
    names = {value: name for name, value in command.parameters.items() if value}
    if not names:
        return command.name
    values = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?<![0-9])(?:{values})(?![0-9])", lambda m: f"{{{names[m[0]]}}}", command.name)


def _fill(template: str, command: Command) -> str:
    return re.sub(r"\{([^{}]*+)\}", lambda m: command.parameters.get(m[1], m[0]), template)


def _recognises(log: Log) -> bool:
    is_json = has_keys(log, "results", "command", "mean|times|time_wall_clock")
    return is_json or bool(CSV_1.find(log.head) or CSV_2.find(log.head))


READER = Reader(read, recognises=_recognises, cut_from=("name",), derived={"benchmark": ("name",)})
