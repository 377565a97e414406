"""The text of `go test -bench`.

The lines of `-count` come from one process, so they are iterations. Each run that was appended to
the log is another launch.
"""

import re
from typing import Any

from benchsweep.formats.parsing.arguments import labelled, with_arguments
from benchsweep.formats.reader import Log, Reader
from benchsweep.formats.readers.go.lines import HEADER_KEYS, NAME, Measurement, Run, scan
from benchsweep.formats.results import Entry, Results
from benchsweep.formats.values import printed_step

_PROCS = re.compile(r"(.+)-([0-9]{1,9})")
_ARGUMENT = re.compile(r"([^=]++)=(.*)")
_TELLING_LINE = re.compile(
    rf"^ *+{NAME}\s++[0-9]++\s++[0-9.]++ \S|^goarch: |^--- FAIL: Benchmark", re.MULTILINE
)
_NO_NUMBERS = [Measurement("nan", "ns/op")]


def read(log: Log, results: Results) -> None:
    runs = _without_parents(scan(log.text, results))
    unprinted_procs = _complete_names(runs, log.is_launch)
    asked = log.options.get("keys", [])
    keys = _telling_keys(runs, [asked] if isinstance(asked, str) else asked)
    failed = {(run.launch, run.name): run for run in reversed(runs) if run.status != "ok"}
    known: dict[tuple[str, int], dict[str, Any]] = {}
    for run in runs:
        if not (params := known.get((run.name, id(run.settings)))):
            params = known[run.name, id(run.settings)] = _params(run, keys, unprinted_procs)
        # One failure among the lines of `-count` fails every metric of that launch.
        outcome = failed.get((run.launch, run.name), run)
        for printed, unit in run.measurements or _NO_NUMBERS:
            entry = Entry(params, unit=unit, line=run.line, launch=run.launch)
            entry.metric = "time" if unit in ("ns/op", "sec/op") else unit
            entry.status, entry.message = outcome.status, outcome.message
            if entry.status == "ok":
                entry.steady, entry.resolution = [float(printed)], printed_step(printed)
            results.add(entry)
    results.cpu = next((run.settings["cpu"] for run in runs if "cpu" in run.settings), None)


def _split_procs(name: str) -> tuple[str, int]:
    found = _PROCS.fullmatch(name)
    return (found[1], int(found[2])) if found else (name, 1)


def _without_parents(runs: list[Run]) -> list[Run]:
    """A failed sub-benchmark fails its parents too, and those measure nothing."""
    parents = {(run.launch, run.name.rpartition("/")[0]) for run in runs if run.status == "failed"}
    return [run for run in runs if run.measurements or (run.launch, run.name) not in parents]


def _complete_names(runs: list[Run], is_launch: bool) -> dict[str, int]:
    """A failure's name may lack the `-8` that its successes and its rivals have.

    Where there may be successes to join, here or in another launch, the name gets it. For the other
    names it is returned.
    """
    measured = {run.name for run in runs if run.measurements}
    known = {_split_procs(name)[1] for name in measured}
    if len(known) != 1 or (procs := known.pop()) == 1:
        return {}
    printed = {run.name for run in runs}
    unprinted = {}
    for run in runs:
        if _split_procs(run.name)[1] == procs:
            continue
        if is_launch or f"{run.name}-{procs}" in printed:
            run.name += f"-{procs}"
        else:
            unprinted[run.name] = procs
    return unprinted


def _telling_keys(runs: list[Run], asked: list[str]) -> list[str]:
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


def _params(run: Run, keys: list[str], unprinted_procs: dict[str, int]) -> dict[str, Any]:
    stem, procs = _split_procs(run.name)
    if run.name in unprinted_procs:
        stem, procs = run.name, unprinted_procs[run.name]
    function, *parts = stem.split("/")
    own = {"name": run.name, "benchmark": function, "gomaxprocs": procs}
    settings = ((key, run.settings.get(key)) for key in keys)
    return with_arguments(with_arguments(own, settings), labelled(parts, _ARGUMENT))


READER = Reader(
    read,
    recognises=lambda log: bool(_TELLING_LINE.search(log.head)),
    options={"keys": (list, str)},
    cut_from=("name",),
    derived={"benchmark": ("name",)},
)
