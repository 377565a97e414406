"""Reads the command line and hands over to a subcommand."""

import argparse
import atexit
import gc
import importlib
import io
import os
import re
import sys
from collections.abc import Sequence

from benchsweep.errors import UserError, closest, describe_error, suggest

GROUPS = {
    "to get a verdict": ("compare", "diff", "init", "run"),
    "to look after a project": ("plan", "log", "forget", "read"),
    "special tools": ("calibrate", "cost", "reformat", "tensor-stats"),
}
COMMANDS = tuple(name for names in GROUPS.values() for name in names)


def build_parser() -> argparse.ArgumentParser:
    modules = {
        name: importlib.import_module(f"benchsweep.cli.{name.replace('-', '_')}")
        for name in COMMANDS
    }
    summaries = {name: (it.__doc__ or "").partition("\n")[0] for name, it in modules.items()}
    listing = "".join(
        f"\n\n{title}:" + "".join(f"\n  {name:14}{summaries[name]}" for name in names)
        for title, names in GROUPS.items()
    )
    parser = argparse.ArgumentParser(
        prog="benchsweep",
        usage="benchsweep [-h] [--version] COMMAND ...",
        description=f"Which implementation is fastest, and how sure is that?{listing}",
        epilog="examples:\n" + "\n".join(f"  {it.EXAMPLE}" for it in modules.values()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(
        metavar="COMMAND", required=True, prog="benchsweep", help=argparse.SUPPRESS
    )
    for name, command in modules.items():
        subparser = subparsers.add_parser(
            name,
            description=command.__doc__,
            epilog=f"example:\n  {command.EXAMPLE}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        command.add_arguments(subparser)
        subparser.set_defaults(handler=command.run, parser=subparser)
    return parser


class _Version(argparse.Action):
    """Looks the version up only when asked, since that takes longer than all of --help."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"benchsweep {version('benchsweep')}")
        parser.exit()


def _parse(words: list[str]) -> argparse.Namespace:
    parser = build_parser()
    if not words:
        parser.exit(2, parser.format_help())
    if words[0] == "help":
        words = [*words[1:2], "--help"]
    if not words[0].startswith("-") and words[0] not in COMMANDS:
        parser.error(f"there is no command '{words[0]}'. {suggest(words[0], COMMANDS)}")
    args, rest = parser.parse_known_args(words)
    # argparse ends a list of `key=value`, or of commands, at the first option.
    listed = vars(args).get("values", vars(args).get("commands"))
    if listed is not None and not any(word.startswith("-") for word in rest):
        listed += rest
    elif rest:
        own = args.parser
        own.exit(2, f"{own.prog}: unrecognized arguments: {' '.join(rest)}. {_cure(rest, own)}\n")
    return args


def _cure(rest: list[str], parser: argparse.ArgumentParser) -> str:
    option = next((word.partition("=")[0] for word in rest if word.startswith("-")), "")
    if option.startswith("--") and (
        meant := closest(option, re.findall(r"--[\w-]+", parser.format_help()))
    ):
        return f"Did you mean '{meant}'?"
    quoting = "A command or a glob goes in quotes, as one argument."
    return f"{quoting} `{parser.prog} --help` lists the options."


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        # Imports make many objects and no garbage. Looking for some, on the way and again at exit,
        # took a quarter of a short command's time.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    words = list(sys.argv[1:] if argv is None else argv)
    # All after `run` is for Snakemake, whose options argparse would take for its own.
    if words[:1] == ["run"] and words[1:] not in ([], ["-h"], ["--help"]):
        words.insert(1, "--")
    args = _parse(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return int(args.handler(args))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (UserError, OSError) as error:
        print(f"benchsweep: {describe_error(error)}", file=sys.stderr)
        return 1
