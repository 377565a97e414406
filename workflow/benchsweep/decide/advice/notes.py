"""The `note` columns: what weakens a result, and what to do about it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchsweep.decide.advice.settling import (
    FAIR_LAUNCHES,
    LOWER_DRIFT,
    MOST_LAUNCHES_WORTH_ASKING,
    hidden_by_drift,
    launches_line,
    margin_line,
    margins_to_tie,
    more_launches,
)
from benchsweep.decide.contests.entrants import FAILED, LACKS_METRIC, LACKS_PART
from benchsweep.decide.contests.lineup import Lineup
from benchsweep.decide.frames import Floats, Ints, Mask, Texts
from benchsweep.decide.inference.evidence import ITERATIONS, LAUNCHES
from benchsweep.decide.inference.standings import EXCLUDED, NONE, UNTESTED, Standings
from benchsweep.tables.info import SweepInfo
from benchsweep.wording import count, precise_percent

_LONGEST_MESSAGE = 200


class _Notes:
    def __init__(self, size: int) -> None:
        self.texts: Texts = np.full(size, "", object)
        self._started = np.zeros(size, bool)

    def add(self, where: Mask, text: str | Texts) -> None:
        self.texts[where & self._started] += " "
        self.texts[where] += text
        self._started |= where

    def spell(self, where: Mask, values: NDArray, sentence: Callable[[Any], str]) -> None:
        """Adds `sentence` of each value, which is called once for each distinct one."""
        distinct, which = np.unique(values[where], return_inverse=True)
        self.add(where, np.array([sentence(value) for value in distinct.tolist()], object)[which])


def exclusion_reasons(lineup: Lineup, excluded: Ints) -> Texts:
    row, flaw = lineup.row[excluded], lineup.flaw[excluded]
    reasons = np.full(len(row), "", object)
    reasons[flaw == LACKS_METRIC] = f"It has no {lineup.metric}."
    reasons[flaw == LACKS_PART] = "It lacks a part that others have, so it has no total."
    failed = flaw == FAILED
    facts = lineup.catalogue.summary.select(["status", "message", "part"]).take(row[failed])
    reasons[failed] = [
        f"{status}{f' in {part}' if summed else ''}: {_gist(message)}".removesuffix(": ")
        for status, message, part, summed in zip(
            *facts.to_pydict().values(), lineup.summed[excluded][failed], strict=True
        )
    ]
    return reasons


def _gist(message: str | None) -> str:
    text = " ".join((message or "").split())
    return text if len(text) <= _LONGEST_MESSAGE else text[: _LONGEST_MESSAGE - 1] + "…"


def _how_many(launches: float, line: str = "") -> str:
    if launches <= MOST_LAUNCHES_WORTH_ASKING:
        return f"About {launches:,.0f} launches of each would settle it{line and f': {line}'}."
    if np.isfinite(launches):
        return f"Over {MOST_LAUNCHES_WORTH_ASKING:,} launches of each would be needed to settle it."
    return "More launches would not settle it."


def ranking_notes(standings: Standings, needed: Floats) -> Texts:
    """`needed` is each entrant's launches to settle."""
    lineup, ranked, seen = standings.lineup, standings.ranked, standings.seen
    notes = _Notes(len(ranked))
    excluded = standings.standing == EXCLUDED
    notes.add(excluded, exclusion_reasons(lineup, ranked[excluded]))
    notes.spell(
        *(lineup.flaky[ranked], seen.failed[ranked]),
        lambda failures: f"It is flaky: {count(failures, 'launch')} failed.",
    )
    notes.spell(
        *(standings.stopped[ranked], seen.attempted[ranked]),
        lambda launches: f"Beaten and stopped after {launches} launches.",
    )
    notes.add(standings.idle[ranked], "Its time is 0: the work or the timer is probably gone.")
    notes.spell(needed[ranked] > 0, needed[ranked], _how_many)
    return notes.texts


def winner_notes(standings: Standings, needed: Floats, hardware: Texts, info: SweepInfo) -> Texts:
    lineup, evidence, verdict = standings.lineup, standings.evidence, standings.verdict
    drift, led = precise_percent(standings.compare.drift), verdict != NONE
    tested = (standings.field > 1) & (verdict != UNTESTED)
    notes = _Notes(lineup.contests)

    def advice(launches: float) -> str:
        return _how_many(launches, launches_line(launches, standings, info))

    needed = lineup.largest(needed)
    notes.spell(needed > 0, needed, advice)
    hopeless = (needed > MOST_LAUNCHES_WORTH_ASKING) & ~hidden_by_drift(standings)
    coarse = hopeless & np.isinf(needed) & (lineup.count(standings.seen.resolution > 0) > 0)
    notes.add(coarse, "The log is too coarse: print more digits, or time more work.")
    notes.spell(
        hopeless & ~coarse,
        margins_to_tie(standings),
        lambda margin: (
            "The gap is too small for the noise: use a quieter machine, or accept a "
            f"tie with {margin_line(margin)}."
        ),
    )
    notes.spell(
        tested & evidence.pooled & (evidence.kind == LAUNCHES),
        lineup.can_take_turns,
        lambda can_take_turns: (
            f"The candidates were measured in different sittings, so beating a rival takes {drift} "
            "more, for drift. Measure them in one sitting, "
            + ("as recheck: true does." if can_take_turns else f"or {LOWER_DRIFT}.")
        ),
    )
    notes.add(
        standings.in_doubt & (lineup.count(standings.seen.entrant[~evidence.used]) > 0),
        "Launches from sittings that lack a rival were not counted.",
    )
    line = launches_line(FAIR_LAUNCHES, standings, info)
    notes.add(
        tested & (evidence.kind == ITERATIONS),
        f"A series has one launch only, so its iterations stand in and beating a rival takes "
        f"{drift} more, for drift. About {FAIR_LAUNCHES} launches of each would give a proper test"
        f"{line and f': {line}'}.",
    )
    negative = lineup.count(standings.value < 0) > 0
    notes.add((verdict == UNTESTED) & negative, "Values below zero cannot be tested as ratios.")
    notes.add(
        (verdict == UNTESTED) & ~negative,
        "A series has one number only, so nothing was tested. Give each several launches.",
    )
    notes.add(
        led & standings.idle[standings.leader],
        "The leader's time is 0: the work or the timer is probably gone.",
    )
    notes.add(
        led & lineup.flaky[standings.leader],
        "The leader is flaky: some of its launches failed. Mend that before relying on it.",
    )
    notes.add(hardware != "", hardware[hardware != ""])
    excluded = lineup.count(standings.ranked[standings.standing == EXCLUDED])
    notes.spell(excluded > 0, excluded, lambda number: f"{count(number, 'candidate')} excluded.")
    return notes.texts


def drift_cure(standings: Standings) -> str:
    drift = precise_percent(standings.compare.drift)
    return f"{LOWER_DRIFT} ({drift} is allowed between results that did not take turns)"


def sweep_advice(standings: Standings, needed: Floats, info: SweepInfo) -> str:
    """One sentence with what to change for the sweep's open verdicts; empty if it has none."""
    lineup, evidence = standings.lineup, standings.evidence
    doubted = standings.in_doubt & (standings.field > 1) & (standings.verdict != UNTESTED)
    if not doubted.any():
        return ""
    # Where totals are open, they are what a reader wants settled.
    totals = doubted & (lineup.part[lineup.starts] == lineup.catalogue.total)
    doubted = totals if totals.any() else doubted
    if (lineup.can_take_turns & evidence.pooled)[doubted].all():
        return "To settle what is undecided, set `recheck: true`: rivals were measured apart."
    needed = np.where(evidence.kind == LAUNCHES, lineup.largest(needed), FAIR_LAUNCHES)[doubted]
    # The hardest problem may need any number, so a count for most of them is the more useful.
    launches = np.quantile(needed, 0.8, method="higher")
    scope = "what is" if launches >= needed.max() else "most of what is"
    cures = []
    if launches <= MOST_LAUNCHES_WORTH_ASKING:
        cures.append(more_launches(launches, standings, info))
    elif hidden_by_drift(standings)[doubted].any():
        cures.append(drift_cure(standings))
    if 0 < (margin := margins_to_tie(standings)[doubted].max()) < 0.25:
        cures.append(f"accept ties with {margin_line(margin)}")
    cure = ", or ".join(cures) or "time more work, print more digits, or use a quieter machine"
    return f"To settle {scope} undecided, {cure}."
