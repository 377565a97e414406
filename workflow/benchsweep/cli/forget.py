"""Set bad launches aside, so that the next run measures them again. Nothing is deleted."""

import argparse

from benchsweep.cli.project_arguments import add_point_arguments, select_launches
from benchsweep.errors import UserError
from benchsweep.wording import count

EXAMPLE = "benchsweep forget transpose size=4096"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_point_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from benchsweep.store.writer import set_aside

    workspace, found = select_launches(args)
    entries = [entry for _, its in found for entry in its]
    if not entries:
        raise UserError("no stored launch matches, so none was set aside.")
    marker = set_aside(workspace.store, entries, "forget")
    points = count(sum(bool(its) for _, its in found), "point")
    print(
        f"Set aside {count(len(entries), 'launch')} of {points}. The next run measures them again."
    )
    print(f"To undo this, remove {marker}")
    return 0
