"""Starts a job's measuring again when something that it depends on changes meanwhile."""

import sys
from collections import Counter
from collections.abc import Callable, Collection

from benchsweep.dependencies.records import in_words
from benchsweep.errors import UserError
from benchsweep.measure.sources import SOURCE_NAME
from benchsweep.measure.watching.outputs import Outdated

_MAX_SITTINGS = 100
#: How often one dependency may cost all of a sitting's launches.
_PATIENCE = 3


def until_settled(sweep: str, sit: Callable[[Collection[str]], None]) -> None:
    """`sit` gets the files to take for outputs. The launches that still count are not repeated."""
    losses: Counter[str] = Counter()
    restless: list[str] = []
    for _ in range(_MAX_SITTINGS):
        try:
            return sit(restless)
        except Outdated as outdated:
            key = outdated.key
            losses[key] += not outdated.spared_some
        if losses[key] >= _PATIENCE:
            kind, _, path = key.partition(":")
            if kind != "file" or SOURCE_NAME.fullmatch(path) or path in restless:
                break
            restless.append(path)
        print(f"{sweep}: {in_words(key)} has changed, so what read it is redone", file=sys.stderr)
    raise UserError(
        f"{in_words(key)} keeps changing, so measuring has stopped. Run the same command again "
        "once it is at rest. If the benchmark itself changes it, put it under `unwatched`."
    )
