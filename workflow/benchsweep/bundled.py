"""Finds the workflow's own files, in an installed wheel or in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parent


def snakefile() -> Path:
    """The Snakefile, with the folders `workflow` and `profiles` beside it."""
    installed = PACKAGE / "_workflow" / "Snakefile"
    return installed if installed.exists() else PACKAGE.parents[1] / "Snakefile"
