"""Run the workflow in this folder: measure what is missing, and report.

Options after the config go to Snakemake, such as -n for a dry run, --config retry=failed, or
--workflow-profile slurm.
"""

import argparse
import os
import sys

from benchsweep import bundled

EXAMPLE = "benchsweep run bench.yaml --config machine=laptop"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "benchsweep run [CONFIG] [snakemake options]"
    parser.add_argument("words", nargs="*", metavar="CONFIG", help="default: config/config.yaml")


def run(args: argparse.Namespace) -> int:
    from pathlib import Path

    from benchsweep.config.loader import load_yaml

    words: list[str] = args.words
    snakefile = bundled.snakefile()
    config = []
    if words and not words[0].startswith("-"):
        # Snakemake would load it first, and its error names no line.
        load_yaml(Path(words[0]))
        config, words = ["--configfile", words[0]], words[1:]
    # `profiles/slurm` names the bundled profile, unless this folder has its own.
    words = [
        str(snakefile.parent / word)
        if word.startswith("profiles/") and not os.path.exists(word)
        else word
        for word in words
    ]
    os.execv(
        sys.executable,
        [sys.executable, "-P", "-m", "snakemake", *config, f"--snakefile={snakefile}", *words],
    )
