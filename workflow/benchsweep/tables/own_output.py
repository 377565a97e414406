"""Tells benchsweep's own output from logs, so that a wide glob does not read it back."""

import os
from pathlib import Path

from benchsweep.workspace import BY_SWEEP

_OF_TABLES = ("rejects.csv", "sweep.json", "summary.parquet", "samples.parquet", "reported.parquet")


def is_stray_output(path: str, pattern: str, start: str, results: Path | None) -> bool:
    """Whether `pattern`, whose wildcards begin in the folder `start`, met output by accident.

    `results` is the running project's folder. Other projects' output is often named on purpose.
    """
    file = Path(os.path.realpath(path))
    if not (folder := _output_folder(file)):
        return False
    if results and folder.parent == results.resolve():
        return not Path(start).resolve().is_relative_to(folder)
    return file.is_file() and {folder.name, file.name}.isdisjoint(Path(pattern).parts)


def _output_folder(file: Path) -> Path | None:
    """The outermost folder or file around `file` that benchsweep made."""
    for inner in (file, *file.parents):
        root, sweep = inner.parent.parent, inner.name
        if inner.parent.name in BY_SWEEP and (
            (root / "parsed" / sweep).is_dir() or (root / "tables" / sweep / "sweep.json").exists()
        ):
            return inner.parent
    if file.name in ("report.html", "report.md") and _holds_results(file.parent):
        return file
    folder = file.parent
    is_profile = folder.name == "profiles" and file.suffix == ".json"
    is_stored = folder.name == "raw" and (file.suffix == ".jsonl" or file.name == "VERSION")
    if (is_profile and _holds_results(folder.parent)) or (
        is_stored and (folder / "VERSION").exists()
    ):
        return folder
    # As `benchsweep read -o` leaves them.
    return folder if file.name in _OF_TABLES and (folder / "sweep.json").exists() else None


def _holds_results(folder: Path) -> bool:
    return (folder / ".work").is_dir() or any(folder.glob("tables/*/sweep.json"))
