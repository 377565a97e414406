"""Which series are the reference, and which series share one."""

import numpy as np

from benchsweep.config.sections import Compare, Verify
from benchsweep.decide.frames import Ints, Mask, group_numbers, has_value, never_has, series_frame
from benchsweep.decide.parameters import Parameters
from benchsweep.decide.roles import resolve_roles
from benchsweep.errors import UserError, suggest
from benchsweep.tables.model import Tables
from benchsweep.wording import scalar


class References:
    """A reference is found like a baseline: it has the values that `verify` names, and agrees
    with the problem on the rest of `per`."""

    def __init__(self, tables: Tables, verify: Verify, compare: Compare | None) -> None:
        parameters = Parameters.of(tables)
        self._series = series = series_frame(tables)
        self._wanted = verify.reference
        for name in self._wanted:
            if name not in parameters.names:
                raise UserError(
                    f"the reference names '{name}', which is not a parameter. "
                    f"{suggest(name, parameters.names)}",
                    ("verify", "reference", name),
                )
        self.label = " ".join(f"{name}={scalar(value)}" for name, value in self._wanted.items())
        self.is_reference: Mask = np.logical_and.reduce(
            [has_value(series[name], value) for name, value in self._wanted.items()]
        )
        if roles := resolve_roles(tables, compare):
            shared = [name for name in roles.per if name not in self._wanted]
        else:
            others = [name for name in parameters.names if name not in self._wanted]
            shared = parameters.problem(others, list(self._wanted), [], warnings=[])
        #: Series with one number must give one answer in each part.
        self.problem: Ints = group_numbers(series, shared)

    def why_missing(self) -> str:
        """For a problem with no series of the reference: a phrase with the cure."""
        if absent := never_has(self._series, self._wanted):
            return f"does not exist: {absent.rstrip('.')}"
        return (
            "was not measured there. It must agree with a problem on every parameter that it does "
            "not name: measure it there, or name more of its parameters"
        )
