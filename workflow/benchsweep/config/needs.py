"""The order in which tags and derived parameters can be worked out."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from benchsweep.errors import UserError


def in_order_of_need(inputs: Mapping[str, Iterable[str]]) -> list[str]:
    """Whatever the order of the config's keys."""
    needs = {name: sorted(inputs.keys() & set(inputs[name]) - {name}) for name in sorted(inputs)}
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        circle = " needs ".join(reversed(error.args[1]))
        raise UserError(f"these go in a circle: {circle}.", ("derive",)) from None
