"""Say what is stored, what a run would measure and why, and about how long that would take."""

import argparse
import gc
import sys
from pathlib import Path

from benchsweep.cli.project_arguments import add_settings, project_of
from benchsweep.wording import count

EXAMPLE = "benchsweep plan config/config.yaml"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="CONFIG", help="as --configfile")
    add_settings(parser)


def run(args: argparse.Namespace) -> int:
    from benchsweep.engine.graph import Planner
    from benchsweep.plan.jobs.allocations import describe, exceeded_cap
    from benchsweep.plan.remaining.explanation import explain

    args.configfile = args.file or args.configfile
    # A plan is millions of objects and no garbage.
    gc.set_threshold(1_000_000)
    planner = Planner(project_of(args))
    texts, allocations = [], []
    for name, jobs in planner.sweeps.items():
        if not jobs.measured:
            source = " and ".join(jobs.sweep.combine or ()) or count(len(jobs.logs), "file")
            texts.append(f"{name}: reads {source}. Nothing to measure.")
            continue
        pending = planner.pending(name)
        lines = list(explain(jobs.measured, pending, planner.index))
        if pending.problems:
            with planner.project.blaming(name):
                own = [share for _, share in planner.batches(name, pending, on_cluster=True)]
            allocations += own
            if builds := sum(share.builds for share in own):
                lines.append(f"  builds: up to {builds:,}")
            lines.append(f"  on a cluster: {describe(own)}")
        texts.append("\n".join(lines))
    if over := exceeded_cap(allocations, planner.project.config.batches, on_cluster=True):
        texts.append(f"Over batches.{over[0]}: {over[1]}")
    print("\n\n".join(texts))
    for name, jobs in planner.sweeps.items():
        for doubt in jobs.doubts:
            print(f"warning: {name}: {doubt}", file=sys.stderr)
    return 0
