"""Refuses set-ups and builds that overwrite one another's files: all run before any launch."""

import os
import re
from collections.abc import Iterator

from benchsweep.config import grid
from benchsweep.config.models import SweepConfig
from benchsweep.config.templates import TREE_SLOT, Template
from benchsweep.errors import UserError
from benchsweep.measure.command_words import in_lines
from benchsweep.plan.derived import DerivedSlots

_COMPILER_VARIABLE = re.compile(r"CC|CXX|FC|(C|CPP|CXX|F|LD|NVCC|RUST)FLAGS")


def check_builds_stay_apart(sweep: SweepConfig, derived: DerivedSlots) -> None:
    if sweep.build:
        lost = {slot.partition(":")[0] for slot in _lost_in_building(sweep, derived)}
        for name in sorted(lost.intersection(grid.varying(sweep.params))):
            raise UserError(
                f"each value of '{name}' is built before any is timed, so the last build would be "
                "timed for all. Write the product to {exe}, and run {exe}.",
                ("build",),
            )
    for name, path in _lost_in_setting_up(sweep, derived):
        if name in grid.varying(sweep.params):
            raise UserError(
                f"each value of '{name}' is set up before any is timed, so the last {path} would "
                f"be read by all. Put {{{name}}} into its name, or write it in `before`.",
                ("setup",),
            )


def _lost_in_setting_up(sweep: SweepConfig, derived: DerivedSlots) -> Iterator[tuple[str, str]]:
    """Parameters that change what is written to a file that a launch names, but not its name."""
    launch = in_lines("\n".join([*sweep.before, sweep.command or ""]))
    read = set(map(os.path.normpath, launch.paths)) - set(map(os.path.normpath, launch.products))
    for pipeline in re.split(r"[;\n]|&&", "\n".join(sweep.setup)):
        for path in map(os.path.normpath, in_lines(pipeline).products):
            if path in read and not path.startswith("/dev/"):
                names = _unnamed(Template(pipeline).names, Template(path).names, derived)
                yield from ((name, path) for name in sorted(names))


def _lost_in_building(sweep: SweepConfig, derived: DerivedSlots) -> set[str]:
    """Parameters that change what is built, but not which product a launch finds."""
    build, command = "\n".join(sweep.build), sweep.command or ""
    building, running = Template(build).names, Template(command).names
    writes_exe = "exe" in building
    for variable, text in sweep.env.items():
        compiles = _COMPILER_VARIABLE.fullmatch(variable)
        if compiles or re.search(rf"\$\{{?{variable}\b", build):
            building |= Template(text).names
        if not compiles:
            running |= Template(text).names
    read = set(map(os.path.normpath, in_lines(command).paths))
    # Each build of a revision has a checkout of its own.
    products = [
        path
        for path in map(os.path.normpath, in_lines(build).products)
        if (path in read or path.endswith(".so")) and not path.startswith(("/dev/", "{exe}"))
        if not TREE_SLOT.search(path)
    ]
    if products:
        return _unnamed(building, Template(" ".join(products)).names, derived)
    is_apart = writes_exe or sweep.function or any(":" in slot for slot in building & running)
    return set() if is_apart else _unnamed(building, running, derived)


def _unnamed(slots: set[str], named: set[str], derived: DerivedSlots) -> set[str]:
    return derived.sources(slots - named) - named
