"""The console of `cargo bench`: libtest's lines and Criterion's, which one log may mix."""

import re
from collections import Counter
from typing import Any

from benchsweep.formats.parsing.delimited import plain_number
from benchsweep.formats.parsing.namesakes import Namesakes
from benchsweep.formats.reader import CUT_SHORT, Log, Reader
from benchsweep.formats.results import Entry, Reported, Results
from benchsweep.formats.units import base_unit, default_metric, time_or_own
from benchsweep.formats.values import printed_step

_TEST = re.compile(r"test (.+?) ++\.\.\.(?: |$)")
_BENCH = re.compile(
    r"bench: ++(\S++) ([^\s/]++)/iter \(\+/- [0-9.,]++\)(?: = ([0-9]++) MB/s)?\s*+$"
)
_ESTIMATE = re.compile(r"(?<!\S)(time|thrpt): ++\[[0-9.]++ \S++ (\S++) (\S++) [0-9.]++ [^\s\]]++\]")
_LIKE_A_RESULT = re.compile(r"(?<!\S)(?:(?:time|thrpt): ++\[(?![^%\]]{1,20}%)|bench: )")
# With the executable, since every crate of a workspace may have a src/lib.rs.
_TARGET = re.compile(r" *+Running (.+)")
_BUILD = re.compile(r"-[0-9a-f]{16}\b")
_STARTED = re.compile(r"Benchmarking (.+?)(?:: (?:Warming|Collecting|Analyzing).*)?$")
_PANIC = re.compile(r"thread '.*' .*panicked at ")


def criterion_params(name: str) -> dict[str, Any]:
    """An id is `group/function/input`, of which the last two may each be left out."""
    group, *rest = name.split("/", 2)
    keys = ("input",) if len(rest) == 1 and rest[0][:1].isdigit() else ("function", "input")
    return {"name": name, "group": group, **dict(zip(keys, rest, strict=False))}


class _Console:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.namesakes = Namesakes(results, "their bench target")
        #: A process prints each name once.
        self.launches: Counter[str] = Counter()
        self.target = self.test = self.started = self.above = ""
        self.latest: Entry | None = None

    def read(self, number: int, line: str) -> None:
        if target := _TARGET.match(line):
            self.target = _BUILD.sub("", target[1]).strip()
        elif started := _STARTED.match(line):
            self.started = started[1]
        elif test := _TEST.match(line):
            self.test = test[1]
        if bench := _BENCH.search(line):
            self._read_libtest(bench, number)
        elif estimate := _ESTIMATE.search(line):
            self._read_criterion(estimate, number)
        elif _LIKE_A_RESULT.search(line):
            raise ValueError("expected a time with its unit and its interval")
        elif self.test and line.rstrip().endswith("... FAILED"):
            self._open(self.test, number, status="failed", message="the benchmark panicked")
        elif self.started and _PANIC.search(line):
            self._open(self.started, number, status="failed", message=line.strip()[:200])
        self.above = line.strip() or self.above

    def _read_libtest(self, found: re.Match[str], number: int) -> None:
        self._add_time(self.test, "median", plain_number(found[1], "."), found[2], number)
        if found[3]:
            self._add_rate(found[3], "MB/s", number)

    def _read_criterion(self, found: re.Match[str], number: int) -> None:
        kind, text, unit = found[1], plain_number(found[2], "."), found[3]
        if kind == "thrpt":
            self._add_rate(text, unit, number)
            return
        # A long name has a line to itself.
        name = found.string[: found.start()].strip() or self.above
        self._add_time(name, "mean", text, unit, number)

    def _add_time(self, name: str, statistic: str, text: str, unit: str, number: int) -> None:
        entry = self._open(name, number, unit=unit, metric=time_or_own(unit))
        entry.reported, entry.resolution = Reported(**{statistic: float(text)}), printed_step(text)

    def _open(self, name: str, number: int, **fields: Any) -> Entry:
        if not name:
            raise ValueError("no benchmark's name goes with this result")
        self.launches[name] += 1
        launch = self.launches[name] - 1
        name = self.namesakes.apart({"name": name}, launch, number, self.target)["name"]
        params = criterion_params(name) if "/" in name else {"name": name}
        self.latest = Entry(params, line=number, launch=launch, **fields)
        self.results.add(self.latest)
        self.test = self.started = ""
        return self.latest

    def _add_rate(self, text: str, unit: str, number: int) -> None:
        if not self.latest or default_metric(unit) != "rate":
            return
        # The prefix is chosen anew for each result, so it is of no use in a table.
        name, times, _ = base_unit(unit)
        entry = Entry(self.latest.params, (), name, number, launch=self.latest.launch)
        entry.metric = "bytes_per_second" if name == "B/s" else "items_per_second"
        entry.reported = Reported(mean=float(text) * times)
        entry.resolution = printed_step(text) * times
        self.results.add(entry)


def read(log: Log, results: Results) -> None:
    console = _Console(results)
    for number, line in log.lines():
        try:
            console.read(number, line)
        except ValueError as error:
            results.reject(number, line, str(error))
            console.latest = None
            if number == log.unended_line:
                results.warn(CUT_SHORT, number)


def has_estimate(text: str) -> bool:
    return bool(_ESTIMATE.search(text))


READER = Reader(
    read,
    recognises=lambda log: bool(re.search(r"bench: ++\S++ [^\s/]++/iter \(", log.head)),
    cut_from=("name",),
)
