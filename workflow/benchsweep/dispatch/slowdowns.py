"""How much slower each candidate, at each setting, is than the best in each problem."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.decide.frames import Floats, Ints
from benchsweep.decide.roles import Roles
from benchsweep.tables.grouping import tuples

#: The cost of a candidate where it failed, was not allowed or was not measured.
UNUSABLE = 1e6
_FLAKY = 100.0
#: How much of a gap counts when it is within the margin, and when it is within the noise.
_WITHIN_MARGIN, _WITHIN_NOISE = 0.001, 0.1


@dataclass(frozen=True)
class Slowdowns:
    """The matrices have a row for each problem, and a column for each candidate."""

    #: The problems' parameters, in the order of their names.
    problems: pa.Table
    #: Each with the values of its setting.
    candidates: Sequence[dict[str, Any]]
    #: The logarithm of the ratio to the problem's best. NaN where there is no usable value.
    logs: Floats
    #: What a selector minimises: the same, less what the data cannot tell from nothing.
    costs: Floats

    @classmethod
    def of(cls, ranking: pa.Table, summary: pa.Table, roles: Roles, margin: float) -> Self:
        """In `ranking`, every setting competes as a candidate of its own."""
        own = [*roles.among, *roles.tune]
        names = sorted(roles.per)
        if "total" in (parts := ranking["part"].unique().to_pylist()):
            ranking = ranking.filter(pc.field("part") == "total")
        elif len(parts) > 1:
            names = sorted([*names, "part"])
        problems, rows = _distinct(ranking, names)
        wrong = set(tuples(summary.filter(pc.field("status") == "wrong"), own))
        is_kept = np.array([key not in wrong for key in tuples(ranking, own)], bool)
        is_kept &= ranking["rank"].is_valid().to_numpy(zero_copy_only=False)
        ranking, rows = ranking.filter(is_kept), rows[is_kept]
        candidates, columns = _distinct(ranking, own)

        def matrix(values: Any) -> Floats:
            filled = np.full((len(problems), len(candidates)), np.nan)
            filled[rows, columns] = values
            return filled

        ratios = ranking["ratio"].to_numpy()
        # A leader at zero or below has no ratios to it, and the ranks still order the others.
        ratios = np.where(np.isfinite(ratios) & (ratios > 0), ratios, ranking["rank"].to_numpy())
        logs = matrix(np.log(ratios))
        logs -= np.fmin.reduce(logs, axis=1, keepdims=True, initial=np.inf)
        weights = np.where(matrix(ranking["ratio_low"].to_numpy()) <= 1, _WITHIN_NOISE, 1)
        costs = logs * np.where(logs <= np.log1p(margin), _WITHIN_MARGIN, weights)
        flaky = set(tuples(summary.filter(pc.field("status") == "flaky"), [*roles.per, *own]))
        costs += _FLAKY * matrix([key in flaky for key in tuples(ranking, [*roles.per, *own])])
        return cls(problems, candidates.to_pylist(), logs, np.nan_to_num(costs, nan=UNUSABLE))

    def only(self, rows: Ints) -> Self:
        problems = self.problems.take(rows) if self.problems.num_columns else self.problems
        return replace(self, problems=problems, logs=self.logs[rows], costs=self.costs[rows])


def _distinct(table: pa.Table, names: Sequence[str]) -> tuple[pa.Table, Ints]:
    """The distinct rows in order, and for each row of `table` its position among them."""
    keys = tuples(table, names)
    first = {key: row for row, key in reversed(list(enumerate(keys)))}
    order = sorted(first, key=lambda key: [(value is None, value) for value in key])
    position = {key: number for number, key in enumerate(order)}
    distinct = table.take(pa.array([first[key] for key in order], pa.int64())).select(names)
    return distinct, np.array([position[key] for key in keys], np.intp)
