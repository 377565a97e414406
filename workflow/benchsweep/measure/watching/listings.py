"""Notices a glob, so that a new file beside those that were read counts as a change."""

import os
from collections import defaultdict
from collections.abc import Callable

from benchsweep.dependencies.present import listing_digest, names_like
from benchsweep.dependencies.records import Dependencies
from benchsweep.measure.watching.events import Activity
from benchsweep.measure.watching.make import MAKEFILES
from benchsweep.measure.watching.tree import joined


def listings(activity: Activity, is_output: Callable[[str], bool]) -> Dependencies:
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
        elif (folder or ".") in activity.listed and not is_output(path):
            kinds[folder or ".", os.path.splitext(name)[1]].add(name)
    found = {}
    for (folder, suffix), names in kinds.items():
        pattern = joined(folder, f"*{suffix}")
        if len(names) > (folder in always_listed) and names == set(names_like(pattern)):
            found[f"listing:{pattern}"] = listing_digest(pattern)
    return found
