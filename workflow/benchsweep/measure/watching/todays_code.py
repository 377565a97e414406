"""Finds revisions that took code from the work tree, where their checkout has its own version.

A script's folder comes before PYTHONPATH, and `#include "x.h"` looks beside the file before `-I`.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from benchsweep.config.git_axis import WORKTREE
from benchsweep.history.git import Repository
from benchsweep.measure.recipe import Point
from benchsweep.measure.sources import SOURCE_NAME
from benchsweep.measure.watching.tree import is_within
from benchsweep.store.index import Index
from benchsweep.store.ledger import Ledger


def todays_code(points: Iterable[Point], ledger: Ledger, index: Index) -> list[str]:
    """A sentence for each parameter of revisions. A function's imports are the timer's to check."""
    readers: dict[tuple[str, str], dict[str, dict[str, str]]] = defaultdict(dict)
    for point in points:
        if "revisions" in point.recipe and "call" not in point.recipe:
            for path in _unnamed_code(point, ledger, index):
                for name, it in point.recipe["revisions"].items():
                    readers[name, it["repo"]].setdefault(path, {})[it["commit"]] = it["value"]
    sentences = []
    for (name, repo), files in readers.items():
        repository = Repository.around(Path(repo).absolute())
        if found := _differing(repository, files):
            path, one, other = found
            sentences.append(
                f"{name}={one} and {name}={other} differ in {path}, but both read the work tree's. "
                "A script or source file finds what lies beside it first: move the benchmark into "
                "a folder of its own. If the file is the benchmark's, list it under `sources`."
            )
    return sentences


def _unnamed_code(point: Point, ledger: Ledger, index: Index) -> list[str]:
    """What the config names is meant to be today's."""
    named = index.source_contents(point.recipe.get("sources")) or {}
    used = index.of_first_success(ledger[point.identity])
    files = (key.removeprefix("file:") for key in used if key.startswith("file:"))
    return [path for path in files if SOURCE_NAME.fullmatch(path) and path not in named]


def _differing(
    repository: Repository, files: dict[str, dict[str, str]]
) -> tuple[str, str, str] | None:
    """A file, and the values of two of its readers that have different versions of it."""
    root = repository.root
    for path, values in sorted(files.items()):
        if root and os.path.isfile(path) and is_within(os.path.realpath(path), str(root)):
            inner = os.path.relpath(os.path.realpath(path), root)
            asked = "".join(f"{commit}:{inner}\n" for commit in values)
            blobs = repository.run("cat-file", "--batch-check=%(objectname)", feed=asked)
            versions = {
                repository.run("hash-object", "--", inner) if commit == WORKTREE else blob: value
                for (commit, value), blob in zip(values.items(), blobs.split("\n"), strict=False)
                if commit == WORKTREE or not blob.endswith(" missing")
            }
            if len(versions) > 1:
                one, other, *_ = sorted(versions.values())
                return path, one, other
    return None
