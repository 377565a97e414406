"""Refuses a step that replaces a file which another point's step made, and whose command names it.

This needs no watching, so it also holds outside the project.
"""

import os
from collections.abc import Callable, Container

from benchsweep.dependencies.contents import CLOCK_TICK_NS
from benchsweep.errors import UserError
from benchsweep.measure.command_words import in_launch
from benchsweep.measure.recipe import Recipe

_REFUSALS = {
    "build": "one point's build replaced {}, which another point runs, so the last build would be "
    "timed for all. Write the product to {{exe}}, and run {{exe}}.",
    "setup": "one point's `setup` replaced {}, which another point reads, so the last one's would "
    "be used for all. Put the parameters into its name, or write it in `before`.",
}


class NamedProducts:
    def __init__(self, content: Callable[[str], str], watched: Container[str]) -> None:
        """A set-up whose `watched` product is overwritten can be run again instead."""
        self._content, self._watched = content, watched
        #: For each kind of step and each file, the script that made it and its digest.
        self._made: dict[str, dict[str, tuple[str, str]]] = {"setup": {}, "build": {}}

    def note_programs(self, recipe: Recipe) -> None:
        """The config cannot show what `make N={n}` writes."""
        for word in recipe.get("command") or recipe.get("shell", "").split():
            if os.path.isfile(word) and os.access(word, os.X_OK):
                self._note("build", word, recipe["build"])

    def note_inputs(self, recipe: Recipe, started_ns: int) -> None:
        """Those that were written after its set-up had started."""
        launch = in_launch(recipe)
        for path in set(launch.paths).difference(launch.products):
            is_unwatched = os.path.isfile(path) and os.path.relpath(path) not in self._watched
            if is_unwatched and os.stat(path).st_ctime_ns > started_ns - CLOCK_TICK_NS:
                self._note("setup", path, recipe["setup"])

    def forget_changed_inputs(self) -> None:
        """Before a set-up, so that it is not blamed for what launches have written."""
        inputs = self._made["setup"].items()
        self._made["setup"] = {path: it for path, it in inputs if self._content(path) == it[1]}

    def check(self, step: str, script: str) -> None:
        for path, (maker, content) in self._made[step].items():
            if maker != script and self._content(path) != content:
                raise UserError(_REFUSALS[step].format(path), (step,))

    def _note(self, step: str, path: str, script: str) -> None:
        if path not in self._made[step]:
            self._made[step][path] = script, self._content(path)
