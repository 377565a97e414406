"""The folders in which revisions are checked out and built.

They are a job's own, and end with it. So two revisions that run side by side were built by the
same toolchain, and no two builds see each other's products.
"""

import shutil
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from benchsweep.config.git_axis import WORKTREE
from benchsweep.config.templates import fill_late
from benchsweep.files import write_json
from benchsweep.history.checkouts import check_out, copy_work_tree
from benchsweep.history.git import Repository
from benchsweep.measure.recipe import Recipe, checkouts

MOST_WORKSHOPS = 10
_IMPORT_FACTS = "imports.json"


@dataclass(frozen=True)
class Workshop:
    folder: Path
    #: What the late slots for its checkouts stand for.
    trees: dict[str, str]

    def fill(self, recipe: Recipe) -> Recipe:
        """The recipe with this workshop's paths in it."""
        filled: dict[str, Any] = dict(recipe)
        for key in filled.keys() & {"shell", "build", "before", "after"}:
            filled[key] = fill_late(filled[key], self.trees, quote=True)
        for key in filled.keys() & {"command", "python", "imports"}:
            filled[key] = [fill_late(word, self.trees) for word in filled[key]]
        if "env" in recipe:
            filled["env"] = {name: fill_late(it, self.trees) for name, it in recipe["env"].items()}
        if "imports" in recipe:
            filled["import_facts"] = str(self.folder / _IMPORT_FACTS)
        return cast(Recipe, filled)


class Workshops:
    """`on_copy` hears of each copy of a work tree, and of its original."""

    def __init__(self, scratch: Path, results: Path, on_copy: Callable[[Path, Path], None]) -> None:
        self._scratch, self._on_copy = scratch, on_copy
        self._never_copied = [results.resolve(), Path(".snakemake").resolve()]
        #: The one that was used longest ago comes first.
        self._open: OrderedDict[str, Workshop] = OrderedDict()
        self._made = 0

    def enter(self, key: str, recipe: Recipe) -> Workshop:
        """Recipes with one `key` share a workshop."""
        if key not in self._open:
            if len(self._open) == MOST_WORKSHOPS:
                shutil.rmtree(self._open.popitem(last=False)[1].folder, ignore_errors=True)
            self._made += 1
            self._open[key] = self._furnish(recipe, self._scratch / f"revision-{self._made}")
        self._open.move_to_end(key)
        return self._open[key]

    def _furnish(self, recipe: Recipe, folder: Path) -> Workshop:
        folder.mkdir()
        trees, repositories = {}, []
        for number, (slot, revision) in enumerate(checkouts(recipe).items()):
            repository, tree = Repository.around(Path(revision["repo"])), folder / f"tree{number}"
            if revision["commit"] == WORKTREE and repository.root:
                copy_work_tree(repository, tree, self._never_copied)
                self._on_copy(tree, repository.root)
            else:
                check_out(repository, revision["commit"], tree)
            trees[slot] = str(tree)
            repositories.append(repository)
        if "imports" in recipe:
            facts = {"home": str(folder), "trees": list(trees.values())}
            write_json(folder / _IMPORT_FACTS, facts | _import_facts(recipe, repositories))
        return Workshop(folder, trees)


def _import_facts(recipe: Recipe, repositories: list[Repository]) -> dict:
    """For `timer_checkout`."""
    roots = {it.root: it for it in repositories if it.root}
    tracked = (root / path for root, it in roots.items() for path in it.paths("--", "*.py"))
    # A function that gets a path may load a library or start a program, and import nothing.
    has_path = "build" in recipe or any("\0" in it for it in recipe.get("env", {}).values())
    return {
        "work_trees": list(map(str, roots)),
        "tracked": list(map(str, tracked)),
        "needs_import": not has_path,
    }
