"""Which parameters make a problem, and which only follow from others.

The planner asks this of a config's points, and the ranking of a sweep's series. So it works on
plain lists: planning must not wait for pandas to be imported.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import compress, repeat
from typing import TYPE_CHECKING, Any

from benchsweep.columns import USABLE_STATUSES
from benchsweep.wording import scalar

if TYPE_CHECKING:
    from benchsweep.tables.model import Tables

#: Which rows to look at. None stands for all.
Rows = Sequence[bool] | None


class Parameters:
    """A sweep's parameters, `machine` among them, and what its rows show about each."""

    def __init__(
        self,
        names: list[str],
        column: Callable[[str], Sequence[Any]],
        derived: Mapping[str, Sequence[str]],
        cut_from: Sequence[str] = (),
        usable: Rows = None,
    ) -> None:
        self.names = names
        self._column = cache(column)
        self._values = cache(lambda name: set(self._column(name)))
        self._derived, self._cut_from, self._usable = derived, cut_from, usable

    @classmethod
    def of(cls, tables: Tables) -> Parameters:
        summary, info = tables.summary, tables.info

        def column(name: str) -> list[Any]:
            # Each distinct value becomes a Python object once.
            encoded = summary[name].combine_chunks().dictionary_encode("encode")
            values = encoded.dictionary.to_pylist()
            return list(map(values.__getitem__, encoded.indices.to_numpy().tolist()))

        usable = None
        if not set(summary["status"].unique().to_pylist()) <= set(USABLE_STATUSES):
            usable = [status in USABLE_STATUSES for status in column("status")]
        return cls([*info.parameters, "machine"], column, info.derived, info.cut_from, usable)

    def varying(self) -> list[str]:
        """Those that vary in their own right: not what others were cut from, nor computed."""
        varying = [name for name in self.names if self.varies(name)]
        uncut = [name for name in varying if name not in self._cut_from] or varying
        own = [name for name in uncut if not self._sources(name) & set(uncut)]
        for name in reversed(own.copy()):
            if self._spells(name, own):
                own.remove(name)
        # A harness's `benchmark` is its label less the arguments. Alone, it adds nothing to it.
        return ["name"] if own == ["benchmark"] and self._sources("benchmark") == {"name"} else own

    def problem(
        self, names: list[str], among: list[str], tune: list[str], warnings: list[str]
    ) -> list[str]:
        """Those of `names` that make a problem, given what makes a candidate and a setting."""
        chosen = among + tune
        # No two candidates could share a value of the one parameter that they were cut from.
        origins = [list(self._derived.get(name, ())) for name in chosen]
        kept = [
            name
            for name in names
            if name not in self._cut_from
            and [name] not in origins
            and not self._sources(name) & set(chosen)
            and (name != "machine" or self.varies(name))
            and not self._spells(name, chosen)
        ]
        if set(among) & set(self._cut_from):
            return self._arguments_that_match(kept, among)
        descriptive = [name for name in kept if self._seen_to_follow(name, among, tune, kept)]
        if doubtful := [name for name in descriptive if not self._plainly_follows(name, tune)]:
            listed = ", ".join(doubtful)
            warnings.append(
                f"Series that differ in {listed} are compared as one problem, because in these "
                f"data that follows from {', '.join(chosen)}. Confirm it with ignore: [{listed}] "
                "under compare. If they are different problems, list the problem's parameters "
                "under per."
            )
        return [name for name in kept if name not in descriptive]

    def varies(self, name: str) -> bool:
        values = self._values(name)
        if len(values) == 2 and None in values:
            return not self._determine([], name, self._stating(name))
        return len(values) > 1

    def _tuples(self, names: Sequence[str], rows: Rows) -> Iterator[tuple[Any, ...]]:
        every = zip(*map(self._column, names), strict=True) if names else repeat(())
        return every if rows is None else compress(every, rows)

    def _distinct(self, names: Sequence[str], rows: Rows) -> int:
        return len(set(self._tuples(names, rows))) if names else 1

    def _determine(self, names: Sequence[str], name: str, rows: Rows) -> bool:
        """Whether rows that agree on `names` agree on `name`. Mostly a few rows show otherwise."""
        found: dict[tuple[Any, ...], tuple[Any, ...]] = {}
        pairs = zip(self._tuples([name], rows), self._tuples(names, rows), strict=False)
        return all(found.setdefault(key, value) == value for value, key in pairs)

    def _stating(self, name: str) -> Rows:
        """The rows that say what `name` is. A failed point's null may only mean it has no log."""
        if self._usable is None:
            return None
        pairs = zip(self._usable, self._column(name), strict=True)
        return [usable or value is not None for usable, value in pairs]

    def _having_any(self, names: Sequence[str], rows: Rows) -> Rows:
        if any(None not in self._values(name) for name in names):
            return rows
        pairs = zip(self._tuples(names, None), rows or repeat(True), strict=False)
        return [wanted and values.count(None) < len(names) for values, wanted in pairs]

    def _sources(self, name: str) -> set[str]:
        return sources([name], self._derived) - {name}

    def _spells(self, name: str, others: list[str]) -> bool:
        """Whether `name` is only a longer label for one of `others`: `logs/fft.txt` for `fft`."""
        if self._is_number(name) or not self.varies(name):
            return False
        return any(self._holds_text_of(name, other) for other in others if other != name)

    def _holds_text_of(self, name: str, other: str) -> bool:
        rows = self._having_any([other], self._stating(name))
        if not (self._determine([other], name, rows) and self._determine([name], other, rows)):
            return False
        pairs = set(self._tuples([name, other], rows))
        return len(pairs) > 1 and all(scalar(short) in scalar(long) for long, short in pairs)

    def _arguments_that_match(self, names: list[str], among: list[str]) -> list[str]:
        """With whole labels as candidates, `naive/64` meets `fast/64` and not `fast/128`.

        Where no two labels share their arguments, those are what the user is comparing.
        """
        arguments = [
            name
            for name in names
            if self.varies(name) and self._determine(among, name, self._stating(name))
        ]
        if self._distinct(arguments, self._usable) < self._distinct(among, self._usable):
            return names
        return [name for name in names if name not in arguments]

    def _seen_to_follow(self, name: str, among: list[str], tune: list[str], per: list[str]) -> bool:
        chosen = among + tune
        if not self.varies(name):
            return False
        # A suite's other benchmarks lack these parameters. That does not make them candidates.
        rows = self._having_any(chosen, self._stating(name))
        if self._determine([], name, rows) or not self._determine(chosen, name, rows):
            return False
        if self._distinct(chosen + per, rows) >= 1.5 * self._distinct(chosen, rows):
            return True
        # Where each setting was measured on about one problem, everything is a function of the
        # setting, a size too. Then only what reads like a description of it is taken to follow.
        if self._plainly_follows(name, tune):
            return True
        if self._determine(among, name, rows):
            return not self._is_number(name) or (None,) in self._tuples([name], rows)
        return all(self._determine([*among, name], setting, rows) for setting in tune)

    def _plainly_follows(self, name: str, tune: list[str]) -> bool:
        """One value that only some candidates have, or the product of the tuned numbers."""
        # `combine` adds `sweep`, and its very purpose is to set the sweeps' candidates together.
        if name == "sweep" or len(self._values(name) - {None}) == 1:
            return True
        factors = [setting for setting in tune if self._is_number(setting)]
        if not factors or not self._is_number(name):
            return False
        return all(
            value == (None if None in numbers else math.prod(numbers))
            for value, *numbers in set(self._tuples([name, *factors], self._stating(name)))
        )

    def _is_number(self, name: str) -> bool:
        kinds = set(map(type, self._values(name))) - {type(None)}
        return bool(kinds) and not any(issubclass(kind, bool | str) for kind in kinds)


def sources(names: Sequence[str], derived: Mapping[str, Sequence[str]]) -> set[str]:
    """`names`, and everything that they were computed from, directly or not."""
    found, pending = set(names), list(names)
    while pending:
        new = set(derived.get(pending.pop(), ())) - found
        found |= new
        pending += new
    return found
