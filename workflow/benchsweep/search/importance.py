"""Which parameters mattered, by the model of what was tried."""

from collections.abc import Sequence

import numpy as np

from benchsweep.search.axes import SearchAxis
from benchsweep.search.model import MIN_FITTED, Costs, Kernel, Model, training_data, traits_of

_MODELLED = 400
_SHUFFLES = 4


def importance(axes: Sequence[SearchAxis], costs: Costs) -> dict[str, float]:
    """Each one's share of how much the model's scores move when its values are shuffled.

    Empty where too few configurations worked, or all did equally well.
    """
    worked = [cost for cost in costs.values() if cost < np.inf]
    if len(worked) < MIN_FITTED or min(worked) == max(worked):
        return {}
    # The slower half counts here: a parameter matters if a wrong value of it ruins the result.
    codes, scores = training_data(costs, _MODELLED, share=1.0)
    model = Model(Kernel.expected(traits_of(axes)).fitted(codes, scores), codes, scores)
    chance, repeated = np.random.default_rng(0), np.tile(codes, (_SHUFFLES, 1))
    expected, moves = model.mean(repeated), {}
    for position, axis in enumerate(axes):
        if len(set(codes[:, position])) > 1:
            shuffled = repeated.copy()
            chance.shuffle(shuffled[:, position])
            moves[axis.name] = float(np.mean((model.mean(shuffled) - expected) ** 2))
    total = sum(moves.values()) or 1
    return {
        name: round(moves[name] / total, 3) for name in sorted(moves, key=lambda it: -moves[it])
    }
