"""BenchmarkDotNet's summary, as CSV or Markdown, its CSV of measurements, and its JSON."""

import re
from bisect import bisect
from functools import partial

from benchsweep.formats.parsing import json_records
from benchsweep.formats.parsing.arguments import with_arguments
from benchsweep.formats.parsing.exports import CsvRow, each_row
from benchsweep.formats.parsing.json_fields import text_at
from benchsweep.formats.parsing.json_records import EACH, Record, has_keys
from benchsweep.formats.parsing.namesakes import Namesakes
from benchsweep.formats.reader import Log, Reader
from benchsweep.formats.readers.benchmarkdotnet.cases import (
    MEASUREMENTS,
    SUMMARY,
    Case,
    from_json,
    from_measurement,
    from_summary,
)
from benchsweep.formats.results import Results
from benchsweep.formats.units import MICRO

_CURE = "Run the benchmarks with --exporters json, and read the file in BenchmarkDotNet.Artifacts"
# A job without a name gets random letters, which another run does not repeat.
_UNNAMED_JOB = re.compile(r"\bJob-[A-Z]{6}\b")
_STARTED = re.compile(r"// Benchmark: ([^\s.]++)\.")


def read(log: Log, results: Results) -> None:
    cases: list[Case] = []
    iterations: dict[str, Case] = {}

    def add_iteration(row: CsvRow) -> None:
        if case := from_measurement(row):
            key = repr((case.entries[0].params, case.job, case.export))
            iterations.setdefault(key, case._replace(entries=[])).entries.extend(case.entries)

    def add_summary(classes: list[tuple[int, str]], row: CsvRow) -> None:
        cases.append(from_summary(row))
        cases[-1].job["type"] = classes[bisect(classes, (row.line,)) - 1][1]

    def add_record(export: int, record: Record) -> None:
        cases.append(from_json(record, export))

    if MEASUREMENTS.find(log.head):
        each_row(log, results, MEASUREMENTS, add_iteration)
    elif not _is_json(log) and SUMMARY.find(log.text):
        # The console prints a summary for each class, and names that only above it.
        named = ((at, found[1]) for at, line in log.lines() if (found := _STARTED.match(line)))
        each_row(log, results, SUMMARY, partial(add_summary, [(0, ""), *named]))
    else:
        documents = json_records.load(log, results, ("Benchmarks", EACH), _CURE)
        for export, document in enumerate(documents):
            json_records.each_record(document.records, results, partial(add_record, export))
            results.cpu = text_at(document.header, "HostEnvironmentInfo", "ProcessorName")
    _add([*cases, *iterations.values()], results)


def _add(cases: list[Case], results: Results) -> None:
    """Of a job's forty settings, only those that differ within the log become parameters."""
    for _, job, _ in cases:
        job["job"] = _UNNAMED_JOB.sub("Job", job.get("job", ""))
    keys = dict.fromkeys(key for _, job, _ in cases for key in job)
    telling = [key for key in keys if len({job.get(key) for _, job, _ in cases}) > 1]
    namesakes, launches = Namesakes(results), dict[tuple[int, int], int]()
    for entries, job, run in cases:
        params = with_arguments(dict(entries[0].params), ((key, job.get(key)) for key in telling))
        params = namesakes.apart(params, run, entries[0].line)
        for entry in entries:
            entry.params = params
            entry.launch = launches.setdefault((run, entry.launch), len(launches))
            results.add(entry)


def _is_json(log: Log) -> bool:
    return has_keys(log, "Benchmarks", "HostEnvironmentInfo|MethodTitle|DisplayInfo|Statistics")


def _recognises(log: Log) -> bool:
    """Anyone's table may have a Method and a Mean, but not these other columns and units."""
    if _is_json(log) or MEASUREMENTS.find(log.head):
        return True
    header = SUMMARY.find(log.head)
    is_own = header and re.search(r"(?i)\b(?:Error|StdDev|StdErr|Job)\b", header[0])
    return bool(is_own and re.search(rf"[0-9]\s(?:[num]|{MICRO})?s\b|Mean \[|\bNA\b", log.head))


READER = Reader(read, recognises=_recognises, compare={"among": ["method"]})
