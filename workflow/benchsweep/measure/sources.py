"""Makes sure that no launch is stored under the identity of sources that have since changed."""

import glob
import os
from collections.abc import Mapping
from pathlib import Path

from benchsweep.errors import UserError
from benchsweep.files import file_digest, file_state
from benchsweep.measure.recipe import Recipe


class SourceWatch:
    def __init__(self, source_sets: Mapping[str, Mapping[str, str]]) -> None:
        """`source_sets` maps a recipe's `sources` to the path and digest of each file."""
        self._sets = source_sets
        self._states: dict[str, list[int]] = {}

    def check(self, recipe: Recipe) -> None:
        for path, expected in self._sets.get(recipe.get("sources", ""), {}).items():
            try:
                state = file_state(os.stat(path))
                if self._states.get(path) == state:
                    continue
                if file_digest(path) == expected:
                    self._states[path] = state
                    _drop_bytecode(Path(path))
                    continue
            except FileNotFoundError:
                pass
            raise UserError(
                f"{path} changed after this run was planned, so measuring has stopped. The "
                "launches before the change are kept. Run the same command again. If the "
                "benchmark or its build writes this file, it cannot be one of the sources."
            )


def _drop_bytecode(source: Path) -> None:
    """Python trusts bytecode whose source has the same size and was saved in the same second."""
    if source.suffix == ".py":
        for cached in (source.parent / "__pycache__").glob(f"{glob.escape(source.stem)}.*.pyc"):
            if os.access(cached.parent, os.W_OK):
                cached.unlink(missing_ok=True)
