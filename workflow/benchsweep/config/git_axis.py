"""A parameter whose values are revisions: `{git: v1.0..HEAD}` or `{git: [main, WORKTREE]}`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from benchsweep.config.values import check_value, written
from benchsweep.errors import suggest

#: The revision that stands for the files as they are now.
WORKTREE = "WORKTREE"

_KEYS = ("git", "repo")
_REF = {"type": ["string", "number"]}
GIT_AXIS_SCHEMA = {
    "type": "object",
    "properties": {
        "git": {"anyOf": [_REF, {"type": "array", "items": _REF, "minItems": 1}]},
        "repo": {"type": "string"},
    },
    "required": ["git"],
    "additionalProperties": False,
}


class GitAxis(Sequence[str]):
    """The refs and ranges as they were written. The planner puts revisions in their place."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        for key in given.keys() - set(_KEYS):
            raise ValueError(f"revisions have no key '{key}'. {suggest(str(key), _KEYS)}")
        refs = given["git"] if isinstance(given.get("git"), list) else [given.get("git")]
        self.refs = [_text(ref) for ref in refs]
        if not self.refs or not all(self.refs):
            raise ValueError("git needs a range, such as v1.0..HEAD, or a list of refs")
        self.repo = os.path.expanduser(_text(given.get("repo")) or ".")

    def __len__(self) -> int:
        return len(self.refs)

    def __getitem__(self, index: Any) -> Any:
        return self.refs[index]


def _text(value: Any) -> str:
    return "" if check_value(value) is None else written(value).strip()
