"""`fail_if_slower`: which candidates are shown to be over the limit, which under, and which not."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from benchsweep.decide.advice.notes import drift_cure, exclusion_reasons
from benchsweep.decide.advice.settling import (
    FAIR_LAUNCHES,
    MOST_LAUNCHES_WORTH_ASKING,
    more_launches,
    rounded_up,
)
from benchsweep.decide.frames import Floats, Ints
from benchsweep.decide.inference.evidence import LAUNCHES
from benchsweep.decide.inference.statistics import quotient
from benchsweep.decide.regressions.baseline import Baselines
from benchsweep.decide.regressions.changes import MISSING, Changes
from benchsweep.decide.selection import Gate
from benchsweep.tables.grouping import first_rows
from benchsweep.tables.info import SweepInfo
from benchsweep.wording import count, point, precise_percent

_MOST_SENTENCES = 10


class Limit:
    """Each candidate against the limit. It is under if any setting is, and over if all are.

    The problems in `but_for` are checked in another metric.
    """

    def __init__(self, baselines: Baselines, limit: float, but_for: Ints | None = None) -> None:
        self.baselines, self.limit = baselines, limit
        lineup, standings = baselines.lineup, baselines.standings
        judged, behind, bar = baselines.judged, baselines.behind, np.log1p(limit)
        ranked = standings.ranked
        if but_for is not None:
            ranked = ranked[~np.isin(lineup.problem[ranked], but_for)]
        #: One entrant for each candidate that has something to set against a baseline.
        self.checked: Ints = ranked[np.isin(lineup.place[ranked], lineup.place[judged])]

        # One false alarm fails the whole run, so all results share the error rate. A pass needs
        # every one of them to be shown, and so needs no such care.
        # Far out in its tail Yuen's test errs about twice as often as it says, hence the factor.
        chance = behind.chance_of_size(bar + baselines.allowance) * (2 * len(self.checked) - 1)
        innocent = lineup.usable.copy()
        innocent[judged] = ~((chance < behind.level) & behind.shown_above(bar))
        self._setting_over = ~innocent
        under = lineup.usable & baselines.matches
        under[judged] = behind.shown_below(bar)
        #: For each entrant, how its candidate stands.
        self.over = lineup.usable & ~lineup.in_any_setting(innocent)
        self.open = ~self.over & ~lineup.in_any_setting(under)
        doubtful = self.open | (~self.over & (lineup.flaky | standings.idle))
        self.not_shown: Ints = self.checked[doubtful[self.checked]]
        ones = np.ones(lineup.size)
        self.slowdown = (
            baselines.ratio if lineup.sign > 0 else quotient(ones, baselines.ratio)
        ) - 1

    def to_settle(self) -> tuple[Ints, Floats]:
        """The entrants shown neither over nor under, and about the launches that would show it."""
        baselines, behind = self.baselines, self.baselines.behind
        excess = behind.gap - np.log1p(self.limit)
        needed = behind.to_settle(np.maximum(excess - baselines.allowance, -excess))
        at = (self.open & ~self._setting_over)[baselines.judged]
        return baselines.judged[at], needed[at]

    def advice(self, info: SweepInfo) -> str:
        """What to change so that the open results are shown to be over the limit, or under it."""
        baselines, standings = self.baselines, self.baselines.standings
        entrants, needed = self.to_settle()
        if not len(entrants):
            return ""
        contests, at = baselines.lineup.contest[entrants], np.isin(baselines.judged, entrants)
        is_apart = (baselines.allowance[at] > 0) & (self.slowdown[entrants] > self.limit)
        launches = rounded_up(needed).max()
        if (standings.evidence.kind[contests] != LAUNCHES).any() or np.isnan(launches):
            cure = more_launches(FAIR_LAUNCHES, standings, info)
        elif (is_apart & baselines.lineup.can_take_turns[contests]).any():
            cure = "set `recheck: true`: the two sides were measured apart"
        elif launches <= MOST_LAUNCHES_WORTH_ASKING:
            cure = more_launches(launches, standings, info)
        elif is_apart.any():
            cure = drift_cure(standings)
        else:
            cure = "time more work, print more digits, use a quieter machine, or move the limit"
        return f"To settle the check, {cure}."

    def worst_first(self, entrants: Ints) -> Ints:
        return entrants[np.argsort(-np.nan_to_num(self.slowdown[entrants], nan=1e9), kind="stable")]

    def describe(self, entrant: int) -> str:
        lineup, slowdown = self.baselines.lineup, self.slowdown[entrant]
        amount = "" if np.isnan(slowdown) else f"{precise_percent(abs(slowdown))} "
        words = ("slower", "faster") if lineup.metric in ("time", "rate") else ("worse", "better")
        return (
            f"{lineup.describe_candidate(entrant)} is {amount}{words[int(slowdown < 0)]} than its "
            f"baseline ({point(self.baselines.wanted)}) in {lineup.describe_contest(entrant)}"
        )

    def regressions(self) -> list[str]:
        guilty, size = (
            self.worst_first(self.checked[self.over[self.checked]]),
            precise_percent(self.limit),
        )
        return _sentences(guilty, lambda it: f"{self.describe(it)}; the limit is {size}.")

    def warnings(self) -> list[str]:
        suspects = self.worst_first(self.not_shown[self.slowdown[self.not_shown] > self.limit])
        if not len(suspects) or self.baselines.standings.compare.fail_if_undecided:
            return []
        return [
            f"Over the fail_if_slower limit of {precise_percent(self.limit)} as measured, but not "
            f"shown to be: {count(len(suspects), 'result')}. {self.describe(suspects[0])}. To fail "
            "such a result, set fail_if_undecided: true."
        ]


def judge_gate(
    limit: Limit, metrics: Sequence[Changes], same_code: Sequence[str]
) -> tuple[Gate, list[str]]:
    """The gate, and why it fails if it does. The compared metric is the first of `metrics`."""
    baselines, size = limit.baselines, precise_percent(limit.limit)
    compare, (main, *others) = baselines.standings.compare, metrics
    elsewhere = [(changes, _outside(changes, main)) for changes in others]
    unchecked: set[int] = set()
    for changes, rows in elsewhere:
        unchecked |= set(changes.problems(rows.dropna(subset=["baseline", "value"])))
    limits = [limit, *_on_rates(limit, main, others)]
    for each in limits[1:]:
        unchecked -= set(each.baselines.lineup.problem[each.checked])
    checked = len(unchecked) + sum(len(it.checked) for it in limits)
    not_shown = len(unchecked) + sum(len(it.not_shown) for it in limits)

    failures = [f"The two sides ran the same code. {sentence}" for sentence in same_code[:1]]
    failures += [sentence for each in limits for sentence in each.regressions()]
    failures += _crashes(baselines)
    if not compare.allow_missing:
        for changes, rows in [(main, main.rows), *elsewhere]:
            failures += _missing(changes, rows[rows["outcome"] == MISSING])
    if not failures and checked == len(unchecked):
        why = baselines.warnings() or [f"Only the baseline has a {main.lineup.metric}."]
        failures.append(f"Nothing could be checked. {why[0]}")
    unsettled = f"{not_shown:,} of {count(checked, 'result')} {'was' if not_shown == 1 else 'were'}"
    unsettled += f" not shown to be under the limit of {size}"
    if compare.fail_if_undecided and not_shown:
        worst = [f" {limit.describe(it)}." for it in limit.worst_first(limit.not_shown)[:1]]
        failures.append(f"{unsettled}, and fail_if_undecided is set.{''.join(worst)}")

    if failures:
        return Gate.failed(checked, not_shown), failures
    if not_shown:
        sentence = f"The fail_if_slower check is undecided: {unsettled}, nor over it."
        if unchecked:
            has = "has" if len(unchecked) == 1 else "have"
            sentence += f" {len(unchecked):,} {has} no {main.lineup.metric}, which the limit is on."
        return Gate("undecided", checked, not_shown, sentence), []
    who = "the one result is" if checked == 1 else f"all {checked:,} results are"
    sentence = f"The fail_if_slower check passes: {who} shown to be under the limit of {size}."
    return Gate("passed", checked, 0, sentence), []


def _on_rates(limit: Limit, main: Changes, others: Sequence[Changes]) -> list[Limit]:
    """A suite may time some benchmarks, and give only a rate for others."""
    rates = (it for it in others if (main.lineup.metric, it.lineup.metric) == ("time", "rate"))
    return [Limit(it.baselines, limit.limit, main.problems(main.rows)) for it in rates]


def _outside(changes: Changes, main: Changes) -> pd.DataFrame:
    """The rows of benchmarks that lack the compared metric, such as a size among times."""
    return changes.rows[~np.isin(changes.problems(changes.rows), main.problems(main.rows))]


def _crashes(baselines: Baselines) -> list[str]:
    """One sentence a candidate, however many problems and parts it failed in."""
    lineup, ranked = baselines.lineup, baselines.standings.ranked
    failed = ranked[lineup.broken[ranked]]

    def failure(entrant: int) -> str:
        own = failed[lineup.candidate[failed] == lineup.candidate[entrant]]
        where = lineup.describe_contest(entrant)
        if (problems := len(np.unique(lineup.problem[own]))) > 1:
            where = f"{problems:,} problems, such as {where}"
        (reason,) = exclusion_reasons(lineup, np.array([entrant]))
        who = lineup.describe_candidate(entrant)
        is_opposed = lineup.usable & (baselines.family == baselines.family[entrant])
        if baselines.matches[entrant] and is_opposed.any():
            where += ", so there is no baseline. For a new benchmark, drop that point with `where`"
        return f"{who} has no result in {where}. Its status is {reason}"

    return _sentences(failed[first_rows(lineup.candidate[failed])], failure)


def _missing(changes: Changes, rows: pd.DataFrame) -> list[str]:
    baselines, lineup = changes.baselines, changes.lineup
    values = lineup.catalogue.values

    def absence(row: int) -> str:
        entrant, example, note = rows.iloc[row][["entrant", "example", "note"]]
        who = values(lineup.roles.among, lineup.row[entrant])
        why = f" ({note.rstrip('.')})" if note else ""
        problem = values(lineup.catalogue.telling, lineup.problem_row[entrant])
        if example >= 0:
            who |= values(baselines.side_names, example)
        where = point({name: value for name, value in problem.items() if name not in who})
        if lineup.catalogue.total:
            where += f" ({lineup.catalogue.parts[lineup.part[entrant]]})"
        return (
            f"{point(who)} lacks the baseline's result for {where.strip() or 'the one problem'}"
            f"{why}. If that was removed on purpose, set allow_missing: true."
        )

    return _sentences(np.arange(len(rows)), absence)


def _sentences(found: Ints, sentence: Callable[[int], str]) -> list[str]:
    more = len(found) - _MOST_SENTENCES
    rest = [f"And {more:,} more: see changes.csv."] if more > 0 else []
    return [*map(sentence, found[:_MOST_SENTENCES]), *rest]
