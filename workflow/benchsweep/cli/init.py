"""Write a small project to edit."""

import argparse
import shlex
from pathlib import Path

from benchsweep import bundled
from benchsweep.errors import UserError

EXAMPLE = "benchsweep init my-benchmarks"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(), metavar="DIR", help="default: this folder"
    )


def run(args: argparse.Namespace) -> int:
    from benchsweep.config.location import DEFAULT_CONFIG
    from benchsweep.config.schema import schema_text
    from benchsweep.files import write_atomically

    starter, config = bundled.PACKAGE / "starter", args.folder / DEFAULT_CONFIG
    files = {config: starter / "config.yaml", args.folder / "bench.py": starter / "bench.py"}
    for path in filter(Path.exists, files):
        raise UserError(f"{path} exists, and nothing was written. Name a new folder.")
    for path, source in files.items():
        write_atomically(path, source.read_bytes())
    write_atomically(config.with_name("config.schema.json"), schema_text())
    if not (ignored := args.folder / ".gitignore").exists():
        write_atomically(ignored, "/results/\n.snakemake/\n__pycache__/\n")
    print(f"Wrote {' and '.join(map(str, files))}. Next:\n")
    if args.folder != Path():
        print(f"  cd {shlex.quote(str(args.folder))}")
    print("  benchsweep run")
    return 0
