"""The text inside the events of `go test -json`."""

from benchsweep.formats.parsing import json_records
from benchsweep.formats.parsing.json_fields import text_at
from benchsweep.formats.reader import Log
from benchsweep.formats.results import Results


def is_events(log: Log) -> bool:
    return json_records.has_keys(log, "Action", "Output")


def output_lines(log: Log, results: Results) -> list[tuple[int, str]]:
    """Each with the line of the event that starts it. Packages take turns, even within a line."""
    packages: dict[str | None, list[tuple[int, str]]] = {}
    for record in json_records.load_objects(log, results):
        lines = packages.setdefault(text_at(record.fields, "Package"), [(0, "")])
        start, *rest = (text_at(record.fields, "Output") or "").split("\n")
        number, text = lines[-1]
        lines[-1] = (number if text else record.line, text + start)
        lines += [(record.line, piece) for piece in rest]
    return [line for lines in packages.values() for line in lines]
