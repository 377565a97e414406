"""Say which command is fastest, and how sure that is.

The commands take turns until the verdict is clear or a tie, or the budget is spent. Ctrl-C prints
the result so far. If one has shell syntax, all run in a shell. Options are spelt as in hyperfine.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchsweep.cli.option_words import with_options
from benchsweep.errors import UserError

if TYPE_CHECKING:
    from benchsweep.config.project import Project

EXAMPLE = "benchsweep compare 'gzip -1 <data' 'gzip -6 <data'"

_SWEEP = "compare"
_HEADER = "# Written by `benchsweep compare` ({}). Edit it, and run `benchsweep run`.\n"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("commands", nargs="+", metavar="COMMAND")

    def add(names: str, metavar: Any, text: str, **more: Any) -> None:
        parser.add_argument(*names.split(), metavar=metavar, help=text, **more)

    repeated: dict[str, Any] = {"action": "append", "default": []}
    add("-n --command-name", "NAME", "give it once for each command", **repeated)
    add(
        "-L --parameter-list",
        ("NAME", "A,B"),
        "fills {NAME}. One command's values compete; with several, each value has its own winner",
        nargs=2,
        **repeated,
    )
    add("-P --parameter-scan", ("NAME", "MIN", "MAX"), "the same, for a range", nargs=3, **repeated)
    add("-D --parameter-step-size", "STEP", "for -P (1)", default="1")
    add("-s --setup", "CMD", "run before any timing; before each launch if it has a {NAME}")
    add("-p --prepare", "CMD", "run before each launch; one, or one for each command", **repeated)
    add("-C --conclude", "CMD", "run after each launch; likewise", **repeated)
    add("-c --cleanup", "CMD", "run at the end")
    add("-w --warmup", "N", "untimed launches of each command, first (0)", type=int, default=0)
    add("--budget", "TIME", "the most to spend on measuring (30s)")
    add("-r --runs --launches", "N", "exactly this many launches of each", type=int)
    add("-m --min-runs", "N", "race from this many launches", type=int)
    add("-M --max-runs", "N", "race up to this many", type=int)
    add("--timeout", "TIME", "the limit for one launch (10min)")
    add("--margin", "PERCENT", "a difference too small to matter (2%%)")
    add("--pin", "CORES", "hold the commands to this many cores", type=int)
    add("-S --shell", "SHELL", "none, or default to use a shell in any case", choices=_SHELLS)
    parser.add_argument("-N", dest="shell", action="store_const", const="none", help="--shell=none")
    parser.add_argument(
        "-i", "--ignore-failure", action="store_true", help="accept any exit status"
    )
    add("--export-markdown", "FILE", "write the result there too", type=Path)
    add("-o", "DIR", "leave a project there, to grow into a sweep", type=Path, dest="folder")


_SHELLS = ("none", "default", "bash")


def run(args: argparse.Namespace) -> int:
    from benchsweep.cli.compare_config import cleanups, sweep_for

    sweep = sweep_for(args)
    try:
        if args.folder:
            return _compare(_leave_project(sweep, args.folder), args)
        with tempfile.TemporaryDirectory() as results:
            # Nothing is kept, so nothing can go stale.
            config = {"results": results, "unwatched": ["**"], "sweeps": {_SWEEP: sweep}}
            return _compare(_checked(config), args)
    finally:
        for line in cleanups(args):
            subprocess.run(line, shell=True, check=False, stdout=subprocess.DEVNULL)


def _compare(project: Project, args: argparse.Namespace) -> int:
    from benchsweep import pipeline

    try:
        failures = pipeline.run(project, skip=pipeline.DRAWING).failures
        is_interrupted = any(failure.kind == "interruption" for failure in failures)
    except KeyboardInterrupt:
        is_interrupted = True
    if is_interrupted:
        print("Interrupted. This is the result so far.", file=sys.stderr)
        failures = pipeline.run(project, skip=pipeline.MEASURING + pipeline.DRAWING).failures
        if failures:
            print("No launch had succeeded.", file=sys.stderr)
            return 130
    for failure in failures:
        if failure.kind != "verdict":
            raise UserError(failure.message)
    _show(project, args)
    return 130 if is_interrupted else int(bool(failures))


def _show(project: Project, args: argparse.Namespace) -> None:
    from benchsweep.decide.advice.splits import NO_RIVAL
    from benchsweep.decide.selection import Selection
    from benchsweep.report.account import account_of
    from benchsweep.report.markdown import markdown_report
    from benchsweep.report.results import SweepResults
    from benchsweep.report.terminal import closing_text
    from benchsweep.tables.model import Tables

    folder = project.workspace.tables(_SWEEP)
    selection = Selection.load(folder)
    # To time a single command is no mistake.
    alone = f"{NO_RIVAL}, because"
    selection.warnings = [it for it in selection.warnings if not it.startswith(alone)]
    results = [account_of(SweepResults(_SWEEP, Tables.load(folder), selection))]
    print(with_options(closing_text(results)), end="")
    if args.export_markdown:
        args.export_markdown.write_text(with_options(markdown_report(results)), encoding="utf-8")
    if args.folder:
        print(f"\nFor figures and a report: cd {shlex.quote(str(args.folder))} && benchsweep run")


def _checked(config: dict[str, Any]) -> Project:
    from benchsweep.config.loader import Document
    from benchsweep.config.project import project_from

    try:
        return project_from(Document(Path("options"), config), {})
    except UserError as error:
        # The options have the names of the keys that they set.
        raise UserError(
            f"--{str(error).partition(f'{_SWEEP}.')[2].removeprefix('compare.')}"
        ) from None


def _leave_project(sweep: dict[str, Any], folder: Path) -> Project:
    from benchsweep.config.location import DEFAULT_CONFIG
    from benchsweep.config.project import load_project
    from benchsweep.config.writer import as_yaml
    from benchsweep.files import digest, write_atomically

    workdir = os.path.relpath(Path.cwd(), folder.resolve())
    config = ({} if workdir == os.curdir else {"workdir": workdir}) | {"sweeps": {_SWEEP: sweep}}
    _checked({"sweeps": config["sweeps"]})
    path, text = folder / DEFAULT_CONFIG, as_yaml(config)
    if path.exists():
        header, _, body = path.read_text(errors="replace").partition("\n")
        if f"{header}\n" != _HEADER.format(digest(body)[:8]):
            raise UserError(f"{path} has been edited, and nothing was written. Name a new folder.")
    write_atomically(path, _HEADER.format(digest(text)[:8]) + text)
    with contextlib.chdir(folder):
        return load_project(None, {})
