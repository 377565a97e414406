"""Kernel Tuner's cache, closed or still open, and results in the T4 format."""

import math
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from benchsweep.columns import is_number
from benchsweep.errors import UserError
from benchsweep.formats.parsing import json_records
from benchsweep.formats.parsing.arguments import with_arguments
from benchsweep.formats.parsing.json_fields import (
    Damaged,
    Object,
    number,
    numbers,
    objects,
    optional,
    required,
    text_at,
)
from benchsweep.formats.parsing.json_records import EACH, JsonDocument, Record, has_keys
from benchsweep.formats.reader import Log, Reader
from benchsweep.formats.results import Entry, Reported, Results, Status
from benchsweep.formats.units import default_metric

_CURE = "Pass cache=FILE to tune_kernel, or write its results with store_output_file"
# The tuner's own overheads say nothing of the kernel.
_NOT_METRICS = {
    *("time", "times", "timestamp", "__error__", "compile_time", "verification_time"),
    *("benchmark_time", "strategy_time", "framework_time"),
}
_NOT_TUNED = ("name", "kernel", "problem_size")
_T4_FAILURES: dict[str, Status] = {"timeout": "timeout", "correctness": "wrong"}
_REMEASURED = (
    "A cache holds one configuration twice with different numbers. "
    "The later entry is used, as Kernel Tuner does."
)


def read(log: Log, results: Results) -> None:
    is_cache = re.search(r'"(?:tune_params_keys|cache)"\s*+:\s*+[\[{]', log.text)
    path = ("cache" if is_cache else "results", EACH)
    for launch, document in enumerate(json_records.load(log, results, path, _CURE)):
        if is_cache:
            _read_cache(document, launch, results)
        else:
            unit = _t4_unit(document.header)
            add = partial(_add_t4, results, launch, unit)
            json_records.each_record(document.records, results, add)
        _check_objective(document, results)
    results.compare = _default_compare(results.entries)


def _read_cache(document: JsonDocument, launch: int, results: Results) -> None:
    keys = document.header.get("tune_params_keys")
    if not isinstance(keys, list) or not all(isinstance(key, str) for key in keys):
        raise UserError(
            "its `tune_params_keys` is missing or damaged, so its parameters are unknown"
        )
    if (gpu := text_at(document.header, "device_name")) and gpu not in results.gpus:
        results.gpus.append(gpu)
    latest: dict[str, Record] = {}
    for record in document.records:
        if record.key in latest and latest[record.key].fields != record.fields:
            results.warn(_REMEASURED, record.line)
        latest[record.key] = record
    add = partial(_add_cached, results, launch, keys)
    json_records.each_record(latest.values(), results, add)


def _add_cached(results: Results, launch: int, keys: list[str], record: Record) -> None:
    fields = record.fields
    if missing := [key for key in keys if key not in fields]:
        raise Damaged(f"the parameter '{missing[0]}' is missing")
    own = {"name": record.key, "kernel": text_at(record.owner, "kernel_name")}
    if (size := record.owner.get("problem_size")) is not None:
        own["problem_size"] = size
    params = with_arguments(own, ((key, fields[key]) for key in keys))
    entry = partial(Entry, params, line=record.line, launch=launch)
    measured = {key: fields[key] for key in fields if key not in _NOT_METRICS and key not in keys}
    # Older versions put the error in place of the objective, which need not be the time.
    errors = (
        value
        for value in (fields.get("time"), *measured.values())
        if isinstance(value, str) and value.endswith("Config")
    )
    if error := fields.get("__error__") or next(errors, None):
        results.add(entry(status="failed", message=str(error)))
        return
    times = numbers(fields.get("times"), "times")
    mean = None if times and "time" not in fields else number(fields.get("time"), "time")
    results.add(entry(times, "ms", reported=Reported(mean=mean)))
    for metric, unit, value in _user_metrics((key, "", value) for key, value in measured.items()):
        results.add(entry(metric=metric, unit=unit, reported=Reported(mean=value)))


def _t4_unit(header: Object) -> str:
    unit = text_at(header, "metadata", "timeunit") or "ms"
    if default_metric(unit) != "time":
        raise UserError(f"its timeunit '{unit[:40]}' is not a unit of time. Correct it")
    return unit


def _add_t4(results: Results, launch: int, unit: str, record: Record) -> None:
    fields = record.fields
    configuration = required(fields, "configuration", dict)
    own = {"name": ",".join(map(str, configuration.values()))}
    params = with_arguments(own, configuration.items())
    entry = partial(Entry, params, line=record.line, launch=launch)
    invalidity = required(fields, "invalidity", str)
    if invalidity == "correct" and fields.get("correctness") == 0:
        invalidity = "correctness"
    if invalidity != "correct":
        results.add(entry(status=_T4_FAILURES.get(invalidity, "failed"), message=invalidity))
        return
    measured = {
        required(each, "name", str): (optional(each, "unit", str), each.get("value"))
        for each in objects(fields, "measurements")
    }
    mean_unit, mean = measured.get("time", ("", None))
    if isinstance(mean, str) and mean.endswith("Config"):
        results.add(entry(status="failed", message=mean))
        return
    times = numbers(optional(fields, "times", dict).get("runtimes"), "runtimes")
    if times:
        results.add(entry(times, unit))
    if mean is not None:
        mean_unit = mean_unit if default_metric(mean_unit) == "time" else unit
        results.add(entry(unit=mean_unit, reported=Reported(mean=number(mean, "time"))))
    others = list(_user_metrics((name, *rest) for name, rest in measured.items()))
    for metric, spelt, value in others:
        results.add(entry(metric=metric, unit=spelt, reported=Reported(mean=value)))
    if not times and mean is None and not others:
        raise Damaged("it has neither runtimes nor measurements")


def _default_compare(entries: list[Entry]) -> Object | None:
    """Parameters that were held at one value would only lengthen each candidate's label."""
    first = entries[0].params if entries else {}
    tuned = [key for key in first if key not in _NOT_TUNED]
    varied = [key for key in tuned if any(each.params.get(key) != first[key] for each in entries)]
    return {"among": varied or tuned} if tuned else None


def _user_metrics(found: Iterator[tuple[str, str, Any]]) -> Iterator[tuple[str, str, float]]:
    """Each metric's name, unit and value. Users name a rate by its unit, as in `GFLOP/s`."""
    for name, unit, value in found:
        if name not in _NOT_METRICS and is_number(value) and math.isfinite(number(value, name)):
            yield name, unit or (name if default_metric(name) == "rate" else ""), float(value)


def _check_objective(document: JsonDocument, results: Results) -> None:
    first = document.records[0].fields if document.records else {}
    objective = document.header.get("objective", first.get("objectives"))
    if isinstance(objective, list) and objective:
        objective = objective[0]
    if objective and isinstance(objective, str) and objective != "time":
        results.warn(
            f"The tuner's objective was {objective[:40]}, and not the time. To rank by it, "
            "set `metric` and `better` under compare."
        )


def _recognises(log: Log) -> bool:
    is_t4 = has_keys(log, "results", "configuration", "invalidity|runtimes")
    return is_t4 or has_keys(log, "tune_params_keys")


READER = Reader(read, recognises=_recognises, cut_from=("name",))
