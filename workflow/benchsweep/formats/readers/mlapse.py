"""mlapse's CSV report and console output: one line an iteration, in whole milliseconds."""

import re

from benchsweep.formats.options import check_time_unit
from benchsweep.formats.reader import CUT_SHORT, UNENDED, Log, Reader
from benchsweep.formats.results import Entry, Results
from benchsweep.formats.values import printed_step

_PHASE = r'^[ \t"]*(?P<phase>WARMUP|STEADY|RECORD)\b[ "]*'
_CSV = r"[,;\t]"
_CONSOLE = r"\[(?P<index>\d{1,9})(?:/(?P<planned>\d{1,9})\] *-)?"
_START = re.compile(f"{_PHASE}(?:{_CSV}|{_CONSOLE})", re.IGNORECASE | re.MULTILINE)
_VALUE = re.compile(
    r'[ \t"]*+(-?[0-9]++(?:[.,][0-9]++)?(?:e[-+][0-9]{1,3})?|nan|-?inf) *+(?P<ms>ms)?[ \t",;]*+',
    re.IGNORECASE | re.ASCII,
)
_AMBIGUOUS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_LIKE_A_RESULT = re.compile(r'[^\s,;]*+[,;\t][ "]*+[0-9.]++"?|\S++ \[[0-9/]++\] - \S++')
_FAILURES = ("run failed", "INVALID OPTION")


def read(log: Log, results: Results) -> None:
    unit = log.options.get("unit", "ms")
    runs: list[Entry] = []
    missing, unended = 0, log.unended_line
    for number, line in log.lines():
        if not (start := _START.match(line)):
            if line.lstrip().startswith(_FAILURES):
                launch = max(len(runs) - 1, 0)
                results.add(Entry({}, line=number, launch=launch, status="failed", message=line))
            elif _LIKE_A_RESULT.fullmatch(line.strip()):
                results.reject(number, line, "its phase is not WARMUP, STEADY or RECORD")
            continue
        value = _VALUE.fullmatch(line, start.end())
        if not value or _AMBIGUOUS.fullmatch(value[1]):
            results.reject(
                number, line, f"'{line[start.end() :].strip()[:40]}' is not a plain number"
            )
            continue
        if number == unended and line[-1].isdigit():
            results.warn(UNENDED, number)
        warm = start["phase"].upper() == "WARMUP"
        # Reports get concatenated, and only a new process warms up again.
        if not runs or (warm and runs[-1].steady):
            spelt = "ms" if value["ms"] else unit
            runs.append(Entry({}, [], spelt, number, [], launch=len(runs), resolution=1.0))
        run, text = runs[-1], value[1].replace(",", ".")
        samples = run.warmup if warm else run.steady
        assert isinstance(samples, list)
        samples.append(float(text))
        run.resolution = min(run.resolution, printed_step(text))
        missing = int(start["planned"] or 0) - int(start["index"] or 0)
    if missing > 0:
        results.warn(CUT_SHORT)
    results.entries.extend(runs)


READER = Reader(
    read,
    recognises=lambda log: bool(_START.search(log.head)),
    options={"unit": str},
    check=check_time_unit,
)
