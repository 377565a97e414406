"""Nsight Compute's CSV: long (--page details), wide (--page raw), or --print-summary.

A kernel's invocations in one process are iterations of one launch.
"""

import re
from dataclasses import dataclass, field

from benchsweep.formats.parsing.delimited import plain_number
from benchsweep.formats.parsing.exports import CsvRow, Export, each_row
from benchsweep.formats.reader import Log, Reader
from benchsweep.formats.results import Entry, Reported, Results
from benchsweep.formats.units import default_metric
from benchsweep.formats.values import printed_step, snake_case

# ncu groups thousands, and prints two decimals or none.
_LONG = Export(
    ("kernel_name", "metric_name", "metric_unit"), "metric_value|average", ".", "metric_value"
)
_WIDE = Export(("kernel_name", r"[a-z0-9]+__[\w.]+"), r".*_(?:sum|avg|ratio|elapsed|active)", ".")
_DURATIONS = ("Duration", "gpu__time_duration.sum", "gpu__time_duration.avg")
_SHAPE = {
    **dict.fromkeys(("Grid Size", "launch__grid_size"), "grid_size"),
    **dict.fromkeys(("Block Size", "launch__block_size"), "block_size"),
}
_SCALED = re.compile(r"([KMGT])((?:byte/(?!s$|second$).*|hz))")
_SUMMARY = {"mean": "average", "min": "minimum", "max": "maximum"}


@dataclass
class _Invocation:
    kernel: str
    process: tuple[int, str]
    #: `grid_size`, `block_size`, `device`, `process` and `nvtx_range`, as far as the log says.
    shape: dict[str, str]
    entries: dict[str, Entry] = field(default_factory=dict)


def read(log: Log, results: Results) -> None:
    invocations: dict[tuple[object, ...], _Invocation] = {}
    units: dict[int, dict[str, str]] = {}

    def invocation(row: CsvRow) -> _Invocation:
        cells = row.cells
        shape = {key: cells[key] for key in (*_SHAPE.values(), "device") if key in cells}
        shape["process"] = cells.get("process_name", "")
        shape["nvtx_range"] = "".join(cell for key, cell in cells.items() if "_range_pl_" in key)
        new = _Invocation(cells["kernel_name"], (row.export, cells.get("process_id", "")), shape)
        return invocations.setdefault(
            (new.kernel, new.process, cells.get("id"), *shape.values()), new
        )

    def read_long(row: CsvRow) -> None:
        if name := row.cells["metric_name"]:
            column = "metric_value" if "metric_value" in row.cells else "average"
            _add(invocation(row), row, column, name, row.cells["metric_unit"])

    def read_wide(row: CsvRow) -> None:
        if not row.cells["kernel_name"]:
            units[row.export] = row.cells
            return
        if row.export not in units:
            raise ValueError("the row of units below the header is missing")
        for column, name in row.labels.items():
            try:
                if "__" in name and not name.startswith("device__"):
                    _add(invocation(row), row, column, name, units[row.export][column])
            except ValueError as error:
                results.reject(row.line, row.text, f"in {name}, {error}")

    is_long = _LONG.find(log.text)
    each_row(log, results, _LONG if is_long else _WIDE, read_long if is_long else read_wide)
    for number, line in log.lines():
        if line.startswith("==ERROR=="):
            results.warn(f"ncu met an error, so kernels may be missing: {line[10:200]}", number)
    _add_entries(list(invocations.values()), results)


def _add(invocation: _Invocation, row: CsvRow, column: str, name: str, unit: str) -> None:
    if name in _SHAPE:
        invocation.shape.setdefault(_SHAPE[name], row.cells[column])
        return
    # Two sections may use one name, once for a share of the peak.
    label = name if "__" in name else snake_case(name) + "_percent" * (unit == "%")
    entry = Entry({}, (), unit, row.line, metric="time" if name in _DURATIONS else label)
    cell = row.cells.get(column, "")
    if entry.metric != "time" and not cell.removeprefix("-")[:1].isdigit():
        return  # Some metrics are words, such as n/a or CachePreferNone.
    if entry.metric == "time" and default_metric(unit) != "time":
        raise ValueError(f"'{unit[:40]}' is not a unit of time")
    # A metric may list its instances after their sum, and nanoseconds have no three decimals.
    is_grouped = unit in ("ns", "nsecond") and re.fullmatch(r"[0-9]{1,3}\.[0-9]{3}", cell)
    text = plain_number(cell.partition(" (")[0], "," if is_grouped else row.decimal)
    factor = 1.0
    if scaled := _SCALED.fullmatch(unit):
        factor, entry.unit = 1000.0 ** " KMGT".index(scaled[1]), scaled[2]
    if column == "average":
        printed = {key: row.number(c) * factor for key, c in _SUMMARY.items() if c in row.cells}
        entry.reported = Reported(**printed)
    else:
        entry.steady, entry.resolution = [float(text) * factor], printed_step(text) * factor
    invocation.entries.setdefault(entry.metric, entry)


def _add_entries(invocations: list[_Invocation], results: Results) -> None:
    """A kernel's shape becomes parameters only where it tells two of its invocations apart."""
    first: dict[tuple[str, str], str] = {}
    telling = {
        key
        for each in invocations
        for key, value in each.shape.items()
        if first.setdefault((each.kernel, key), value) != value
    }
    launches: dict[object, int] = {}
    for each in invocations:
        params = {"kernel": each.kernel} | {key: each.shape.get(key) for key in sorted(telling)}
        for entry in each.entries.values():
            entry.params, entry.launch = params, launches.setdefault(each.process, len(launches))
            results.add(entry)


READER = Reader(read, recognises=lambda log: bool(_LONG.find(log.head) or _WIDE.find(log.head)))
