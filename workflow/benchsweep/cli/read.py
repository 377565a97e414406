"""Read logs into a table on the terminal, or into Parquet files, with no config."""

import argparse
import sys
from pathlib import Path

from benchsweep import wording
from benchsweep.cli.format_arguments import add_format_arguments, format_options
from benchsweep.errors import UserError

EXAMPLE = "benchsweep read 'logs/{gpu}.csv' --format gridbench --unit us -o tables"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="a log, a glob, a path with {wildcards}, or - for standard input",
    )
    add_format_arguments(parser)
    parser.add_argument("--strict", action="store_true", help="fail on a damaged line")
    parser.add_argument("--all", action="store_true", help="print every series, however many")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help="write samples and summary here"
    )


def run(args: argparse.Namespace) -> int:
    from benchsweep.tables.normalise import normalise_lazily
    from benchsweep.tables.reading import read_records

    reading = None
    if args.strict:
        from benchsweep.config.sections import Reading

        reading = Reading(strict=True)
    tables, samples = normalise_lazily(
        read_records(args.files, args.format, format_options(args)), reading, "default"
    )
    summary = tables.summary
    if args.output:
        tables.save(args.output, samples)
        print(f"Wrote {wording.count(len(summary), 'series')} to {args.output}.")
    else:
        from benchsweep.tables.listing import listing

        print(listing(tables, show_all=args.all))
    for warning in tables.info.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    if not tables.has_usable_series:
        raise UserError(f"no series has a usable number. The first: {summary['message'][0]}")
    return 0
