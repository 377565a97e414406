"""A sweep's series, each with the number of its problem, candidate and setting."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from benchsweep.columns import USABLE_STATUSES, Value
from benchsweep.decide.frames import Ints, Mask, Texts, group_numbers, series_frame
from benchsweep.decide.labels import candidate_label
from benchsweep.decide.roles import Roles
from benchsweep.tables.grouping import first_rows
from benchsweep.tables.model import Tables
from benchsweep.wording import point


class Catalogue:
    """`series` and `numbers` have the rows of the summary. A choice is a candidate's setting."""

    def __init__(self, tables: Tables, roles: Roles) -> None:
        self.summary, self.roles = tables.summary, roles
        self.series = series = series_frame(tables)
        self.parameters = [*tables.info.parameters, "machine"]
        logged = tables.summary["part"].unique().to_pylist()
        #: The names that `part` indexes, in the order of the logs.
        self.parts = [*(name for name in logged if name != "total"), "total"]
        self.total = len(self.parts) - 1
        part = np.array([self.parts.index(name) for name in series["part"].cat.categories], int)
        candidate = group_numbers(series, roles.among)
        self.numbers = pd.DataFrame(
            {
                "row": np.arange(len(series)),
                "point": group_numbers(series, self.parameters),
                "problem": group_numbers(series, roles.per),
                "candidate": candidate,
                "choice": group_numbers(series, roles.among + roles.tune)
                if roles.tune
                else candidate,
                "part": part[series["part"].array.codes],
            }
        )
        self.usable = self.holds("status", *USABLE_STATUSES)
        #: For each series, whether it is of a benchmark that has no candidates.
        self.unrelated = self._unrelated()

    @cached_property
    def telling(self) -> list[str]:
        """The parameters that tell problems apart; all of the problem's, where there is one."""
        per = self.roles.per
        return [name for name in per if self.series[name].nunique(dropna=False) > 1] or per

    @cached_property
    def launched(self) -> Mask:
        """For each series, whether a config launched it. A log's `origin` is `file:line`."""
        return ~pc.match_substring(self.summary["origin"].fill_null(":"), ":").to_numpy()

    def holds(self, name: str, *values: str) -> Mask:
        column = self.series[name].values
        return np.array([it in values for it in [*column.categories, None]])[column.codes]

    def values(self, names: Sequence[str], row: int) -> dict[str, Value]:
        return {name: self.summary[name][int(row)].as_py() for name in names}

    def describe(self, names: Sequence[str], row: int) -> str:
        """`size=8 method=naive`, for messages."""
        return point(self.values(names, row))

    def labels(self, names: Sequence[str], rows: Ints) -> Texts:
        """What the series in `rows` are called, going by the parameters `names`."""
        kinds = group_numbers(self.series.iloc[rows], names)
        examples = rows[first_rows(kinds)]
        values = self.summary.select(names).take(examples).to_pylist()
        return np.array([candidate_label(each) for each in values], object)[kinds]

    def _unrelated(self) -> Mask:
        """A suite's other benchmarks lack `among` and `tune`, and are no rivals of those with them.

        They would meet only because the benchmark's label is no part of the problem.
        """
        label = next((name for name in ("benchmark", "name") if name in self.parameters), None)
        if label is None or label in self.roles.per:
            return np.zeros(len(self.series), bool)
        named = self.series[self.roles.among + self.roles.tune].notna().any(axis=1)
        labels = self.series[label]
        return (labels.notna() & ~labels.isin(labels[named].unique()) & named.any()).to_numpy()
