"""Apache SystemDS's `-stats` output: the whole execution, and each opcode as a part."""

import re
from collections.abc import Iterator

from benchsweep.formats.reader import CUT_SHORT, Log, Reader
from benchsweep.formats.results import Entry, Results

_START = re.compile(r"^SystemDS Statistics:", re.MULTILINE)
# Always three decimals, after whichever separator the JVM's locale has.
_SECONDS = r"(?P<whole>\d{1,12}|\d{1,3}(?:[,.'’\u00a0\u202f]\d{3}){1,3})[.,](?P<fraction>\d{3})"
_TOTAL = re.compile(rf"Total (?P<name>execution|compilation|elapsed) time:(?:\s+{_SECONDS} sec)?")
_HEADING = re.compile(r"\s*#\s+Instruction\s")
_ROW = re.compile(rf"\s*\d+\s+(?P<name>\S+)\s+{_SECONDS}\s+(?P<count>\d{{1,18}})(?:\s.*)?")
_RESOLUTION = 1e-3


def read(log: Log, results: Results) -> None:
    details = log.options.get("details", False)
    lines = list(log.lines())
    starts = [index for index, (_, text) in enumerate(lines) if _START.match(text)]
    for launch, (start, end) in enumerate(zip(starts, [*starts[1:], None], strict=False)):
        block = lines[start:end]
        entries = [*_totals(block, results), *_heavy_hitters(block, results)]
        if not any(entry.part == "total" and entry.metric == "time" for entry in entries):
            results.warn(CUT_SHORT, block[0][0])
        for entry in entries:
            if details or entry.metric == "time":
                entry.launch = launch
                results.add(entry)


def _time(match: re.Match[str], line: int, part: str, metric: str = "time") -> Entry:
    seconds = float(re.sub(r"\D", "", match["whole"]) + "." + match["fraction"])
    return Entry({}, [seconds], "s", line, part=part, metric=metric, resolution=_RESOLUTION)


def _totals(block: list[tuple[int, str]], results: Results) -> Iterator[Entry]:
    for number, text in block:
        if not (match := _TOTAL.match(text)):
            continue
        if match["whole"]:
            metric = "time" if match["name"] == "execution" else f"{match['name']}_time"
            yield _time(match, number, "total", metric)
        else:
            results.reject(number, text, "expected seconds with three decimals")


def _heavy_hitters(block: list[tuple[int, str]], results: Results) -> Iterator[Entry]:
    heading = next((index for index, line in enumerate(block) if _HEADING.match(line[1])), None)
    if heading is None:
        return
    name_column = block[heading][1].index("Instruction")
    rows: list[tuple[int, re.Match[str], list[str]]] = []
    pieces: list[str] = []
    for number, text in block[heading + 1 :]:
        if row := _ROW.fullmatch(text):
            pieces = [row["name"]]
            rows.append((number, row, pieces))
        elif not text.strip():
            break
        elif text[:name_column].isspace() and len(text.split()) == 1:
            pieces.append(text.strip())  # A long name wraps.
        else:
            pieces = []
            results.reject(number, text, "expected a rank, an opcode, seconds and a count")
    for number, row, pieces in rows:
        part = "".join(pieces)
        # A script's function may have the name that stands for the whole.
        part = "total()" if part == "total" else part
        yield _time(row, number, part)
        yield Entry({}, [float(row["count"])], "", number, part=part, metric="count")


READER = Reader(
    read,
    # The statistics come last, after a plan and all that the script printed.
    recognises=lambda log: b"SystemDS Statistics:" in log.data or bool(_START.search(log.head)),
    options={"details": bool},
)
