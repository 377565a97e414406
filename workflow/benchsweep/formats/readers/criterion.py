"""Criterion's raw.csv, sample.json, estimates.json and console, and cargo-criterion's JSON.

A sample is the total of a batch of iterations, and is divided by their number.
"""

from collections import Counter
from typing import Any

from benchsweep.formats.parsing import json_records
from benchsweep.formats.parsing.exports import CsvRow, Export, each_row
from benchsweep.formats.parsing.json_fields import (
    Damaged,
    Object,
    number,
    numbers,
    optional,
    required,
)
from benchsweep.formats.parsing.json_records import Record, has_keys
from benchsweep.formats.reader import Log, Reader
from benchsweep.formats.readers import cargo_bench
from benchsweep.formats.results import Entry, Reported, Results
from benchsweep.formats.units import time_or_own

# change/estimates.json has only a mean and a median, as fractions.
_LARGEST_CHANGE = 10
_TOTAL = "sample_(?:measured_value|time_nanos)"
_CSV = Export(("group", "function", "iteration_count", _TOTAL), _TOTAL)


def read(log: Log, results: Results) -> None:
    launches: Counter[str] = Counter()

    def add_row(row: CsvRow) -> None:
        cells = row.cells
        total = row.number(
            "sample_time_nanos" if "sample_time_nanos" in cells else "sample_measured_value"
        )
        given = {
            "group": cells["group"],
            "function": cells["function"],
            "input": cells.get("value"),
        }
        parts = {key: cell for key, cell in given.items() if cell}
        params = {"name": "/".join(parts.values()), **parts}
        samples = _each([total], [row.number("iteration_count")])
        results.add(_entry(params, samples, cells.get("unit", "ns"), row.line, row.export))

    def add_record(record: Record) -> None:
        if entry := _from_json(record.fields, record.line):
            entry.launch = launches[repr(entry.params)]
            launches[repr(entry.params)] += 1
            results.add(entry)

    if _CSV.find(log.text):
        each_row(log, results, _CSV, add_row)
    elif _is_json(log) or not cargo_bench.has_estimate(log.text):
        json_records.each_record(json_records.load_objects(log, results), results, add_record)
    else:
        cargo_bench.read(log, results)


def _from_json(fields: Object, line: int) -> Entry | None:
    """The files in target/criterion are in ns, and only their path names the benchmark."""
    if "reason" in fields and fields["reason"] != "benchmark-complete":
        return None
    if "reason" in fields:
        samples = _each(
            *(numbers(fields.get(key), key) for key in ("measured_values", "iteration_count"))
        )
        params = cargo_bench.criterion_params(required(fields, "id", str))
        return _entry(params, samples, required(fields, "unit", str), line)
    if "iters" in fields:
        return _entry(
            {}, _each(*(numbers(fields.get(key), key) for key in ("times", "iters"))), "ns", line
        )
    median, mean = (
        number(
            (optional(fields, key, dict) or required(fields, key.title(), dict)).get(
                "point_estimate"
            ),
            key,
        )
        for key in ("median", "mean")
    )
    if len(fields) == 2 and abs(median) < _LARGEST_CHANGE:
        raise Damaged("these are relative changes, from change/. Read new/estimates.json")
    return Entry({}, (), "ns", line, reported=Reported(median, mean))


def _each(totals: list[float], counts: list[float]) -> list[float]:
    if not totals or len(totals) != len(counts) or not all(count > 0 for count in counts):
        raise Damaged("each sample needs a number of iterations above zero")
    return [total / count for total, count in zip(totals, counts, strict=True)]


def _entry(
    params: dict[str, Any], samples: list[float], unit: str, line: int, launch: int = 0
) -> Entry:
    if not unit:
        raise Damaged("its unit is missing")
    return Entry(params, samples, unit, line, metric=time_or_own(unit), launch=launch)


def _is_json(log: Log) -> bool:
    kinds = [("measured_values", "iteration_count"), ("point_estimate", "confidence_interval")]
    is_sample = has_keys(log, "iters") and (
        '"iters":[' in log.head or has_keys(log, "sampling_mode")
    )
    return is_sample or any(has_keys(log, *keys) for keys in kinds)


def _recognises(log: Log) -> bool:
    return _is_json(log) or bool(_CSV.find(log.head)) or cargo_bench.has_estimate(log.head)


READER = Reader(read, recognises=_recognises, cut_from=("name",))
