"""Finds the workflow's own files, in an installed wheel or in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parent
JOB_SCRIPT = PACKAGE / "engine" / "__main__.py"
_IN_WHEEL = PACKAGE / "_workflow"


def is_checkout() -> bool:
    return not _IN_WHEEL.exists()


def snakefile() -> Path:
    """The Snakefile, with the folders `workflow` and `profiles` beside it."""
    return (PACKAGE.parents[1] if is_checkout() else _IN_WHEEL) / "Snakefile"
