"""Print a point's raw output, and the command that repeats it."""

from __future__ import annotations

import argparse
import json
import sys
from typing import TYPE_CHECKING

from benchsweep import wording
from benchsweep.cli.project_arguments import add_point_arguments, select_launches

if TYPE_CHECKING:
    from benchsweep.store.records import Launch

EXAMPLE = "benchsweep log transpose variant=blocked size=1024"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_point_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from benchsweep.measure.recipe import repeat_command
    from benchsweep.store.reader import LaunchReader

    workspace, found = select_launches(args)
    with LaunchReader(workspace.store, workspace.index) as reader:
        for point, entries in found:
            stored = wording.count(len(entries), "launch")
            _say(f"# {wording.point(point.params) or args.sweep}: {stored} stored. To repeat one:")
            _say(repeat_command(point.recipe))
            for number, entry in enumerate(entries, 1):
                _show(number, reader.read(entry))
            _say("")
    return 0


def _show(number: int, launch: Launch) -> None:
    took = "" if launch.seconds is None else f" in {wording.quantity(launch.seconds, 's')}"
    _say(f"\n## launch {number}, sitting {launch.sitting}: {launch.message or 'ok'}{took}")
    timings = json.dumps(launch.timings).encode() if launch.timings else None
    streams = {
        "": launch.stdout,
        "stderr": launch.stderr,
        "{log}": launch.log,
        "times in ns": timings,
    }
    for name, data in streams.items():
        if data:
            if name:
                _say(f"### {name}")
            sys.stdout.buffer.write(data if data.endswith(b"\n") else data + b"\n")


def _say(text: str) -> None:
    sys.stdout.buffer.write(f"{text}\n".encode(errors="backslashreplace"))
