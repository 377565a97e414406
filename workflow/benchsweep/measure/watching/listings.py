"""Notices a glob, so that a new file beside those that were read counts as a change."""

import os
from collections import defaultdict
from collections.abc import Callable

from benchsweep.dependencies.present import listing_digest, names_like
from benchsweep.dependencies.records import Dependencies
from benchsweep.files import text_or_nothing
from benchsweep.measure.watching.build_tools.make import MAKEFILES
from benchsweep.measure.watching.events import Activity
from benchsweep.measure.watching.tree import joined


def listings(
    activity: Activity, is_output: Callable[[str], bool], script: str = ""
) -> Dependencies:
    """A folder was listed, and each file of some kind in it was read."""
    if not activity.listed:
        return {}
    kinds: dict[tuple[str, str], set[str]] = defaultdict(set)
    # Python and make list the folders that they use, whatever they want from them.
    always_listed = {"."}
    for path in activity.read:
        folder, name = os.path.split(path)
        if name.endswith(".py") or name in MAKEFILES:
            always_listed.add(folder)
            script += text_or_nothing(path) if name in MAKEFILES else ""
        elif (folder or ".") in activity.listed and not is_output(path):
            kinds[folder or ".", os.path.splitext(name)[1]].add(name)
    found = {}
    for (folder, suffix), names in kinds.items():
        pattern = joined(folder, f"*{suffix}")
        is_written_out = bool(suffix) and f"*{suffix}" in script
        is_glob = is_written_out or len(names) > 1 or folder not in always_listed
        if is_glob and names == set(names_like(pattern)):
            found[f"listing:{pattern}"] = listing_digest(pattern)
    return found
