"""The rows of a table that are no results: further headers, titles, units, damaged rows."""

import re
from itertools import islice, takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.errors import UserError
from benchsweep.formats.parsing.delimited import Row
from benchsweep.formats.parsing.quantities import split_header
from benchsweep.formats.reader import CUT_SHORT, Log
from benchsweep.formats.readers.table.cells import Cells
from benchsweep.formats.results import Results
from benchsweep.formats.values import snake_case
from benchsweep.wording import count

_NUMERIC = re.compile(r"[-+]?[0-9][-+0-9.,eE ]*")
_TITLE_LINES = 3
_SEVERAL = (
    "The file holds several tables with different headings, which the parameter `table` keeps "
    "apart. If they repeat one measurement, add `table` to the format's `ignore`."
)


def keep_results(cells: Cells, value: int, log: Log, results: Results) -> None:
    """Leaves only the results in `cells`. Column `value` is a measured one."""
    if cells.is_binary:
        return
    if _starts_with_units(cells):
        reason = "it looks like a second header, of units"
        results.reject(int(cells.line[0]), ",".join(cells.row(0)), reason)
        cells.keep(np.arange(len(cells.line)) > 0)
    headers = [(cells.header_line, cells.names), *_further_headers(cells, value)]
    skipped = {line for line, _ in headers}
    headings: list[str] = []
    if len(headers) > 1:
        headings, titles = _headings(cells, headers, value, log)
        skipped |= titles
    cells.keep(~np.isin(cells.line, list(skipped)))
    if len(set(headings)) > 1 and "table" not in map(snake_case, cells.names):
        section = np.searchsorted([line for line, _ in headers], cells.line) - 1
        cells.names = [*cells.names, "table"]
        cells.columns.append(pa.array(headings).take(section))
        if "table" not in log.options.get("ignore", ()):
            results.warn(_SEVERAL, headers[1][0])
    _reject([row for row in cells.misfits if row[0] not in skipped], headers[0][1], log, results)


def _starts_with_units(cells: Cells) -> bool:
    """The first row has no number where the next has several. One alone could be a failure."""
    if len(cells.line) < 2:
        return False
    pairs = zip(cells.row(0), cells.row(1), strict=True)
    above = [first for first, second in pairs if _NUMERIC.fullmatch(second)]
    return sum(map(bool, above)) > 1 and not any(map(_NUMERIC.fullmatch, above))


def _further_headers(cells: Cells, value: int) -> list[Row]:
    names = {snake_case(name) for name in cells.names} - {""}
    wanted = snake_case(cells.names[value])

    def is_header(row: list[str]) -> bool:
        spelt = {snake_case(cell) for cell in row}
        in_place = row[value] if len(row) == len(cells.names) else ""
        is_named = snake_case(in_place) == wanted or (wanted in spelt and len(names & spelt) > 1)
        has_unit = split_header(in_place)[1] and row[0] and not re.search("[0-9] ", in_place)
        return bool(is_named or has_unit) and not any(map(_NUMERIC.fullmatch, row))

    wordy = np.flatnonzero(pc.match_substring_regex(cells.columns[value], r"^[^-+.0-9]"))
    rows = [(int(cells.line[at]), cells.row(at)) for at in wordy.tolist()]
    return sorted(row for row in rows + cells.misfits if is_header(row[1]))


def _headings(cells: Cells, headers: list[Row], value: int, log: Log) -> tuple[list[str], set[int]]:
    """What tells each table from the others, and the lines of their titles."""
    lines = log.text.split("\n")
    first = [snake_case(name) for name in cells.names]
    # Some tools put a table's title in place of the first column's name.
    same_from = 1 if value else 0
    for line, names in headers:
        if [snake_case(name) for name in names][same_from:] != first[same_from:]:
            raise UserError(
                f"line {line} starts another table, with other columns than those on line "
                f"{headers[0][0]}. Give each table a file of its own"
            )
    if any(snake_case(names[0]) != first[0] for _, names in headers):
        cells.names = ["param_name" if "name" in first else "name", *cells.names[1:]]
        return [names[0] for _, names in headers], set()
    with_value = set(cells.line[np.asarray(pc.not_equal(cells.columns[value], ""))].tolist())
    return _titles(lines, [line for line, _ in headers], with_value)


def _titles(lines: list[str], headers: list[int], rows: set[int]) -> tuple[list[str], set[int]]:
    """The nearest lines above the headers in which they differ, and all lines up to those."""

    def above(header: int) -> list[int]:
        before = takewhile(lambda at: at not in rows, range(header - 1, 0, -1))
        return list(islice((at for at in before if re.search(r"\w", lines[at - 1])), _TITLE_LINES))

    found = list(map(above, headers))
    # Where one has no title, a line above another may be a remark on the table before it.
    if not all(found) and any(each and lines[each[-1] - 2].strip(" \t,;") for each in found):
        return [], set()
    for depth in range(_TITLE_LINES):
        titles = [lines[it[depth] - 1].strip(' \t,;"#') if it[depth:] else "" for it in found]
        if len(set(titles)) > 1 and (all(titles) or not depth):
            return titles, {at for each in found for at in each[: depth + 1]}
    return [], {each[0] for each in found if each}


def _reject(misfits: list[Row], names: list[str], log: Log, results: Results) -> None:
    lines = log.text.split("\n") if misfits else []
    named = max(at for at, name in enumerate(names) if name) + 1
    for number, cells in misfits:
        if "failed" in log.options and re.search(log.options["failed"], lines[number - 1]):
            continue
        reason = f"it has {count(len(cells), 'cell')}, and the header has {named}"
        results.reject(number, lines[number - 1], reason)
        if number == len(lines):
            results.warn(CUT_SHORT, number)
