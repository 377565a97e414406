"""Run the workflow in this folder: measure what is missing, and report.

Options after the config go to Snakemake, such as -n for a dry run, --config retry=failed, or
--workflow-profile slurm. With -p, Snakemake's own log is shown.
"""

import argparse
import itertools
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchsweep import bundled
from benchsweep.errors import UserError, suggest

EXAMPLE = "benchsweep run bench.yaml --config machine=laptop"

_START = "benchsweep.engine.snakemake.start"
_PROFILE_OPTIONS = ("--workflow-profile", "--profile")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "benchsweep run [CONFIG] [snakemake options]"
    parser.add_argument("words", nargs="*", metavar="CONFIG", help="default: config/config.yaml")


def run(args: argparse.Namespace) -> int:
    # -P keeps a user's `random.py` or `benchsweep/` from hiding the real one.
    os.execv(sys.executable, [sys.executable, "-P", "-m", _START, *arguments_for(args.words)])


def arguments_for(words: Sequence[str]) -> list[str]:
    """Snakemake's command line, from the words after `run`."""
    from benchsweep.config.location import load_config

    config = []
    if words and not words[0].startswith("-"):
        # Snakemake would load it first, and its error names no line.
        load_config(Path(words[0]))
        config, words = ["--configfile", words[0]], words[1:]
    options = list(_options(words))
    return [*config, f"--snakefile={bundled.snakefile()}", *_underlay(options), *options]


def _underlay(options: Sequence[str]) -> list[str]:
    """The bundled SLURM profile, if the project's own only adds to it, such as an account.

    By itself that one would name no executor, and Snakemake would measure on the login node.
    """
    from benchsweep.config.loader import load_yaml

    words = [piece for word in options for piece in word.split("=", 1)]
    own = Path("profiles/slurm")
    is_used = ("--workflow-profile", str(own)) in itertools.pairwise(words)
    if not is_used or "--profile" in words or "SNAKEMAKE_PROFILE" in os.environ:
        return []
    if any("executor" in (load_yaml(file).data or ()) for file in own.glob("*.yaml")):
        return []
    return [f"--profile={bundled.snakefile().parent / own}"]


def _options(words: Sequence[str]) -> Iterator[str]:
    for previous, word in zip(["", *words], words, strict=False):
        option, equals, value = word.partition("=")
        if previous in _PROFILE_OPTIONS:
            yield _profile(previous, word)
        elif option in _PROFILE_OPTIONS and equals:
            yield f"{option}={_profile(option, value)}"
        elif word.endswith((".yaml", ".yml")) and not equals and "--configfile" not in previous:
            # Snakemake would take it for a target, find it made, and succeed with nothing done.
            raise UserError(f"the config goes first: benchsweep run {word} [snakemake options]")
        else:
            yield word


def _profile(option: str, name: str) -> str:
    """`slurm` and `profiles/slurm` name the bundled profile, unless this folder has its own."""
    bundle = bundled.snakefile().parent
    # Snakemake looks a plain name after --profile up in the user's own settings.
    if name == "none" or (option == "--profile" and not name.startswith("profiles/")):
        return name
    for path in (Path(name), Path("profiles", name), bundle / name, bundle / "profiles" / name):
        if path.exists():
            return str(path)
    # Snakemake would go on without a profile, and measure on the login node.
    known = {path.name for folder in (Path(), bundle) for path in folder.glob("profiles/*/")}
    raise UserError(f"there is no profile '{name}'. {suggest(Path(name).name, known)}")
