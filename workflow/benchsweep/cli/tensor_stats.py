"""Write the statistics of .npy files as MindSpore's statistic.csv.

The files are read in chunks, so they may be larger than memory. A statistic.csv of any version of
MindSpore may be given too: its rows are copied in the current form.
"""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from benchsweep.errors import UserError
from benchsweep.files import write_atomically
from benchsweep.verify.answers import STATISTICS_FILE
from benchsweep.verify.statistics import COLUMNS, DEFAULT, canonical_names

if TYPE_CHECKING:
    from benchsweep.verify.statistic_csv import StatisticRow

EXAMPLE = "benchsweep tensor-stats out/*.npy --statistics 'max,avg,nan count' -o statistic.csv"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE.npy")
    parser.add_argument(
        "--statistics",
        default=",".join(DEFAULT),
        metavar="A,B",
        help=f"the columns, in order, from: {', '.join(COLUMNS)} (default: %(default)s)",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help=f"a file, or a folder for {STATISTICS_FILE} (default: standard output)",
    )


def run(args: argparse.Namespace) -> int:
    from benchsweep.verify.statistic_csv import format_statistics

    names = canonical_names(args.statistics.split(","))
    output = args.output / STATISTICS_FILE if args.output and args.output.is_dir() else args.output
    if output and (output.suffix == ".npy" or output.resolve() in map(Path.resolve, args.files)):
        raise UserError(f"the output would overwrite {output}. Name a new .csv file after -o.")
    rows = []
    for path in args.files:
        try:
            rows += _csv_rows(path, names) if path.suffix == ".csv" else [_npy_row(path, names)]
        except UserError as error:
            raise UserError(f"{path}: {error}.") from None
    text = format_statistics(rows, names)
    if output is None:
        sys.stdout.write(text)
    elif output.is_symlink() or (output.exists() and not output.is_file()):
        output.write_text(text)
    else:
        write_atomically(output, text)
    return 0


def _npy_row(path: Path, names: list[str]) -> "StatisticRow":
    from benchsweep.verify.chunks import NpyFile
    from benchsweep.verify.statistic_csv import StatisticRow
    from benchsweep.verify.tensors import chunk_statistics

    file = NpyFile(path)
    if not file.holds_numbers:
        raise UserError(f"its type, {file.dtype}, is not a number type. Save an array of numbers")
    return StatisticRow(
        op_type="npy",
        op_name=str(path).encode(errors="replace").decode(),
        data_size=file.size,
        data_type=file.dtype.name,
        shape=file.shape,
        statistics=chunk_statistics(file.chunks(in_order="md5" in names), names),
    )


def _csv_rows(path: Path, names: list[str]) -> list["StatisticRow"]:
    from benchsweep.verify.statistic_csv import read_statistics

    table = read_statistics(path)
    if missing := [name for name in names if name not in table.names]:
        raise UserError(
            f"it has no column for {missing[0]}. "
            f"Ask for those that it has: --statistics '{','.join(table.names)}'"
        )
    return table.rows
