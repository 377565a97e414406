"""Reads the command line and hands over to a subcommand."""

import argparse
import importlib
import importlib.util
import os
import sys
from collections.abc import Sequence

from benchsweep.errors import UserError

COMMANDS = ("init", "run", "plan", "read", "log", "forget", "reformat", "tensor-stats")
COMMANDS += ("calibrate", "cost")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="benchsweep")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in COMMANDS:
        if not importlib.util.find_spec(f"benchsweep.cli.{name.replace('-', '_')}"):
            continue
        command = importlib.import_module(f"benchsweep.cli.{name.replace('-', '_')}")
        subparser = subparsers.add_parser(name, help=command.__doc__.splitlines()[0])
        command.add_arguments(subparser)
        subparser.set_defaults(handler=command.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    try:
        return int(args.handler(args))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (UserError, OSError) as error:
        print(f"benchsweep: {error}", file=sys.stderr)
        return 1
