"""Turn a gridbench log into its established tidy CSV."""

import argparse
import os
import sys
from contextlib import nullcontext

from benchsweep import wording
from benchsweep.errors import UserError

EXAMPLE = "benchsweep reformat zs.csv -o zs-reformat.csv"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="the log, or - for standard input")
    parser.add_argument(
        "-o", "--output", metavar="OUT", default="-", help="the file to write (standard output)"
    )
    parser.add_argument(
        "-d",
        "--dirty",
        action="store_true",
        help="drop damaged rows; the others keep their numbers",
    )


def run(args: argparse.Namespace) -> int:
    from benchsweep.formats.compression import read_file
    from benchsweep.formats.readers.gridbench.tidy import sound_rows, tidy_csv

    name = "standard input" if args.input == "-" else args.input
    try:
        data, cut_short = read_file(args.input)
    except UserError as error:
        raise UserError(f"{name}: {error}") from None
    if (
        args.input != "-"
        and os.path.exists(args.output)
        and os.path.samefile(args.input, args.output)
    ):
        raise UserError(f"the output would replace the log {name}. Name another file")
    rows, damaged = sound_rows(data)
    del data

    problems = [f"{name} was cut short"] if cut_short else []
    if damaged:
        problems.append(
            f"{name} has {wording.count(len(damaged), 'damaged row')}, first on line "
            f"{damaged[0].line}: {damaged[0].reason}"
        )
    if not len(rows):
        raise UserError(". ".join([f"{name} holds no sound gridbench row", *problems]))
    for problem in problems:
        if not args.dirty:
            raise UserError(f"{problem}. With -d, the sound rows are written without the rest")
        print(f"warning: {problem}. Only the sound rows are written.", file=sys.stderr)
    with nullcontext(sys.stdout.buffer) if args.output == "-" else open(args.output, "wb") as file:
        file.writelines(tidy_csv(rows))
        file.flush()
    return 0
