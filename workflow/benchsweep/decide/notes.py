"""The `note` columns: what weakens a result, and what to do about it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchsweep.decide import groups, statistics
from benchsweep.decide.entries import FAILED, LACKS_METRIC, LACKS_PART, Entries
from benchsweep.decide.evidence import ITERATIONS, LAUNCHES
from benchsweep.decide.standings import EXCLUDED, NONE, UNRESOLVED, UNTESTED, Standings
from benchsweep.formats.arrays import Floats, Ints, Mask
from benchsweep.wording import count

Texts = NDArray[np.object_]

_LONGEST_MESSAGE = 200
_MOST_LAUNCHES_WORTH_ASKING = 10_000


def percent(fraction: float) -> str:
    return f"{fraction * 100:.3g}%" if fraction < 9.9 else f"{fraction:,.0%}"


def spell(values: NDArray, sentence: Callable[[Any], str]) -> Texts:
    """`sentence` of each value, called once for each distinct one."""
    distinct, which = np.unique(values, return_inverse=True)
    return np.array([sentence(value) for value in distinct.tolist()], object)[which]


class _Notes:
    def __init__(self, size: int) -> None:
        self.texts: Texts = np.full(size, "", object)
        self._started = np.zeros(size, bool)

    def add(self, where: Mask, text: str | Texts) -> None:
        self.texts[where & self._started] += " "
        self.texts[where] += text
        self._started |= where


def exclusion_reasons(entries: Entries, excluded: Ints) -> Texts:
    keys, row, flaw = entries.keys, entries.row[excluded], entries.flaw[excluded]
    reasons = np.full(len(row), "", object)
    reasons[flaw == LACKS_METRIC] = f"It has no {entries.roles.metric}."
    reasons[flaw == LACKS_PART] = "It lacks a part that others have, so it has no total."
    failed = flaw == FAILED
    facts = keys.table.select(["status", "message", "part"]).take(row[failed]).to_pydict()
    reasons[failed] = [
        f"{status}{f' in {part}' if summed else ''}: {_gist(message)}".removesuffix(": ")
        for status, message, part, summed in zip(
            *facts.values(), entries.summed[excluded][failed], strict=True
        )
    ]
    return reasons


def _gist(message: str | None) -> str:
    text = " ".join((message or "").split())
    return text if len(text) <= _LONGEST_MESSAGE else text[: _LONGEST_MESSAGE - 1] + "…"


def launches_to_settle(standings: Standings) -> Floats:
    """For each row of the ranking; 0 for all but the unresolved rivals with several launches."""
    evidence, contest = standings.evidence, standings.entries.contest[standings.ranked]
    asked = (standings.standing == UNRESOLVED) & (evidence.kind == LAUNCHES)[contest]
    where = contest[asked]
    needed = np.zeros(len(contest))
    needed[asked] = statistics.observations_to_settle(
        evidence.estimates[standings.ranked[asked]],
        evidence.estimates[standings.leader[where]],
        standings.level[where],
        np.log1p(standings.compare.margin),
    )
    # Two digits are more than such a guess deserves.
    step = 10 ** np.floor(np.log10(np.clip(needed, 10, _MOST_LAUNCHES_WORTH_ASKING)) - 1)
    return np.ceil(needed / step) * step


def _advice(launches: float) -> str:
    if launches <= _MOST_LAUNCHES_WORTH_ASKING:
        return f"About {launches:,.0f} launches of each would settle it."
    if np.isfinite(launches):
        return (
            f"Over {_MOST_LAUNCHES_WORTH_ASKING:,} launches of each would be needed to settle it."
        )
    return "More launches would not settle it."


def ranking_notes(standings: Standings, needed: Floats) -> Texts:
    ranked, seen = standings.ranked, standings.seen
    notes = _Notes(len(ranked))
    excluded = standings.standing == EXCLUDED
    notes.add(excluded, exclusion_reasons(standings.entries, ranked[excluded]))
    flaky = standings.flaky[ranked]
    failures = seen.failed[ranked[flaky]]
    notes.add(flaky, spell(failures, lambda n: f"It is flaky: {count(n, 'launch')} failed."))
    stopped = standings.stopped[ranked]
    attempts = seen.attempted[ranked[stopped]]
    notes.add(stopped, spell(attempts, lambda n: f"Beaten and stopped after {n} launches."))
    notes.add(needed > 0, spell(needed[needed > 0], _advice))
    return notes.texts


def winner_notes(standings: Standings, needed: Floats, hardware: Texts) -> Texts:
    entries, evidence, verdict = standings.entries, standings.evidence, standings.verdict
    contest, size = entries.contest[standings.ranked], entries.contests
    drift = percent(standings.compare.drift)
    tested = (standings.field > 1) & (verdict != UNTESTED)
    notes = _Notes(size)

    needed = groups.largest(contest, needed, size)
    notes.add(needed > 0, spell(needed[needed > 0], _advice))
    coarse = np.isinf(needed) & groups.has(entries.contest, standings.seen.resolution > 0, size)
    notes.add(coarse, "The log is too coarse: print more digits, or time more work.")
    notes.add(
        (needed > _MOST_LAUNCHES_WORTH_ASKING) & ~coarse,
        "The gap is too small for the noise: use a quieter machine, or a wider margin.",
    )
    notes.add(
        tested & evidence.pooled & (evidence.kind == LAUNCHES),
        f"The candidates were measured in different sittings, so beating a rival takes {drift} "
        "more, for drift. Measure them in one sitting, as recheck: true does.",
    )
    notes.add(
        standings.in_doubt
        & groups.has(entries.contest[standings.seen.entry], ~evidence.used, size),
        "Launches from sittings that lack a rival were not counted.",
    )
    notes.add(
        tested & (evidence.kind == ITERATIONS),
        f"A series has one launch only, so its iterations stand in and beating a rival takes "
        f"{drift} more, for drift. About 10 launches of each would give a proper test.",
    )
    negative = groups.has(entries.contest, evidence.estimates.value < 0, size)
    notes.add((verdict == UNTESTED) & negative, "Values below zero cannot be tested as ratios.")
    notes.add(
        (verdict == UNTESTED) & ~negative,
        "A series has one number only, so nothing was tested. Give each several launches.",
    )
    notes.add(
        (verdict != NONE) & standings.flaky[standings.leader],
        "The leader is flaky: some of its launches failed. Mend that before relying on it.",
    )
    notes.add(hardware != "", hardware[hardware != ""])
    excluded = groups.sizes(contest[standings.standing == EXCLUDED], size)
    notes.add(
        excluded > 0, spell(excluded[excluded > 0], lambda n: f"{count(n, 'candidate')} excluded.")
    )
    return notes.texts
