"""A sweep's winners, rankings and standings, joined up for telling."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.columns import WINNERS
from benchsweep.decide.labels import candidate_label
from benchsweep.decide.selection import Selection, own_column
from benchsweep.report.terms import STATUSES
from benchsweep.tables.grouping import distinct, tuples
from benchsweep.wording import point, quantity, scalar

TOTAL = "total"
_CAUSE = re.compile("|".join(STATUSES))
_FACTS = ("part", "verified", "predicted", "roofline_share", "bound_by")


@dataclass(slots=True)
class Winner:
    """A row of winners.parquet, with what the other tables know about it."""

    #: Its values of `Comparison.key_names`.
    key: tuple[Any, ...]
    problem: tuple[Any, ...]
    #: None where no candidate had a usable result.
    candidate: str | None
    setting: str | None
    part: str
    value: float | None
    unit: str | None
    verdict: str
    evidence: str | None
    tied_with: str | None
    runner_up: str | None
    lead: float | None
    vs_baseline: float | None
    note: str | None
    verified: bool | None = None
    roofline_share: float | None = None
    bound_by: str | None = None

    @property
    def value_text(self) -> str | None:
        return None if self.value is None else quantity(self.value, self.unit or "")


@dataclass(slots=True)
class Standing:
    """One candidate over all problems, in one part."""

    candidate: str
    geomean: float | None
    wins: int
    clear_wins: int
    coverage: float
    #: How many problems the mean is over.
    problems_compared: int
    #: Why it ranks last: where it gave a wrong answer, crashed or timed out.
    reason: str | None


class ComparisonView:
    def __init__(self, selection: Selection, summary: pa.Table) -> None:
        roles = selection.roles
        assert roles is not None
        self.among, self.tune, self.per = roles.among, roles.tune, roles.per
        #: The columns that name a series of one metric.
        self.key_names = [*self.per, *self.among, *self.tune, "part"]
        self.metric, self.better, self.baseline = roles.metric, roles.better, roles.baseline
        self.margin, self.gain, self.ranking = selection.margin, selection.gain, selection.ranking
        self.winners = self._read_winners(selection.winners, summary)
        self.standings = self._read_standings(selection.overall)

    def candidates_in(self, table: pa.Table) -> list[str]:
        label = cache(lambda values: candidate_label(dict(zip(self.among, values, strict=True))))
        return list(map(label, tuples(table, self.among)))

    def name(self, label: str | None) -> str:
        """For a sentence, in which a bare number or boolean would not read as a name."""
        first, *others = self.among
        is_bare = not others and str not in map(type, distinct(self.ranking, first))
        return (f"{first}={label}" if is_bare else label) or '""'

    def settings_in(self, table: pa.Table) -> list[str | None]:
        """The values alone, as `setting_title` names the parameters."""

        @cache
        def label(values: tuple[Any, ...]) -> str | None:
            if all(value is None for value in values):
                return None
            return ", ".join("–" if value is None else scalar(value) for value in values)

        return list(map(label, tuples(table, self.tune)))

    @cached_property
    def candidates(self) -> list[str]:
        return list(dict.fromkeys(self.candidates_in(self.ranking)))

    @cached_property
    def problems(self) -> dict[tuple[Any, ...], dict[str, Winner]]:
        """Each problem's winners by part."""
        problems: dict[tuple[Any, ...], dict[str, Winner]] = {}
        for winner in self.winners:
            problems.setdefault(winner.problem, {})[winner.part] = winner
        return problems

    @cached_property
    def parts(self) -> list[str]:
        """The part that the headline is about comes first: the total, if any candidate has one."""
        parts = dict.fromkeys(winner.part for winner in self.winners)
        led = {winner.part for winner in self.winners if winner.candidate is not None}
        return sorted(parts, key=lambda part: (part not in led, part != TOTAL))

    @cached_property
    def main_winners(self) -> list[Winner]:
        return [winner for winner in self.winners if winner.part == self.parts[0]]

    @cached_property
    def varying(self) -> dict[str, int]:
        """The parameters that tell problems apart, each with its place in a problem."""
        return {
            name: place
            for place, name in enumerate(self.per)
            if len({problem[place] for problem in self.problems}) > 1
        }

    @property
    def fixed(self) -> str:
        """What all problems share: `batch=1 precision=double`."""
        values = zip(self.per, next(iter(self.problems), ()), strict=False)
        return point({name: value for name, value in values if name not in self.varying})

    @property
    def setting_title(self) -> str:
        """`threads x, y, z` for `threads_x`, `threads_y` and `threads_z`."""
        stems, _, ends = zip(*(name.rpartition("_") for name in self.tune or [""]), strict=True)
        shared = len(ends) > 1 and len(set(stems)) == 1 and stems[0]
        return f"{shared} {', '.join(ends)}" if shared else ", ".join(self.tune)

    def problems_with_exclusions(self) -> set[tuple[Any, ...]]:
        excluded = self.ranking.filter(pc.field("standing") == "excluded")
        return set(tuples(excluded, self.per))

    def _read_winners(self, table: pa.Table, summary: pa.Table) -> list[Winner]:
        labels = zip(self.candidates_in(table), self.settings_in(table), strict=True)
        rows = zip(tuples(table, self.key_names), labels, tuples(table, WINNERS), strict=True)
        winners = [Winner(key, key[: len(self.per)], *label, *rest) for key, label, rest in rows]
        for winner, series in zip(winners, self._series_of(table, summary), strict=True):
            if winner.verdict == "none":
                winner.candidate = winner.setting = None
            elif series:
                _add_checks_and_cost(winner, series)
        return winners

    def _series_of(self, winners: pa.Table, summary: pa.Table) -> Iterator[list[dict[str, Any]]]:
        """Each winner's checks and cost: its own, or those of the parts that it sums."""
        names = [*self.per, *self.among, *self.tune]
        parts_of: dict[tuple[Any, ...], dict[str, dict[str, Any]]] = {}
        if any(summary[name].null_count < len(summary) for name in ("verified", "predicted")):
            compared = summary.filter(pc.field("metric") == self.metric)
            facts = compared.select([name for name in _FACTS if name in summary.column_names])
            for key, row in zip(tuples(compared, names), facts.to_pylist(), strict=True):
                parts_of.setdefault(key, {})[row["part"]] = row
        for key, part in zip(tuples(winners, names), winners["part"].to_pylist(), strict=True):
            rows = parts_of.get(key, {})
            yield [rows[part]] if part in rows else list(rows.values())

    def _read_standings(self, table: pa.Table) -> dict[str, dict[str, Standing]]:
        """By part and then by candidate, best first."""
        standings: dict[str, dict[str, Standing]] = {part: {} for part in self.parts}
        names = ("part", "geomean", "wins", "clear_wins", "coverage", "problems_compared", "reason")
        rows = tuples(table, [own_column(table, "overall", name) for name in names])
        for candidate, (part, *figures) in zip(self.candidates_in(table), rows, strict=True):
            standings[part][candidate] = Standing(candidate, *figures)
        return standings


def standings_with_causes(ranking: pa.Table) -> list[str]:
    """Each row's standing. One that a failure excludes names it: `excluded (timeout)`."""
    return [
        f"{standing} ({cause[0]})"
        if standing == "excluded" and (cause := _CAUSE.match(note or ""))
        else standing
        for standing, note in tuples(ranking, ["standing", "note"])
    ]


def _add_checks_and_cost(winner: Winner, rows: list[dict[str, Any]]) -> None:
    winner.verified = all(row["verified"] for row in rows) or None
    if winner.value and all(row.get("roofline_share") is not None for row in rows):
        winner.roofline_share = sum(row["predicted"] for row in rows) / winner.value
        winner.bound_by = (
            " and ".join(sorted({row["bound_by"] for row in rows if row.get("bound_by")})) or None
        )
