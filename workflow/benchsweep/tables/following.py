"""Which parameters only follow from others, and so make no problem of their own."""

import numpy as np
import pyarrow as pa

from benchsweep.columns import USABLE_STATUSES
from benchsweep.formats.arrays import Ints
from benchsweep.tables.keys import Keys
from benchsweep.tables.model import Tables
from benchsweep.wording import scalar


class Parameters:
    """A sweep's parameters, `machine` among them, and what its series show about each."""

    def __init__(self, tables: Tables) -> None:
        self.info = tables.info
        self.names = [*tables.info.parameters, "machine"]
        self.keys = Keys(tables.summary)
        self.usable = self.keys.holds("status", *USABLE_STATUSES)

    def varying(self) -> list[str]:
        """Those that vary in their own right: not what others were cut from, nor computed."""
        varying = [name for name in self.names if self._varies(name)]
        uncut = [name for name in varying if name not in self.info.cut_from] or varying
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
        origins = [self.info.derived.get(name) for name in chosen]
        kept = [
            name
            for name in names
            if name not in self.info.cut_from
            and [name] not in origins
            and not self._sources(name) & set(chosen)
            and (name != "machine" or self._varies(name))
            and not self._spells(name, chosen)
        ]
        if set(among) & set(self.info.cut_from):
            return self._arguments_that_match(kept, among)
        following = [name for name in kept if self._seen_to_follow(name, among, tune, kept)]
        doubtful = [name for name in following if not self._plainly_follows(name, tune)]
        if doubtful:
            listed = ", ".join(doubtful)
            warnings.append(
                f"Series that differ in {listed} are compared as one problem, because in these "
                f"data that follows from {', '.join(chosen)}. Confirm it with ignore: [{listed}] "
                "under compare. If they are different problems, list the problem's parameters "
                "under per."
            )
        return [name for name in kept if name not in following]

    def _stating(self, name: str) -> Ints:
        """The rows that say what `name` is. A failed point's null may only mean it has no log."""
        return np.flatnonzero(self.usable | (self.keys[name] > 0))

    def _varies(self, name: str) -> bool:
        return self.keys.distinct([name], self._stating(name)) > 1

    def _sources(self, name: str) -> set[str]:
        """Everything that `name` was computed from, directly or not."""
        found: set[str] = set()
        pending = [name]
        while pending:
            new = set(self.info.derived.get(pending.pop(), ())) - found
            found |= new
            pending += new
        return found - {name}

    def _spells(self, name: str, others: list[str]) -> bool:
        """Whether `name` is only a longer label for one of `others`: `logs/fft.txt` for `fft`."""
        if self._is_number(name) or not self._varies(name):
            return False
        return any(self._holds_text_of(name, other) for other in others if other != name)

    def _holds_text_of(self, name: str, other: str) -> bool:
        rows = np.flatnonzero(self.keys[other])
        rows = np.intersect1d(rows, self._stating(name), assume_unique=True)
        examples = rows[np.unique(self.keys[name][rows], return_index=True)[1]]
        counts = {self.keys.distinct(names, rows) for names in ([other], [name, other])}
        if counts != {len(examples)} or len(examples) < 2:
            return False
        pairs = self.keys.table.select([name, other]).take(examples).to_pylist()
        return all(scalar(pair[other]) in scalar(pair[name]) for pair in pairs)

    def _arguments_that_match(self, names: list[str], among: list[str]) -> list[str]:
        """With whole labels as candidates, `naive/64` meets `fast/64` and not `fast/128`.

        Where no two labels share their arguments, those are what the user is comparing.
        """
        arguments = [name for name in names if self._varies(name) and self._determine(among, name)]
        rows = np.flatnonzero(self.usable)
        if self.keys.distinct(arguments, rows) < self.keys.distinct(among, rows):
            return names
        return [name for name in names if name not in arguments]

    def _determine(self, names: list[str], name: str, rows: Ints | None = None) -> bool:
        rows = self._stating(name) if rows is None else rows
        return self.keys.distinct([*names, name], rows) == self.keys.distinct(names, rows)

    def _seen_to_follow(self, name: str, among: list[str], tune: list[str], per: list[str]) -> bool:
        chosen = among + tune
        rows = self._stating(name)
        # A suite's other benchmarks lack these parameters. That does not make them candidates.
        rows = rows[np.any([self.keys[other][rows] for other in chosen], axis=0)]
        if self.keys.distinct([name], rows) < 2 or not self._determine(chosen, name, rows):
            return False
        if self.keys.distinct(chosen + per, rows) >= 1.5 * self.keys.distinct(chosen, rows):
            return True
        # Where each setting was measured on about one problem, everything is a function of the
        # setting, a size too. Then only what reads like a description of it is taken to follow.
        if self._plainly_follows(name, tune):
            return True
        if self._determine(among, name, rows):
            return not self._is_number(name) or not self.keys[name][rows].all()
        return all(self._determine([*among, name], setting, rows) for setting in tune)

    def _plainly_follows(self, name: str, tune: list[str]) -> bool:
        """One value that only some candidates have, or the product of the tuned numbers."""
        # `combine` adds `sweep`, and its very purpose is to set the sweeps' candidates together.
        if name == "sweep" or self.keys[name].max() == 1:
            return True
        factors = [setting for setting in tune if self._is_number(setting)]
        if not factors or not self._is_number(name):
            return False
        table = self.keys.table.select([name, *factors]).take(self._stating(name))
        product = np.prod([table[factor].to_numpy() for factor in factors], axis=0)
        return np.array_equal(product, table[name].to_numpy(), equal_nan=True)

    def _is_number(self, name: str) -> bool:
        kind = self.keys.table[name].type
        return pa.types.is_integer(kind) or pa.types.is_floating(kind)
