"""The text of `go test -bench`, plain or with `-json`.

The lines of `-count` come from one process, so they are iterations. Each run that was appended to
the log is another launch.
"""

import re
from typing import Any

from benchsweep.errors import UserError
from benchsweep.formats.parsing.arguments import labelled, with_arguments
from benchsweep.formats.reader import Log, Options, Reader
from benchsweep.formats.readers.go.events import is_events, output_lines
from benchsweep.formats.readers.go.lines import HEADER_KEYS, NAME, Measurement, ResultLine, scan
from benchsweep.formats.readers.go.procs import set_procs
from benchsweep.formats.results import Entry, Results
from benchsweep.formats.values import printed_step

_ARGUMENT = re.compile(r"([^=]++)=(.*)")
_TELLING_LINE = re.compile(
    rf"^ *+{NAME}\s++[0-9]++\s++[0-9.]++ \S|^goarch: |^--- FAIL: Benchmark", re.MULTILINE
)
_NO_NUMBERS = [Measurement("nan", "ns/op")]


def read(log: Log, results: Results) -> None:
    lines = output_lines(log, results) if is_events(log) else list(log.lines())
    runs = _without_parents(scan(lines, results))
    set_procs(runs, _given_procs(log.options), log.is_launch, results)
    asked = log.options.get("keys", [])
    keys = _telling_keys(runs, [asked] if isinstance(asked, str) else asked)
    failed = {
        (run.launch, run.name, run.procs): run for run in reversed(runs) if run.status != "ok"
    }
    known: dict[tuple[str, int, int], dict[str, Any]] = {}
    for run in runs:
        if not (params := known.get((run.name, run.procs, id(run.settings)))):
            params = known[run.name, run.procs, id(run.settings)] = _params(run, keys)
        # One failure among the lines of `-count` fails every metric of that launch.
        outcome = failed.get((run.launch, run.name, run.procs), run)
        for printed, unit in run.measurements or _NO_NUMBERS:
            entry = Entry(params, unit=unit, line=run.line, launch=run.launch)
            entry.metric = "time" if unit in ("ns/op", "sec/op") else unit
            entry.status, entry.message = outcome.status, outcome.message
            if entry.status == "ok":
                entry.steady, entry.resolution = [float(printed)], printed_step(printed)
            results.add(entry)
    results.cpu = next((run.settings["cpu"] for run in runs if "cpu" in run.settings), None)


def _without_parents(runs: list[ResultLine]) -> list[ResultLine]:
    """A failed sub-benchmark fails its parents too, and those measure nothing."""
    parents = {(run.launch, run.name.rpartition("/")[0]) for run in runs if run.status == "failed"}
    return [run for run in runs if run.measurements or (run.launch, run.name) not in parents]


def _given_procs(options: Options) -> set[int]:
    given = options.get("gomaxprocs", [])
    values = given if isinstance(given, list) else str(given).split(",")
    if not all(re.fullmatch("[1-9][0-9]{0,8}", str(value)) for value in values):
        raise UserError("write the values of -cpu, as in 1 or [1, 4]", ("format", "gomaxprocs"))
    return set(map(int, values))


def _telling_keys(runs: list[ResultLine], asked: list[str]) -> list[str]:
    """The `key: value` lines that become parameters.

    One that never changes tells nothing apart, and would keep this log's results from meeting
    those of a log with another `commit` or `cpu`.
    """
    values: dict[str, set[str]] = {}
    for settings in {id(run.settings): run.settings for run in runs}.values():
        for key, value in settings.items():
            values.setdefault(key, set()).add(value)
    wanted = [*HEADER_KEYS, *asked]
    return [key for key, seen in values.items() if key in wanted or len(seen) > 1]


def _params(run: ResultLine, keys: list[str]) -> dict[str, Any]:
    function, *parts = run.stem.split("/")
    own = {"name": run.name, "benchmark": function, "gomaxprocs": run.procs}
    settings = ((key, run.settings.get(key)) for key in keys)
    return with_arguments(with_arguments(own, settings), labelled(parts, _ARGUMENT))


def _recognises(log: Log) -> bool:
    return bool(_TELLING_LINE.search(log.head)) or (is_events(log) and "Benchmark" in log.head)


def _check(options: Options) -> None:
    _given_procs(options)


READER = Reader(
    read,
    recognises=_recognises,
    options={"keys": (list, str), "gomaxprocs": (int, list, str)},
    check=_check,
    cut_from=("name",),
    derived={"benchmark": ("name",)},
)
