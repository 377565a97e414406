"""Describes the answer that a launch left in its `{out}` folder.

A description is `{"version", "parts": {part: [piece]}}` for a function's return values, or
`{"version", "files": [piece]}` for a command's files. `verify.pieces` says what a piece holds.
"""

from pathlib import Path
from typing import Any

VERSION = 1
STATISTICS_FILE = "statistic.csv"
#: Where `measure.timing.timer_answer` lists each part's return value.
_MANIFESTS = "returned/*/answer.json"


def describe_folder(folder: Path) -> dict[str, Any] | None:
    """None if the folder holds no answer. A bad file is recorded, and never raises."""
    manifests = sorted(folder.glob(_MANIFESTS))
    files = sorted(folder.glob("*.npy")) + list(folder.glob(STATISTICS_FILE))
    if not manifests and not files:
        return None
    # Most commands leave no answer, and their measuring job should not have to load NumPy.
    from benchsweep.verify.describe import describe_files, describe_returned

    if manifests:
        return {"version": VERSION, "parts": describe_returned(manifests)}
    return {"version": VERSION, "files": describe_files(files)}


def pieces_of(answer: dict[str, Any] | None, part: str) -> list[dict[str, Any]]:
    """A command's files answer for all its parts. Empty where there is no answer."""
    if answer is None:
        return []
    if answer["version"] != VERSION:
        reason = "a newer version of benchsweep stored it, so upgrade this one"
        return [{"name": "", "kind": "damaged", "reason": reason}]
    return answer["files"] if "files" in answer else answer["parts"].get(part, [])
