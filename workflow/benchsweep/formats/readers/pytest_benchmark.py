"""pytest-benchmark's JSON. Its rounds come from one process, so they are iterations."""

import json
import re
from contextlib import suppress
from functools import partial
from typing import Any

from benchsweep.formats.parsing import json_records
from benchsweep.formats.parsing.arguments import with_arguments
from benchsweep.formats.parsing.json_fields import (
    Damaged,
    Object,
    numbers,
    optional,
    required,
    statistics,
    text_at,
)
from benchsweep.formats.parsing.json_records import EACH, Record, has_keys
from benchsweep.formats.parsing.namesakes import Namesakes
from benchsweep.formats.reader import Log, Reader
from benchsweep.formats.results import Entry, Results

# An object's address changes from run to run, and would make each run a series of its own.
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]++")
_UNSERIALISABLE = re.compile(r"UNSERIALIZABLE\[(?:<(?:function|class) '?(.*?)'?>|(.*))\]", re.S)
_TRIMMED = (
    "A benchmark's `data` holds fewer values than its `rounds`, so `value` rests on only some of "
    "them. `reported_median` covers all; or use the file as --benchmark-json wrote it."
)


def read(log: Log, results: Results) -> None:
    cure = "Run pytest with --benchmark-json=FILE; in a command, with --benchmark-json={log}"
    documents = json_records.load(log, results, ("benchmarks", EACH), cure)
    alike = _printed_alike([record.fields for each in documents for record in each.records])
    namesakes = Namesakes(results, "their commit")

    def add(launch: int, commit: str | None, record: Record) -> None:
        params = _params(record.fields)
        if (params["module"], params["benchmark"]) in alike:
            params = _params(record.fields, by_id=True)
        _add(results, namesakes.apart(params, launch, record.line, commit), launch, record)

    for launch, document in enumerate(documents):
        commit = text_at(document.header, "commit_info", "id")
        json_records.each_record(document.records, results, partial(add, launch, commit))
        cpu = partial(text_at, document.header, "machine_info", "cpu")
        results.cpu = results.cpu or cpu("brand_raw") or cpu("brand")
        results.started = results.started or text_at(document.header, "datetime")


def _add(results: Results, params: Object, launch: int, record: Record) -> None:
    stats = required(record.fields, "stats", dict)
    entry = Entry(params, line=record.line, launch=launch)
    entry.steady, entry.reported = numbers(stats.get("data"), "data"), statistics(stats)
    if not entry.steady and entry.reported.median is None and entry.reported.mean is None:
        raise Damaged("'stats' has no data, median or mean")
    rounds = stats.get("rounds")
    if isinstance(rounds, int) and 0 < len(entry.steady) < rounds:
        results.warn(_TRIMMED, record.line)
    results.add(entry)


def _printed_alike(records: list[Object]) -> set[tuple[str, str]]:
    """The test functions with two cases that only their ids tell apart."""
    names: dict[str, str] = {}
    alike = set()
    for fields in records:
        with suppress(Damaged):
            params = _params(fields)
            name = params.pop("name")
            if names.setdefault(str([str(value) for value in params.values()]), name) != name:
                alike.add((params["module"], params["benchmark"]))
    return alike


def _params(fields: Object, by_id: bool = False) -> dict[str, Any]:
    name = required(fields, "name", str)
    function, _, test_id = name.removesuffix("]").partition("[")
    own = {"name": name, "benchmark": function}
    own["module"] = optional(fields, "fullname", str).removesuffix(name).removesuffix("::")
    if fields.get("group") is not None:
        own["group"] = _plain(fields["group"])
    # Old versions have only the id, whose values cannot be told apart.
    arguments = optional(fields, "params", dict) or ({"arg0": test_id} if test_id else {})
    if by_id:
        arguments = arguments | _from_id(arguments, test_id)
    return with_arguments(own, ((key, _plain(value)) for key, value in arguments.items()))


def _from_id(arguments: Object, test_id: str) -> dict[str, str]:
    """Objects take what remains of the id without the other arguments: `fast` of `fast-1000`."""
    objects = [key for key, value in arguments.items() if "UNSERIALIZABLE[" in str(value)]
    if not objects:
        return {"id": test_id}
    rest = f"-{test_id}-"
    for key in (key for key in arguments if key not in objects):
        rest = rest.replace(f"-{arguments[key]}-", "-", 1)
    pieces = (rest.strip("-") or test_id).split("-", len(objects) - 1)
    return dict(zip(objects, pieces, strict=False))


def _plain(value: Any) -> Any:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    value = _ADDRESS.sub("", value)
    found = _UNSERIALISABLE.fullmatch(value)
    return (found[1] or found[2]) if found else value


def _recognises(log: Log) -> bool:
    return has_keys(log, "benchmarks", "machine_info|commit_info|fullname|min_rounds|ld15iqr")


READER = Reader(read, recognises=_recognises, cut_from=("name",), derived={"benchmark": ("name",)})
