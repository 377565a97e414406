"""JMH's JSON. Each fork is a process, and so a launch."""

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
    numbers,
    optional,
    required,
)
from benchsweep.formats.parsing.json_records import EACH, Record
from benchsweep.formats.parsing.namesakes import Namesakes
from benchsweep.formats.reader import Log
from benchsweep.formats.readers.jmh import metrics
from benchsweep.formats.results import Entry, Reported, Results

#: Mode `sample` counts its calls in histograms, and a few bytes may stand for millions.
MAX_SAMPLED_CALLS = 2_000_000
_THINNED = (
    f"The log's histograms count more than {MAX_SAMPLED_CALLS:,} calls, so evenly spaced ones "
    "stand for them. The medians hold; for the extremes, see reported_min and reported_max."
)
_CURE = "Run JMH with -rf json -rff FILE; in a command, with -rf json -rff {log}"

_SETUP = ("jdkVersion", "vmName", "jvmArgs", "measurementBatchSize")

_Histogram = list[tuple[float, int]]


def read(log: Log, results: Results) -> None:
    documents = json_records.load(log, results, (EACH,), _CURE)
    namesakes = Namesakes(results, "their JVM, its options or the batch size")
    calls_each = MAX_SAMPLED_CALLS // max(log.text.count('"rawDataHistogram"'), 1)
    launch = 0

    def add(run: int, record: Record) -> None:
        nonlocal launch
        setup = [record.fields.get(key) for key in _SETUP]
        params = namesakes.apart(_params(record.fields), run, record.line, setup)
        first_launch = launch
        for metric, unit, fields in _metrics(record.fields):
            is_primary = fields is record.fields["primaryMetric"]
            forks = [numbers(fork, "rawData") for fork in optional(fields, "rawData", list)]
            if is_primary and not any(forks):
                forks = _sampled_forks(fields, calls_each, results, record.line)
            if not is_primary:
                forks = [list(filter(math.isfinite, fork)) for fork in forks]
            entries = [Entry(params, fork, launch=at) for at, fork in enumerate(forks) if fork]
            # A secondary score may be a sum or a maximum, which its samples would contradict.
            if is_primary or (not entries and math.isfinite(number(fields.get("score"), "score"))):
                first = entries[0].launch if entries else 0
                entries.append(Entry(params, launch=first, reported=_reported(fields)))
            for entry in entries:
                entry.metric, entry.unit, entry.line = metric, unit, record.line
                entry.launch += first_launch
                launch = max(launch, entry.launch + 1)
                results.add(entry)

    for run, document in enumerate(documents):
        json_records.each_record(document.records, results, partial(add, run))


def _params(fields: Object) -> dict[str, Any]:
    own = {
        "name": required(fields, "benchmark", str),
        "mode": required(fields, "mode", str),
        "threads": fields.get("threads"),
    }
    return with_arguments(own, optional(fields, "params", dict).items())


def _metrics(fields: Object) -> Iterator[tuple[str, str, Object]]:
    """The name, unit and fields of each metric, the primary one first."""
    primary = required(fields, "primaryMetric", dict)
    yield *metrics.primary(required(primary, "scoreUnit", str)), primary
    for label, secondary in optional(fields, "secondaryMetrics", dict).items():
        unit = required(checked(secondary, dict, label), "scoreUnit", str)
        yield *metrics.secondary(label, unit), secondary


def _reported(metric: Object) -> Reported:
    percentiles = optional(metric, "scorePercentiles", dict)
    median, least, most = (
        number(percentiles[key], "scorePercentiles") if key in percentiles else None
        for key in ("50.0", "0.0", "100.0")
    )
    return Reported(median, number(metric.get("score"), "score"), least, most)


def _sampled_forks(metric: Object, limit: int, results: Results, line: int) -> list[list[float]]:
    forks = [_histogram(fork) for fork in optional(metric, "rawDataHistogram", list)]
    stride = max(-(-sum(count for fork in forks for _, count in fork) // max(limit, 1)), 1)
    if stride > 1:
        results.warn(_THINNED, line)
    return [_every(stride, fork) for fork in forks]


def _histogram(fork: Any) -> _Histogram:
    """The values and counts of all of a fork's iterations."""
    histogram = []
    for iteration in checked(fork, list, "rawDataHistogram"):
        for pair in checked(iteration, list, "rawDataHistogram"):
            match numbers(pair, "rawDataHistogram"):
                case [value, count] if 0 <= count < 2**63:
                    histogram.append((value, int(count)))
                case _:
                    raise Damaged("'rawDataHistogram' must hold pairs of a value and a count")
    return histogram


def _every(stride: int, histogram: _Histogram) -> list[float]:
    values: list[float] = []
    passed = stride // 2
    for value, count in sorted(histogram) if stride > 1 else histogram:
        passed += count
        values += [value] * (passed // stride - len(values))
    return values
