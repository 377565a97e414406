"""CSV, TSV and Parquet, with a column of measured values."""

from benchsweep.errors import UserError
from benchsweep.formats.options import UNIT_KEY, check_decimal, check_unit_and_metric
from benchsweep.formats.reader import Log, Options, Reader
from benchsweep.formats.results import Results

_TEXT_OPTIONS = ("value", "unit", "unit_column", "metric", "launch", "part", "phase", "decimal")


def read(log: Log, results: Results) -> None:
    from benchsweep.formats.readers.table.entries import table_entries

    log.options = {"value": "value", **log.options}
    if block := table_entries(log, results):
        results.blocks.append(block)


def check(options: Options) -> None:
    if ("unit" in options) == ("unit_column" in options):
        raise UserError(
            "table never guesses a unit. Give either `unit: ms` (or ns, us, s), or `unit_column`",
            UNIT_KEY,
        )
    if "unit" in options:
        check_unit_and_metric(options)
    if "phase" in options and "launch" not in options:
        raise UserError("`phase` needs `launch`, to group rows into launches", ("format", "phase"))
    check_decimal(options)


READER = Reader(
    read,
    recognises=lambda log: "value" in log.options,
    options={**dict.fromkeys(_TEXT_OPTIONS, str), "ignore": (str, list, tuple)},
    check=check,
)
