"""Where each candidate is allowed, also between the problems that were measured."""

import random
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from benchsweep.config.sections import Reading
from benchsweep.dispatch.exports import picker
from benchsweep.dispatch.features import kind_of
from benchsweep.dispatch.guards import Guards
from benchsweep.dispatch.selector import NOTHING, Selector
from benchsweep.dispatch.slowdowns import Slowdowns

_PROBES = 200


class Permits:
    """Candidates go by their columns in `data`. `known` has all that `where` may ask of each."""

    def __init__(
        self, data: Slowdowns, reading: Reading, known: Sequence[Mapping[str, Any]]
    ) -> None:
        self._data, self.parameters = data, _describe(data)
        kinds = {name: seen["kind"] for name, seen in self.parameters.items()}
        self.guards = Guards(reading.where, reading.derive, kinds)
        #: The test that a problem must pass to get a candidate.
        self.guard = cache(lambda column: self.guards.of(known[column]))
        self._allowed = cache(self._allowed_probes)
        chance = random.Random(0)
        self._probes = [
            {name: _any_within(seen, chance) for name, seen in self.parameters.items()}
            for _ in range(_PROBES)
        ]

    def last_resort(self, used: Sequence[int]) -> list[int]:
        """One more, that always worked and is allowed where those are not, if there is one."""
        if any(self.guard(column) is True for column in used):
            return []
        served = set().union(*map(self._allowed, used))

        def merit(column: int) -> tuple[bool, int]:
            return self.guard(column) is True, len(self._allowed(column) - served)

        totals = self._data.logs.sum(axis=0)
        everywhere = [it for it in totals.argsort().tolist() if not np.isnan(totals[it])]
        best = max(everywhere, key=merit, default=None)
        return [best] if best is not None and any(merit(best)) else []

    def _allowed_probes(self, column: int) -> set[int]:
        tree = {"if": self.guard(column), "then": 0, "else": NOTHING}
        pick = picker(Selector(self.parameters, [], tree))
        return {number for number, problem in enumerate(self._probes) if pick(problem) == 0}


def _any_within(seen: dict[str, Any], chance: random.Random) -> Any:
    if not (ends := seen.get("range")):
        return chance.choice(seen.get("values") or [None])
    return chance.uniform(*ends) if isinstance(ends[0], float) else chance.randint(*ends)


def _describe(data: Slowdowns) -> dict[str, dict[str, Any]]:
    described = {}
    for name in data.problems.column_names:
        kind, values = kind_of(data.problems[name]), data.problems[name].unique().to_pylist()
        known = sorted(value for value in values if value is not None)
        seen = {"values": known} if kind == "text" else {"range": known[:1] + known[-1:]}
        described[name] = {"kind": kind, **seen}
    return described
