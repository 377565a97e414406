"""The arguments with which `read` and `diff` are told a format and its options."""

import argparse
from typing import Any

from benchsweep.errors import UserError


def add_format_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format", default="auto", metavar="F", help="a format's name (chosen by content)"
    )
    parser.add_argument("--unit", metavar="U", help="for a format that states none: ns, us, ms, s")
    parser.add_argument("--value", metavar="COLUMN", help="the measured column of a table")
    parser.add_argument(
        "--option",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="any other option of the format, such as ignore=min,max or result=REGEX",
    )


def format_options(args: argparse.Namespace) -> dict[str, Any]:
    options = {key: getattr(args, key) for key in ("unit", "value") if getattr(args, key)}
    for option in args.option:
        key, equals, value = option.partition("=")
        if not equals:
            raise UserError(f"write --option {option} as KEY=VALUE, such as launch=run")
        options[key] = value.split(",") if key == "ignore" else value
    return options
