"""The lines of `go test -bench`, among which a benchmark's own output may land anywhere."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from benchsweep.formats.reader import CUT_SHORT
from benchsweep.formats.results import Results, Status, check_parameters
from benchsweep.formats.units import default_metric

NAME = r"Benchmark(?![a-z])\S*+"
HEADER_KEYS = ("pkg", "goos", "goarch")

_NUMBER = re.compile(
    r"[-+]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e[-+]?[0-9]{1,3})?|nan|inf)",
    re.IGNORECASE | re.ASCII,
)
_NAME = re.compile(NAME)
_OUTCOME = re.compile(rf"--- (FAIL|SKIP): ({NAME})")
_COUNT = re.compile(r"(?<![0-9.,])(?:0|[1-9][0-9]{0,18})$")
_SETTING = re.compile(r"([a-z][^\sA-Z:]*+):(?:\s++(.*))?")
_LOGGED = re.compile(r"\s++[^\s:]++(?<=\.go):[0-9]++: ")
_END = re.compile(r"(?:PASS|FAIL)\s*+$|(?:ok|FAIL)\s++\S++\s")
_STDERR_KEYS = ("error", "warning", "note", "info", "debug", "go", "ld", "bash", "sh", "srun")
_USUAL_UNITS = ("ns/op", "MB/s", "B/op", "allocs/op")


class Measurement(NamedTuple):
    printed: str
    unit: str


@dataclass
class ResultLine:
    """One line's numbers, or a failure."""

    name: str
    #: The `key: value` lines in force.
    settings: dict[str, str]
    launch: int
    line: int
    measurements: list[Measurement] = field(default_factory=list)
    status: Status = "ok"
    message: str = ""
    #: The name without GOMAXPROCS, and that. Only the whole log tells them.
    stem: str = ""
    procs: int = 1


def scan(lines: list[tuple[int, str]], results: Results) -> list[ResultLine]:
    scanner = _Scanner(results)
    number = 0
    for at, (number, line) in enumerate(lines, 1):
        try:
            scanner.read(number, line, is_unended=at == len(lines))
        except ValueError as error:
            results.reject(number, line, str(error))
            scanner.awaits_end |= at == len(lines)
    if scanner.awaits_end or scanner.waiting:
        results.warn(CUT_SHORT, number)
    scanner.stop_waiting()
    return scanner.runs


class _Scanner:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.runs: list[ResultLine] = []
        self.settings: dict[str, str] = {}
        self.launch = 0
        #: A benchmark whose name is printed, while its own output delays its numbers.
        self.waiting: ResultLine | None = None
        #: The name that `-v` printed last, and what that benchmark has logged since.
        self.announced = self.logged = ""
        #: A run has printed its header, but not yet PASS or FAIL.
        self.awaits_end = False

    def read(self, number: int, line: str, is_unended: bool) -> None:
        if logged := _LOGGED.match(line):
            self._note(line[logged.end() :].strip())
        elif outcome := _OUTCOME.search(line):
            self._fail(outcome[2], number, "failed" if outcome[1] == "FAIL" else "skipped")
        elif line.startswith("--- "):
            return
        elif line.rpartition("\t")[2].startswith(("panic: ", "fatal error: ", "signal: ")):
            self._crash(number, line)
        elif _END.match(line):
            self._next_launch(awaits_end=False)
        elif line.startswith("Unit "):
            self._check_direction(number, line.split()[1:])
        elif (setting := _SETTING.fullmatch(line)) and not self._is_printed(setting[1], line):
            if setting[1] in HEADER_KEYS:
                self._next_launch(awaits_end=True)
            check_parameters(self.settings)
            self.settings = {**self.settings, setting[1]: (setting[2] or "").strip()}
        else:
            self._read_numbers(number, self._after_name(number, line), is_unended)

    def stop_waiting(self) -> None:
        if run := self.waiting:
            self.results.reject(run.line, run.name, "no readable numbers follow this name")
        self.waiting = None

    def _next_launch(self, awaits_end: bool) -> None:
        self.stop_waiting()
        self.launch, self.awaits_end, self.announced = self.launch + 1, awaits_end, ""

    def _is_printed(self, key: str, line: str) -> bool:
        """Whether a line like `key: value` is a program's output."""
        is_running = bool(self.waiting or self.announced)
        return key in _STDERR_KEYS or "ns/op" in line or (is_running and key not in HEADER_KEYS)

    def _after_name(self, number: int, line: str) -> str:
        """Takes note of the name that Go printed in `line`, and gives the rest."""
        if not (named := _NAME.search(line)):
            return line
        before, rest = line[: named.start()].strip(), line[named.end() :]
        if rest.lstrip(" ").startswith("\t") or (not before and rest.lstrip()[:1].isdigit()):
            self.stop_waiting()
            self.waiting = ResultLine(named[0], self.settings, self.launch, number)
            return rest
        if not before and not rest.strip():
            self.announced, self.logged = named[0], ""
        return line

    def _read_numbers(self, number: int, text: str, is_unended: bool) -> None:
        run, self.waiting = self.waiting, None
        if not run:
            if re.search(r"[0-9] ns/op", text):
                raise ValueError("no benchmark's name goes with these numbers")
            return
        if not (found := _measurements(text, follows_name=run.line == number)):
            self.waiting = run
            return
        iterations, run.measurements = found
        if is_unended and not self._knows(run.measurements[-1].unit):
            raise ValueError("the log ends inside this result")
        if iterations == 0:
            run.status, run.message = "skipped", self.logged
        self.runs.append(run)
        self.logged = ""

    def _knows(self, unit: str) -> bool:
        earlier = (known.unit for run in self.runs for known in run.measurements)
        return unit in _USUAL_UNITS or unit in earlier

    def _note(self, text: str) -> None:
        """What a benchmark logs follows its failure, or with `-v` comes before it."""
        if self.announced:
            self.logged = text
        elif self.runs and self.runs[-1].status != "ok":
            self.runs[-1].message = self.runs[-1].message or text

    def _fail(self, name: str, number: int, status: Status) -> None:
        if self.waiting and not self.waiting.name.startswith(name):
            self.stop_waiting()
        run = self.waiting or ResultLine(name, self.settings, self.launch, number)
        run.status, run.message = status, self.logged
        self.runs.append(run)
        self.waiting, self.logged = None, ""

    def _crash(self, number: int, line: str) -> None:
        self.logged = self._after_name(number, line).strip()
        if name := self.waiting.name if self.waiting else self.announced:
            self._fail(name, number, "failed")
        self.results.warn("The Go process crashed, so any later benchmarks are missing.", number)
        self.announced, self.logged, self.awaits_end = "", "", False

    def _check_direction(self, number: int, words: list[str]) -> None:
        if "better=higher" in words[1:] and default_metric(words[0]) != "rate":
            cure = "To compare it, set `better: higher`."
            self.results.warn(f"The log says that a higher {words[0]} is better. {cure}", number)


def _measurements(text: str, follows_name: bool) -> tuple[int, list[Measurement]] | None:
    """The iterations, then the pairs of value and unit, with which `text` ends."""
    words = text.split()
    measurements = []
    while len(words) >= 3 and _NUMBER.fullmatch(words[-2]) and not _NUMBER.fullmatch(words[-1]):
        unit, printed = words.pop(), words.pop()
        measurements.append(Measurement(printed, unit))
    count = _COUNT.search(words[-1][-21:]) if measurements else None
    # Go sets its numbers apart with tabs, which tells them from a benchmark's own output.
    is_result = "ns/op" in text or "\t" in text.strip() or (follows_name and len(words) == 1)
    is_split_number = len(words) > 1 and words[-2].isdigit()
    if count and is_result and "ns/op" not in words and not is_split_number:
        return int(count[0]), measurements[::-1]
    if "ns/op" in text:
        raise ValueError("expected the iterations, then pairs of a plain number and a unit")
    return None
