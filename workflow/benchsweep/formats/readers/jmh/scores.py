"""JMH's CSV and console table, which hold one score for all forks, in the JVM's locale."""

import math
import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from benchsweep.formats.parsing.arguments import with_arguments
from benchsweep.formats.parsing.delimited import plain_number
from benchsweep.formats.parsing.exports import CsvRow, Export, each_row
from benchsweep.formats.parsing.namesakes import Namesakes
from benchsweep.formats.reader import CUT_SHORT, Log
from benchsweep.formats.readers.jmh import metrics
from benchsweep.formats.results import Entry, Reported, Results
from benchsweep.formats.values import printed_step

CSV = Export(("benchmark", "mode", "score", "unit"), "score")
HEADER = re.compile(
    r"^ *+Benchmark\s++((?:\(\S++\s++)*+)Mode\s++(?:Cnt|Samples)\s++Score\s.*Units", re.MULTILINE
)
_MODE = re.compile(r"(?<=\s)(?:thrpt|avgt|sample|ss)(?=\s++(?:[0-9]++\s++)?(?:[-0-9≈?~∞N]|â))")
# A console that is not in UTF-8 shows ± and ≈ as something else.
_SCORE = re.compile(
    r"\s++(?:[0-9]++\s++)?"
    r"(?:(?P<score>-?[0-9]++[.,][0-9]++|NaN)"
    r"(?:\s++(?:[^\w\s]|Â±)*+\s*+(?:[0-9]++[.,][0-9]++|NaN))?"
    r"|(?P<tiny>(?:[≈?~]|â\S\S) (?:0|10\S++)))"
    r"\s++(?P<unit>[^\s\d]\S*+)\s*+"
)
_SETUP = re.compile(r"# (?:Threads|VM options|VM version): ")
_STARTED = re.compile(r"# (Benchmark mode|Benchmark|Parameters): (.*)")
_MODES = {"Thr": "thrpt", "Ave": "avgt", "Sam": "sample", "Sin": "ss"}
_FAILED = "it threw an exception, which JMH shows as <failure>"
_TOO_SMALL = "JMH printed only '{}'. Run it with a smaller time unit, as in -tu ns"


class _Scores:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.namesakes = Namesakes(results, "their JVM, its options or the threads")
        self.setup: object = None
        #: Those of the latest primary score, which its secondary ones follow.
        self.params: dict[str, Any] = {}

    def add(self, params: dict[str, Any], score: str, unit: str, line: int, table: int) -> Entry:
        name, _, label = params["name"].partition(":")
        metric, unit = metrics.secondary(label, unit) if label else metrics.primary(unit)
        # JMH groups no thousands, so a lone comma is the decimal mark.
        text = plain_number(score, "," if "," in score and "." not in score else None)
        if not label or not self.params:
            self.params = self.namesakes.apart(params | {"name": name}, table, line, self.setup)
        entry = Entry(self.params, (), unit, line, metric=metric, launch=table)
        if math.isfinite(float(text)):
            entry.reported, entry.resolution = Reported(mean=float(text)), printed_step(text)
        if entry.reported or not label:
            self.results.add(entry)
        return entry


def read_csv(log: Log, results: Results) -> None:
    scores = _Scores(results)

    def read(row: CsvRow) -> None:
        cells = row.cells
        own = {"name": cells["benchmark"], "mode": cells["mode"], "threads": cells.get("threads")}
        named = ((label.partition(":"), cells[column]) for column, label in row.labels.items())
        arguments = ((key, cell) for (kind, _, key), cell in named if kind.lower() == "param")
        params = with_arguments(own, arguments)
        scores.add(params, cells["score"], cells["unit"], row.line, row.export)

    each_row(log, results, CSV, read)


def read_console(log: Log, results: Results) -> None:
    scores, setup = _Scores(results), set[str]()
    header, table = None, 0
    started: dict[str, str] = {}
    failures = []
    for number, line in log.lines():
        if found := HEADER.match(line):
            header, table, scores.setup, setup = found, table + 1, sorted(setup), set()
        elif _SETUP.match(line):
            setup.add(line)
        elif said := _STARTED.match(line):
            started[said[1]] = said[2]
            if said[1] == "Benchmark":
                started.pop("Parameters", None)
        elif line.startswith(("<failure>", "<forked VM failed")) or line.endswith(": <failure>"):
            failures.append(Entry(_started_params(started), line=number, launch=table + 1))
        elif header and (mode := _MODE.search(line)):
            try:
                _read_row(header, mode, scores, number, table)
            except ValueError as error:
                results.reject(number, line, str(error))
        elif header and line.strip() and number == log.unended_line:
            results.warn(CUT_SHORT, number)
    if header and log.unended_line and not re.search(r"/(?:op|[num]?s|min)$", log.text[-9:]):
        results.warn(CUT_SHORT, log.unended_line)
    for failure in failures:
        _fail(failure, results)


def _started_params(started: dict[str, str]) -> dict[str, Any]:
    own = {
        "name": ".".join(started.get("Benchmark", "unnamed").split(".")[-2:]),
        "mode": _MODES.get(started.get("Benchmark mode", "")[:3]),
    }
    pairs = re.findall(r"(\w++) = (.*?)(?=, \w++ = |\)$)", started.get("Parameters", "")[:2000])
    return with_arguments(own, pairs)


def _fail(failure: Entry, results: Results) -> None:
    """The table lacks a benchmark that failed, or has its score from the iterations before."""

    def is_same(params: Mapping[str, Any]) -> bool:
        name, *others = failure.params
        is_named = f".{params[name]}".partition(" #")[0].endswith(f".{failure.params[name]}")
        return is_named and all(params.get(key) == failure.params[key] for key in others)

    own = [it for it in results.entries if it.launch == failure.launch and is_same(it.params)]
    if not own:
        failure.metric = "rate" if failure.params["mode"] == "thrpt" else "time"
        results.add(failure)
    for entry in own or [failure]:
        entry.status, entry.message = "failed", _FAILED


def _read_row(
    header: re.Match[str], mode: re.Match[str], scores: _Scores, line: int, table: int
) -> None:
    if not (found := _SCORE.fullmatch(mode.string, mode.end())):
        raise ValueError("expected: mode, count, score, ± error, unit")
    keys = list(re.compile(r"\((\S+)\)").finditer(header.string, *header.span(1)))
    name, *values = mode.string[: mode.start()].split() or [""]
    if len(values) > len(keys) > 0:
        # A value with spaces in it. Each ends where its column's name does.
        ends = [mode.string.index(name) + len(name), *(key.end() for key in keys)]
        values = [mode.string[start:end].strip() for start, end in pairwise(ends)]
    if not name or len(values) != len(keys):
        raise ValueError(f"expected a name and {len(keys)} parameters before the mode")
    pairs = zip(keys, values, strict=True)
    arguments = ((key[1], None if value == "N/A" else value) for key, value in pairs)
    params = with_arguments({"name": name, "mode": mode[0]}, arguments)
    is_zero = (found["tiny"] or "").endswith(" 0")
    score = found["score"] or ("0" if is_zero else "nan")
    entry = scores.add(params, score, found["unit"], line, table)
    if found["tiny"] and not is_zero:
        entry.status, entry.message = "invalid", _TOO_SMALL.format(found["tiny"])
