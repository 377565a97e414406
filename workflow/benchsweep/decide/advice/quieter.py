"""What would make the machine quieter, from what its sittings recorded."""

from collections.abc import Callable, Sequence
from typing import Any

_Sitting = dict[str, Any]

# The easiest first. Where a state is unknown, as in a virtual machine, nothing is said of it.
_STEPS: dict[str, Callable[[_Sitting], object]] = {
    "let the functions take turns (`interleave: true`)": lambda it: it.get("interleaved") is False,
    "hold the launches to fixed cores (`pin: 1`, or as many as they have threads)": (
        lambda it: len(it.get("allowed_cores") or ()) > 1 and not it.get("pinned_cores")
    ),
    "set the governor (`cpupower frequency-set -g performance`)": (
        lambda it: it.get("governor") not in (None, "performance")
    ),
    "turn turbo off": lambda it: it.get("turbo"),
    "turn SMT off": lambda it: it.get("smt"),
}


def quieter_advice(sittings: Sequence[_Sitting]) -> str:
    """A sentence, or nothing."""
    steps = [step for step, helps in _STEPS.items() if any(map(helps, sittings))]
    return f"For less noise, {'; '.join(steps)}." if steps else ""
