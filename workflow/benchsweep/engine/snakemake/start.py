"""Snakemake as `benchsweep run` starts it: the same program, but brief about a slip."""

import contextlib
import io
import re
import sys
from collections.abc import Callable
from typing import Any

from benchsweep.engine.snakemake import insides
from benchsweep.errors import closest

_USAGE = re.compile(r"usage: (.*)\n\S+: error: (.*)", re.DOTALL)


def _read_options(parse: Callable[[], Any]) -> Any:
    """Snakemake answers a typo with 130 lines of usage."""
    said = io.StringIO()
    try:
        with contextlib.redirect_stderr(said):
            return parse()
    finally:
        text = said.getvalue()
        if usage := _USAGE.search(text):
            text = f"benchsweep run: {usage[2].strip()}. {_cure(usage[2], usage[1])}\n"
        sys.stderr.write(text)


def _cure(error: str, usage: str) -> str:
    if setting := re.search(r"--(results|machine|retry)\b", error):
        return f"Write --config {setting[1]}={'failed' if setting[1] == 'retry' else '...'}"
    unknown = re.match(r"unrecognized arguments: (--[\w-]+)", error)
    if meant := unknown and closest(unknown[1], re.findall(r"--[\w-]+", usage)):
        return f"Did you mean '{meant}'?"
    return "See `benchsweep run --help`, and `snakemake --help` for all options."


if __name__ == "__main__":
    try:
        insides.run_command(_read_options)
    except KeyboardInterrupt:
        # Snakemake handles Ctrl-C only once it runs jobs.
        sys.exit(130)
