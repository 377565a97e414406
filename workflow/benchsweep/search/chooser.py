"""What to try next in one problem, from what was tried in it and in others."""

import itertools
import math
import random
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

import numpy as np

from benchsweep.search.axes import Configuration, SearchAxis
from benchsweep.search.model import (
    MIN_FITTED,
    Codes,
    Costs,
    Floats,
    Kernel,
    Model,
    training_data,
    traits_of,
)
from benchsweep.search.space import Space

_MAX_MODELLED = 250
#: The model weighs every configuration of a space up to this size, and a sample of a larger one.
_WHOLE_POOL, _SAMPLED_POOL = 12_000, 3_000
_STARTS = 10
_PARENTS, _MIXTURES = 8, 300
_MAX_BORROWED = 8
#: In standard deviations: the credit for being unknown, and for each size that is a power of two.
_OPTIMISM, _ALIGNMENT = 2.0, 0.3


class Chooser:
    """Its choice depends on the seed and the costs alone, so a resumed search goes on the same.

    `elsewhere` has the costs in related problems, the most alike first. Their best are tried first.
    """

    def __init__(self, space: Space, seed: int, elsewhere: Sequence[Costs] = ()) -> None:
        self._space, self._seed = space, seed
        self._elsewhere = [costs for costs in elsewhere if best_first(costs)]
        self._allows = cache(space.__contains__)
        self._expected = Kernel.expected(traits_of(space.axes))
        self._kernels: dict[int, Kernel] = {}
        self._unaligned = [_unaligned(axis) for axis in space.axes]

    def choose(self, costs: Costs, count: int = 1) -> list[Configuration]:
        """Fewer than `count` only when the space is used up."""
        assumed = dict(costs)
        for _ in range(count):
            offers = self._offers(assumed, len(costs))
            found = next((it for it in offers if it not in assumed and self._allows(it)), None)
            if found is None:
                break
            # Until it is measured it counts as a poor one, which sends the next elsewhere.
            assumed[found] = math.inf
        return list(assumed)[len(costs) :]

    def _offers(self, costs: Costs, measured: int) -> Iterator[Configuration]:
        chance = random.Random(f"{self._seed} {len(costs)}")
        yield from self._borrowed
        if len(costs) >= _STARTS and best_first(costs):
            yield from self._promising(costs, measured, chance)
        yield from self._starts
        yield from self._space.sample(10 * _SAMPLED_POOL, chance)

    @cached_property
    def _pool(self) -> Codes:
        most = _WHOLE_POOL if self._space.size.total <= _WHOLE_POOL else _SAMPLED_POOL
        return np.array(self._space.sample(most, random.Random(self._seed)))

    @cached_property
    def _starts(self) -> list[Configuration]:
        """In random order, but for a lean towards powers of two in every other one."""
        turns = np.arange(len(self._pool))
        leaning = np.argsort((turns + 1) * 8.0 ** self._misfits(self._pool), kind="stable")
        order = np.column_stack([turns, leaning]).ravel()
        return list(map(tuple, self._pool[order].tolist()))

    @cached_property
    def _borrowed(self) -> list[Configuration]:
        """The best of each other problem, and then the second best, and so on."""
        allowed = (filter(self._allows, best_first(costs)) for costs in self._elsewhere)
        turns = itertools.chain.from_iterable(itertools.zip_longest(*allowed))
        first = dict.fromkeys(it for it in itertools.islice(turns, 4 * _MAX_BORROWED) if it)
        return list(first)[: min(_MAX_BORROWED, 3 + len(self._elsewhere))]

    def _promising(
        self, costs: Costs, measured: int, chance: random.Random
    ) -> Iterator[Configuration]:
        codes, scores = training_data(costs, _MAX_MODELLED)
        offers = np.concatenate([self._pool, self._near_the_best(costs, chance)])
        # Hardware favours powers of two, but not always: every other step is blind to them.
        handicap = _ALIGNMENT * (len(costs) % 2) * self._misfits(offers)
        mean, deviation = Model(self._kernel(costs, measured), codes, scores).predict(offers)
        for row in np.argsort(handicap + mean - _OPTIMISM * deviation, kind="stable"):
            yield tuple(offers[row].tolist())

    def _misfits(self, codes: Codes) -> Floats:
        return np.sum([flags[codes[:, at]] for at, flags in enumerate(self._unaligned)], axis=0)

    def _kernel(self, costs: Costs, measured: int) -> Kernel:
        """Fitted anew every so many steps."""
        used = measured - measured % (10 if measured < _MAX_MODELLED else 50)
        earlier = dict(itertools.islice(costs.items(), used))
        if len(best_first(earlier)) < MIN_FITTED:
            return self._expected
        if used not in self._kernels:
            self._kernels[used] = self._expected.fitted(*training_data(earlier, _MAX_MODELLED))
        return self._kernels[used]

    def _near_the_best(self, costs: Costs, chance: random.Random) -> Codes:
        """The best ones' neighbours, and mixtures of two neighbours, which change two values."""
        parents = best_first(costs)[:_PARENTS]
        families = [list(self._space.neighbours(parent)) for parent in parents]
        near = [it for family in families for it in family]
        for parent, family in zip(parents[:2], families, strict=False):
            first, second = (np.array(chance.choices(family, k=_MIXTURES)) for _ in range(2))
            near += np.where(first == parent, second, first).tolist()
        return np.array(near)


def best_first(costs: Costs) -> list[Configuration]:
    """Those that worked."""
    return sorted((it for it in costs if costs[it] < math.inf), key=costs.__getitem__)


def _unaligned(axis: SearchAxis) -> Floats:
    """Of an axis that reads like a block size, 1 for each value that is no power of two."""
    flags = np.zeros(len(axis.values))
    sizes = [axis.value(code) for code in range(axis.numbers)] if axis.numbers <= 1024 else []
    if len({16, 32, 64, 128, 256, 512}.intersection(sizes)) >= 2:
        flags[: len(sizes)] = [type(it) is not int or it & (it - 1) != 0 for it in sizes]
    return flags
