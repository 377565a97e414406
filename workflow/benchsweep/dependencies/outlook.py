"""What only the planner can know, left where every job and command finds it."""

import contextlib
import fnmatch
import os
import re
from collections.abc import Sequence
from pathlib import Path

from benchsweep.files import read_cache, write_json


class Outlook:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._saved = read_cache(path) or {"unwatched": [], "setups": {}}
        #: By the digest of a `setup`, the variables that it now leaves and that choose tools.
        self.setups: dict[str, dict[str, str]] = dict(self._saved["setups"])
        self.exempt(self._saved["unwatched"])

    def exempt(self, patterns: Sequence[str]) -> None:
        self.unwatched = sorted(os.path.relpath(os.path.expanduser(it) or ".") for it in patterns)
        forms = (form for it in self.unwatched for form in (it, f"{it}/*"))
        self._exempt = re.compile("|".join(map(fnmatch.translate, forms)) or "(?!)")

    def is_exempt(self, name: str) -> bool:
        return self._exempt.match(name) is not None

    def save(self) -> None:
        now = {"unwatched": self.unwatched, "setups": self.setups}
        if now != self._saved:
            with contextlib.suppress(OSError):
                write_json(self._path, now)
            self._saved = {**now, "setups": dict(self.setups)}
