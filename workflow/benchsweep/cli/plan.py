"""Say what is stored, what a run would measure and why, and about how long that would take."""

import argparse
from pathlib import Path

from benchsweep.cli.project_arguments import add_settings, project_of
from benchsweep.wording import count

EXAMPLE = "benchsweep plan config/config.yaml"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="CONFIG", help="as --configfile")
    add_settings(parser)


def run(args: argparse.Namespace) -> int:
    from benchsweep.engine.graph import Planner
    from benchsweep.plan.explanation import explain

    args.configfile = args.file or args.configfile
    planner = Planner(project_of(args))
    texts = []
    for name, jobs in planner.sweeps.items():
        if jobs.measured:
            texts.append("\n".join(explain(jobs.measured, planner.pending(name), planner.index)))
        else:
            source = " and ".join(jobs.sweep.combine or ()) or count(len(jobs.logs), "file")
            texts.append(f"{name}: reads {source}. Nothing to measure.")
    print("\n\n".join(texts))
    return 0
