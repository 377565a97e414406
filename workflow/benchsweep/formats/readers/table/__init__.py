"""CSV, TSV, Markdown, JSON and Parquet, with one or more columns of measured values."""

from benchsweep.errors import UserError
from benchsweep.formats.options import UNIT_KEY, check_decimal, check_expression
from benchsweep.formats.parsing import quantities
from benchsweep.formats.reader import Log, Options, Reader
from benchsweep.formats.results import Results

_MEASURED = {"value", "candidates", "metrics"}


def read(log: Log, results: Results) -> None:
    from benchsweep.formats.readers.table.entries import add_entries

    add_entries(log, _measured(log.options), results)
    if "candidates" in log.options:
        results.compare = quantities.BY_CANDIDATE


def _measured(options: Options) -> list[quantities.MeasuredField]:
    return quantities.measured(options, options.get("value") if _MEASURED & {*options} else "value")


def check(options: Options) -> None:
    if "unit" in options and "unit_column" in options:
        raise UserError("give either `unit` or `unit_column`, and not both", UNIT_KEY)
    if not (measured := _measured(options)):
        raise UserError("name the measured column, as in `value: time`", ("format",))
    quantities.check_unit(options, measured)
    if "phase" in options and "launch" not in options:
        raise UserError("`phase` needs `launch`, to group rows into launches", ("format", "phase"))
    if "failed" in options:
        check_expression(options, "failed")
    check_decimal(options)


READER = Reader(
    read,
    recognises=lambda log: bool(_MEASURED & {*log.options}),
    options={
        **dict.fromkeys(("value", "unit_column", "launch", "part", "phase"), str),
        "ignore": (str, list, tuple),
        **quantities.OPTIONS,
    },
    check=check,
)
