"""A sweep's winners, rankings and standings, joined up for telling."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from benchsweep.columns import WINNERS
from benchsweep.decide.labels import candidate_label
from benchsweep.report.columnar import Columns
from benchsweep.wording import point, quantity, scalar

TOTAL = "total"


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


class Comparison:
    def __init__(self, folder: Path, selection: dict[str, Any], summary: Columns) -> None:
        roles = selection["roles"]
        self.among: list[str] = roles["among"]
        self.tune: list[str] = roles["tune"]
        self.per: list[str] = roles["per"]
        #: The columns that name a series of one metric.
        self.key_names = [*self.per, *self.among, *self.tune, "part"]
        self.metric: str = roles["metric"]
        self.better: str = roles["better"]
        self.baseline: dict[str, Any] | None = roles["baseline"]
        self.margin: float = selection["margin"]
        self.gain: dict[str, dict[str, Any]] = selection["gain"]
        self.ranking = Columns(folder / "ranking.parquet")
        self.winners = self._read_winners(Columns(folder / "winners.parquet"), summary)
        self.standings = self._read_standings(Columns(folder / "overall.parquet"))

    def candidates_in(self, table: Columns) -> list[str]:
        label = cache(lambda values: candidate_label(dict(zip(self.among, values, strict=True))))
        return list(map(label, table.tuples(self.among)))

    def settings_in(self, table: Columns) -> list[str | None]:
        """The values alone, as `setting_title` names the parameters."""

        @cache
        def label(values: tuple[Any, ...]) -> str | None:
            if all(value is None for value in values):
                return None
            return ", ".join("–" if value is None else scalar(value) for value in values)

        return list(map(label, table.tuples(self.tune)))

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
        """The part that the answer is about comes first: the total, if any candidate has one."""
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
        rows = zip(self.ranking.tuples(self.per), self.ranking["standing"], strict=True)
        return {problem for problem, standing in rows if standing == "excluded"}

    def _read_winners(self, table: Columns, summary: Columns) -> list[Winner]:
        labels = zip(self.candidates_in(table), self.settings_in(table), strict=True)
        rows = zip(table.tuples(self.key_names), labels, table.tuples(WINNERS), strict=True)
        winners = [Winner(key, key[: len(self.per)], *label, *rest) for key, label, rest in rows]
        for winner, series in zip(winners, self._series_of(table, summary), strict=True):
            if winner.verdict == "none":
                winner.candidate = winner.setting = None
            elif series:
                _add_checks_and_cost(winner, series, summary)
        return winners

    def _series_of(self, winners: Columns, summary: Columns) -> Iterator[list[int]]:
        """Each winner's rows of the summary: its own, or those of the parts that it sums."""
        names = [*self.per, *self.among, *self.tune]
        parts_of: dict[tuple[Any, ...], dict[str, int]] = {}
        if any(known != (None, None) for known in summary.tuples(["verified", "predicted"])):
            metrics, parts = summary["metric"], summary["part"]
            for row, key in enumerate(summary.tuples(names)):
                if metrics[row] == self.metric:
                    parts_of.setdefault(key, {})[parts[row]] = row
        for key, part in zip(winners.tuples(names), winners["part"], strict=True):
            rows = parts_of.get(key, {})
            yield [rows[part]] if part in rows else list(rows.values())

    def _read_standings(self, table: Columns) -> dict[str, dict[str, Standing]]:
        """By part and then by candidate, best first."""
        standings: dict[str, dict[str, Standing]] = {part: {} for part in self.parts}
        names = ("part", "geomean", "wins", "clear_wins", "coverage", "problems_compared")
        rows = table.tuples([f"overall_{name}" if name in self.among else name for name in names])
        for candidate, (part, *figures) in zip(self.candidates_in(table), rows, strict=True):
            standings[part][candidate] = Standing(candidate, *figures)
        return standings


def _add_checks_and_cost(winner: Winner, rows: list[int], summary: Columns) -> None:
    winner.verified = all(summary["verified"][row] for row in rows) or None
    predicted = [summary["predicted"][row] for row in rows]
    if winner.value and all(summary["roofline_share"][row] is not None for row in rows):
        winner.roofline_share = sum(predicted) / winner.value
        limits = {summary["bound_by"][row] for row in rows} - {None}
        winner.bound_by = " and ".join(sorted(limits)) or None
