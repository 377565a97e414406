"""What changed against the baseline: a row for each problem, candidate, part and metric."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.decide.advice.notes import exclusion_reasons
from benchsweep.decide.frames import Floats, Ints, Mask
from benchsweep.decide.inference.standings import as_in_rounds, bounds
from benchsweep.decide.inference.statistics import quotient
from benchsweep.decide.metrics import better_is_a_guess
from benchsweep.decide.output.columns import parameters_of, table_of, take
from benchsweep.decide.regressions.baseline import Baselines
from benchsweep.decide.regressions.removed import find_removed
from benchsweep.wording import precise_percent

#: Worst first.
OUTCOMES = ("failed", "worse", "missing", "undecided", "untested", "same", "better", "new")
FAILED, WORSE, MISSING, UNDECIDED, UNTESTED, SAME, BETTER, NEW = range(8)

_NUMBERS = ["baseline", "value", "change", "change_low", "change_high"]


class Changes:
    """One metric's changes.

    A row of `rows` is about its `entrant`. If it has an `example`, it is about a rival that lacks
    the result of that entrant, and that differs from it as that row of the summary does.
    """

    def __init__(self, baselines: Baselines, certainly_worse: Mask | None = None) -> None:
        self.baselines = baselines
        self.lineup = baselines.lineup
        tested = self._tested()
        if certainly_worse is not None:
            tested.loc[certainly_worse[tested["entrant"]], ["outcome", "note"]] = WORSE, ""
        removed = find_removed(baselines)
        baseline = baselines.standings.value[removed["entrant"]]
        removed = removed.assign(baseline=baseline, outcome=MISSING, note="")
        self.rows = pd.concat([tested, self._untried(), removed], ignore_index=True)

    def _tested(self) -> pd.DataFrame:
        baselines, sign = self.baselines, self.lineup.sign
        judged, behind, standings = baselines.judged, baselines.behind, baselines.standings
        old = standings.value[baselines.baseline[judged]]
        new = as_in_rounds(standings.value[judged], old, behind, sign)
        ratio = np.where((new == 0) & (old == 0), 1, quotient(new, old))
        with np.errstate(divide="ignore"):
            low, high = np.array(bounds(ratio**sign, behind))[::sign] ** sign
            worsening = sign * np.where(np.isnan(ratio), np.sign(new - old) * 1e9, np.log(ratio))

        is_shown = np.isin(judged, baselines.shown)
        chance = behind.chance_of_size(baselines.allowance) / behind.level
        by_itself = (chance < 1) & behind.medians_differ
        differs = by_itself & _discovered(np.where(is_shown, chance, np.nan))
        same = np.abs(behind.gap) + behind.width <= np.log1p(standings.compare.margin) + 1e-12
        cases = [np.isnan(behind.width), same, differs & (behind.gap > 0), differs]
        outcome = np.select(cases, [UNTESTED, SAME, WORSE, BETTER], UNDECIDED)
        drift = precise_percent(standings.compare.drift)
        lineup, compare = self.lineup, standings.compare
        is_told = compare.better and lineup.metric == lineup.roles.metric
        is_guess = not is_told and better_is_a_guess(lineup.metric, lineup.units)
        notes = {
            "Its time is 0: the work or the timer is probably gone.": standings.idle[judged],
            "It is flaky: some of its launches failed.": self.lineup.flaky[judged],
            f"Among {is_shown.sum():,} results, one like this can be chance.": (
                by_itself & (outcome == UNDECIDED)
            ),
            f"The two did not take turns, so up to {drift} can be drift.": (
                (np.abs(behind.gap) > behind.width) & (outcome == UNDECIDED)
            ),
            "Lower is taken to be better.": np.isin(outcome, (WORSE, BETTER)) & is_guess,
        }
        note = np.array([*notes, ""], object)[np.select([*notes.values()], range(len(notes)), -1)]
        numbers = dict(zip(_NUMBERS, (old, new, ratio - 1, low - 1, high - 1), strict=True))
        own = {"entrant": judged, "example": -1, "outcome": outcome, "worsening": worsening}
        return pd.DataFrame(numbers | own | {"note": pd.Series(note, dtype=object)})[is_shown]

    def _untried(self) -> pd.DataFrame:
        """The candidates that have no result, or no baseline to set it against."""
        baselines, lineup = self.baselines, self.lineup
        shown, value = baselines.shown, baselines.standings.value
        at = shown[~baselines.matches[shown] & ~np.isin(shown, baselines.judged)]
        baseline, usable = baselines.baseline[at], lineup.usable[at]
        lost = np.isin(baselines.family[at], baselines.family[baselines.matches & lineup.broken])
        lost &= baseline < 0
        outcome = np.select([lineup.broken[at] | lost, usable], [FAILED, NEW], MISSING)
        note = np.where(lost, "The baseline failed.", "").astype(object)
        note[~usable] = exclusion_reasons(lineup, at[~usable])
        old = np.where(baseline >= 0, value[baseline], np.nan)
        own = {"entrant": at, "example": -1, "outcome": outcome, "note": note}
        found = pd.DataFrame(own | {"baseline": old, "value": value[at]})
        # What both sides skipped is no change.
        return found[usable | (baseline >= 0) | lineup.broken[at]]

    def problems(self, rows: pd.DataFrame) -> Ints:
        return self.lineup.problem[rows["entrant"]]

    def table(self) -> pa.Table:
        lineup, rows, summary = self.lineup, self.rows, self.lineup.catalogue.summary
        entrant, example = rows["entrant"].to_numpy(), rows["example"].to_numpy()
        parameters = parameters_of(lineup, entrant)
        for name in parameters.keys() & self.baselines.side_names:
            rivals = take(summary[name], example, example >= 0)
            parameters[name] = pc.if_else(example >= 0, rivals, parameters[name])
        for name in lineup.roles.tune:
            is_own = lineup.usable[entrant] & (example < 0)
            parameters[name] = take(summary[name], lineup.row[entrant], is_own)
        measured = np.where(lineup.usable[entrant], entrant, self.baselines.baseline[entrant])
        own = {
            "metric": pa.repeat(lineup.metric, len(rows)),
            "unit": take(summary["unit"], lineup.row[measured], measured >= 0),
            **{name: rows[name].to_numpy(float) for name in _NUMBERS},
            "outcome": take(OUTCOMES, rows["outcome"].to_numpy()),
            "note": rows["note"].to_numpy(object),
        }
        return table_of("changes", parameters, own)

    def means(self) -> list[dict[str, Any]]:
        """Each candidate's geometric mean. A sum of parts would count them twice."""
        lineup, rows = self.lineup, self.rows
        rows = rows[(rows["change"] > -1) & ~lineup.summed[rows["entrant"]]]
        labels = lineup.catalogue.labels(lineup.roles.among, lineup.row[rows["entrant"]])
        logs = np.log1p(rows["change"]).groupby(labels).agg(["mean", "size"])
        return [
            {"candidate": label, "metric": lineup.metric, "change": np.expm1(log).item()}
            | {"results": size}
            for label, log, size in logs.itertuples()
        ]


def changes_table(metrics: Sequence[Changes]) -> pa.Table:
    rows = pd.concat([changes.rows[["outcome", "worsening"]] for changes in metrics])
    gravity = rows["outcome"].replace(UNTESTED, UNDECIDED)
    order = np.lexsort((-rows["worsening"].fillna(0), gravity))
    return pa.concat_tables([changes.table() for changes in metrics]).take(order)


def _discovered(chance: Floats) -> Mask:
    """Benjamini and Hochberg's rule, on chances as multiples of each test's error rate.

    If nothing changed, one table in twenty shows a change. If much did, little is lost.
    """
    ordered = np.sort(chance[~np.isnan(chance)])
    passing = ordered[ordered * len(ordered) <= np.arange(1, len(ordered) + 1)]
    return chance <= passing.max(initial=0)
