"""Say what is stored, what a run would measure and why, and about how long that would take."""

import argparse
from pathlib import Path

from benchsweep.cli.project_arguments import add_settings, project_of

EXAMPLE = "benchsweep plan config/config.yaml"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="CONFIG", help="as --configfile")
    add_settings(parser)


def run(args: argparse.Namespace) -> int:
    from benchsweep.plan.explanation import explain
    from benchsweep.plan.graph import Planner

    args.configfile = args.file or args.configfile
    planner = Planner(project_of(args))
    print("\n\n".join("\n".join(explain(planner, name)) for name in planner.sweeps))
    return 0
