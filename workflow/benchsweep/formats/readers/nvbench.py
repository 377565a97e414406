"""NVBench's JSON, in its present layout and that of 2021. It holds summaries, and no samples."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

from benchsweep.formats.parsing import json_records
from benchsweep.formats.parsing.arguments import with_arguments
from benchsweep.formats.parsing.json_fields import (
    Damaged,
    Object,
    checked,
    number,
    objects,
    optional,
    required,
    text_at,
)
from benchsweep.formats.parsing.json_records import EACH, JsonDocument, Record, has_keys
from benchsweep.formats.parsing.namesakes import Namesakes
from benchsweep.formats.reader import Log, Reader
from benchsweep.formats.results import Entry, Reported, Results, Status

_PATH = ("benchmarks", EACH, "states", EACH)
_CURE = "Run the benchmark with --json FILE; in a command, with --json {log}"
# The start of each time's tags. A benchmark that uses no GPU has only the second kind of `time`.
_TIMES = (
    ("time", "nv/cold/time/gpu"),
    ("time", "nv/cpu_only/time/cpu"),
    ("cpu_time", "nv/cold/time/cpu"),
    ("batch_time", "nv/batch/time/gpu"),
)
_RATES = (
    ("items_per_second", "items/s", "bw/item_rate"),
    ("bytes_per_second", "B/s", "bw/global/bytes_per_second"),
)
_TAGS_OF_2021 = {
    "Average GPU Time (Cold)": "nv/cold/time/gpu/mean",
    "Average CPU Time (Cold)": "nv/cold/time/cpu/mean",
    "Average GPU Time (Batch)": "nv/batch/time/gpu/mean",
    "Element Throughput": "nv/cold/bw/item_rate",
    "Average Global Memory Throughput": "nv/cold/bw/global/bytes_per_second",
}
_NO_TIME = "the state has no isolated GPU or CPU time"


def read(log: Log, results: Results) -> None:
    namesakes = Namesakes(results, "their GPU")
    for launch, document in enumerate(json_records.load(log, results, _PATH, _CURE)):
        gpus = dict(_used_gpus(document))
        add = partial(_add, results, namesakes, launch, gpus)
        json_records.each_record(document.records, results, add)
        results.gpus = sorted({*results.gpus, *gpus.values()})


def _used_gpus(document: JsonDocument) -> Iterator[tuple[str, str]]:
    used = {str(record.fields.get("device")) for record in document.records}
    devices = document.header.get("devices")
    for device in devices if isinstance(devices, list) else ():
        if (name := text_at(device, "name")) and str(device.get("id")) in used:
            yield str(device.get("id")), name


def _add(
    results: Results, namesakes: Namesakes, launch: int, gpus: dict[str, str], record: Record
) -> None:
    state = record.fields
    own = {"name": required(record.owner, "name", str), "device": state.get("device")}
    params = with_arguments(own, _axes(state))
    params = namesakes.apart(params, launch, record.line, gpus.get(str(own["device"])))
    entry = partial(Entry, params, line=record.line, launch=launch)
    if state.get("is_skipped"):
        # NVBench files a state that threw an exception, or crashed the GPU, as skipped.
        reason = optional(state, "skip_reason", str)
        status: Status = "failed" if reason.startswith("Unexpected error") else "skipped"
        results.add(entry(status=status, message=reason))
        return
    summaries = dict(_summaries(state))
    found = set()
    for metric, start in _TIMES:
        tags = [f"{start}/{statistic}" for statistic in Reported._fields]
        if metric not in found and f"{start}/mean" in summaries:
            found.add(metric)
            values = (number(summaries[tag], tag) if tag in summaries else None for tag in tags)
            results.add(entry(metric=metric, reported=Reported(*values)))
    if "time" not in found:
        results.add(entry(status="invalid", message=_NO_TIME))
    for metric, unit, end in _RATES:
        rate = summaries.get(f"nv/cold/{end}", summaries.get(f"nv/cpu_only/{end}"))
        if rate is not None and math.isfinite(mean := number(rate, end)):
            results.add(entry(metric=metric, unit=unit, reported=Reported(mean=mean)))


def _axes(state: Object) -> Iterator[tuple[str, Any]]:
    axes = state.get("axis_values")
    if isinstance(axes, dict):
        named = [(name, checked(axis, dict, name)) for name, axis in axes.items()]
    else:
        named = [(required(axis, "name", str), axis) for axis in objects(state, "axis_values")]
    for name, axis in named:
        if "value" not in axis:
            raise Damaged(f"the axis '{name}' has no value")
        yield name, axis["value"]


def _summaries(state: Object) -> Iterator[tuple[str, Any]]:
    """Each tag with its value."""
    summaries = state.get("summaries")
    if isinstance(summaries, dict):
        for name, tag in _TAGS_OF_2021.items():
            if name in summaries:
                yield tag, required(required(summaries, name, dict), "value", dict).get("value")
        return
    for summary in objects(state, "summaries"):
        for datum in objects(summary, "data"):
            if datum.get("name") == "value":
                yield required(summary, "tag", str), datum.get("value")


def _recognises(log: Log) -> bool:
    return has_keys(log, "benchmarks|devices", "nvbench|axis_values|sm_version")


READER = Reader(read, recognises=_recognises)
