"""The tables' own columns, whose names no parameter may take."""

from collections.abc import Iterable
from typing import TypeGuard

#: What a parameter's cell may hold.
Value = bool | int | float | str | None

SAMPLES = ("series", "sitting", "launch", "iteration", "phase", "value")
SUMMARY = (
    *("series", "machine", "part", "metric", "unit", "status", "message", "value"),
    *("n_launches", "n_failed", "n_samples", "mean", "min", "max", "stdev"),
    *("reported_median", "reported_mean", "reported_min", "reported_max"),
    *("verified", "predicted", "origin", "printed_step"),
)
# Joined to summary in a sweep that has `cost`.
COST = ("gflops", "gbps", "arithmetic_intensity", "roofline_share", "bound_by")
RANKING = (
    *("part", "rank", "value", "ratio", "ratio_low", "ratio_high"),
    *("standing", "vs_baseline", "note", "value_low", "value_high"),
)
WINNERS = (
    *("part", "value", "unit", "verdict", "evidence", "tied_with"),
    *("runner_up", "lead", "vs_baseline", "note"),
)
RESERVED = frozenset(SAMPLES + SUMMARY + COST + RANKING + WINNERS)

USABLE_STATUSES = ("ok", "flaky")


def is_number(value: object) -> TypeGuard[int | float]:
    """To Python a boolean is one, but not to a config or a table."""
    return isinstance(value, int | float) and not isinstance(value, bool)


def are_numbers(values: Iterable[object]) -> bool:
    """Nulls aside."""
    return set(map(type, values)) <= {int, float, type(None)}
