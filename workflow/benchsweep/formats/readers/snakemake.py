"""The file of a Snakemake rule's `benchmark:`, as TSV or JSON Lines. Each row is a launch."""

import ast
from collections.abc import Callable, Mapping
from itertools import count
from typing import Any

from benchsweep.formats.parsing import json_records
from benchsweep.formats.parsing.arguments import with_arguments
from benchsweep.formats.parsing.exports import CsvRow, Export, each_row
from benchsweep.formats.parsing.json_fields import number
from benchsweep.formats.parsing.json_records import Record, has_keys
from benchsweep.formats.reader import Log, Reader
from benchsweep.formats.results import Entry, Results
from benchsweep.formats.values import printed_step

# Snakemake's megabyte is 1024 × 1024 bytes.
_USAGE = {
    "max_rss": ("peak_memory", "MiB"),
    **{name: (name, "MiB") for name in ("max_vms", "max_uss", "max_pss", "io_in", "io_out")},
    "mean_load": ("mean_load", "%"),
    "cpu_time": ("cpu_time", "s"),
}
_TSV = Export(("s", "max_rss", "max_vms"), "|".join(["s", *_USAGE]))
_UNKNOWN = (None, "", "NA", "-")


def read(log: Log, results: Results) -> None:
    launches = count()

    def add(
        fields: Mapping[str, Any], line: int, value: Callable[[str], tuple[float, float]]
    ) -> None:
        own = {"rule": fields.get("rule_name"), "threads": fields.get("threads")}
        arguments = _mapping(fields.get("params")) | _mapping(fields.get("wildcards"))
        params = with_arguments({k: v for k, v in own.items() if v is not None}, arguments.items())
        # A job that ends before Snakemake looks at it has no usage, or zeros.
        was_seen = fields.get("max_rss") not in _UNKNOWN and value("max_rss")[0] > 0
        usage = {k: v for k, v in _USAGE.items() if was_seen and fields.get(k) not in _UNKNOWN}
        launch = next(launches)
        for column, (metric, unit) in ({"s": ("time", "s")} | usage).items():
            amount, step = value(column)
            entry = Entry(
                params, [amount], unit, line, metric=metric, launch=launch, resolution=step
            )
            results.add(entry)

    def add_row(row: CsvRow) -> None:
        add(row.cells, row.line, lambda key: (row.number(key), printed_step(row.plain(key))))

    def add_record(record: Record) -> None:
        add(record.fields, record.line, lambda key: (number(record.fields.get(key), key), 0.0))

    if _is_json(log):
        json_records.each_record(json_records.load_objects(log, results), results, add_record)
    else:
        each_row(log, results, _TSV, add_row)


def _mapping(cell: object) -> dict[str, Any]:
    """The TSV of --benchmark-extended holds these as Python prints them."""
    try:
        found = ast.literal_eval(cell) if isinstance(cell, str) else cell
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return {}
    return {str(key): value for key, value in found.items()} if isinstance(found, dict) else {}


def _is_json(log: Log) -> bool:
    return has_keys(log, "h:m:s", "max_rss")


READER = Reader(read, recognises=lambda log: _is_json(log) or bool(_TSV.find(log.head)))
