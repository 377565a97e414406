"""The sentences under the headline: what weakens it, and what follows from it."""

from collections.abc import Iterator
from itertools import groupby
from statistics import geometric_mean
from typing import Any

import pyarrow.compute as pc

from benchsweep.columns import are_numbers
from benchsweep.report.comparison import TOTAL, ComparisonView, Winner
from benchsweep.report.headline.winning import name_of, short
from benchsweep.report.phrases import span
from benchsweep.report.results import SweepResults
from benchsweep.wording import count, joined, percent, point, ratio, scalar

_MOST_RUNS = 4
# Verdicts whose leader may be used with nothing to lose, as far as the data can tell.
_SETTLED = ("clear", "tie")


def details_of(sweep: SweepResults, comparison: ComparisonView) -> list[str]:
    """The weightiest first."""
    winners, wrong = comparison.main_winners, _wrong_candidates(sweep, comparison)
    leads_wrongly = any(winner.candidate in wrong for winner in winners)
    details = [
        wrong_answers(sweep, comparison),
        sweep.selection.advice,
        _parts(comparison),
        *_doubts(comparison, winners),
        "" if leads_wrongly else _dividing_parameter(comparison, winners),
        _gain(comparison, winners, wrong),
        _baseline(comparison, winners),
        _limit(winners),
        _checks(sweep, winners, leads_wrongly),
    ]
    return [detail for detail in details if detail]


def wrong_answers(sweep: SweepResults, comparison: ComparisonView) -> str:
    names = [name_of(comparison, label) for label in _wrong_candidates(sweep, comparison)]
    return f"{joined(names)} gave a wrong answer." if names else ""


def thin_evidence(comparison: ComparisonView) -> str:
    winners = comparison.main_winners
    if not (single := sum(winner.evidence == "iterations" for winner in winners)):
        return ""
    where = _in_so_many(single, winners)
    return f"The evidence{where} is one launch's iterations, which understate the noise."


def _in_so_many(number: int, winners: list[Winner]) -> str:
    return f" in {count(number, 'problem')}" if len(winners) > 1 else ""


def _wrong_candidates(sweep: SweepResults, comparison: ComparisonView) -> list[str]:
    wrong = sweep.summary.filter(pc.field("status") == "wrong")
    return list(dict.fromkeys(comparison.candidates_in(wrong)))


def _parts(comparison: ComparisonView) -> str:
    main, *others = comparison.parts
    if not others:
        return ""
    if main != TOTAL:
        return f"That is for {short(main)}, one of {len(comparison.parts):,} parts."
    divided = sum(
        any(w.verdict == "clear" and w.candidate != parts[TOTAL].candidate for w in parts.values())
        for parts in comparison.problems.values()
        if TOTAL in parts
    )
    but = f"; another candidate clearly wins a part in {count(divided, 'problem')}"
    return f"That is for the total of {count(len(others), 'part')}{but if divided else ''}."


def _doubts(comparison: ComparisonView, winners: list[Winner]) -> Iterator[str]:
    if untested := [winner for winner in winners if winner.verdict == "untested"]:
        yield "Untested means one number a candidate, so a lead may be noise."
        if len(winners) > 1 and (close := sum(bool(winner.tied_with) for winner in untested)):
            where = _in_so_many(close, winners)
            yield f"An untested rival is within {percent(comparison.margin)}{where}."
    yield thin_evidence(comparison)
    if lacking := len(comparison.problems_with_exclusions()):
        where = _in_so_many(lacking, winners)
        yield f"A candidate that failed or has no result is left out{where}."


def _dividing_parameter(comparison: ComparisonView, winners: list[Winner]) -> str:
    """Where one parameter alone tells who leads, and every lead is settled, say so."""
    if len({w.candidate for w in winners}) < 2 or any(w.verdict not in _SETTLED for w in winners):
        return ""
    for name, place in comparison.varying.items():
        pairs = {(winner.problem[place], winner.candidate or "") for winner in winners}
        leaders = dict(pairs)
        if len(leaders) < len(pairs) or None in leaders:
            continue
        numeric = are_numbers(list(leaders))
        ordered = sorted(leaders) if numeric else sorted(sorted(leaders), key=leaders.__getitem__)
        runs = [(leader, list(values)) for leader, values in groupby(ordered, leaders.get)]
        if len(runs) <= _MOST_RUNS and (numeric or len(ordered) <= 2 * _MOST_RUNS):
            advice = [f"{name_of(comparison, who)} at {_stretch(at, numeric)}" for who, at in runs]
            return f"Choose by {name}: {'; '.join(advice)}."
    return ""


def _stretch(values: list[Any], numeric: bool) -> str:
    if numeric and len(values) > 2:
        return f"{values[0]} to {values[-1]}"
    return joined([short(scalar(value)) for value in values], most=len(values))


def _gain(comparison: ComparisonView, winners: list[Winner], wrong: list[str]) -> str:
    gain = comparison.gain.get(comparison.parts[0])
    if not gain or len({winner.candidate for winner in winners} - {None}) < 2:
        return ""
    # A candidate that is sometimes wrong must not be offered for use everywhere.
    if gain["best_single"] in wrong:
        return ""
    single = name_of(comparison, gain["best_single"])
    scope = "on average"
    if gain["problems"] < len(winners):
        scope += f" over the {count(gain['problems'], 'problem')} that all candidates finished"
    if gain["ratio"] <= 1 + comparison.margin:
        sentence = f"Always using {single} costs at most {percent(comparison.margin)} {scope}"
    else:
        gained = ratio(gain["ratio"])
        sentence = (
            f"Choosing per problem beats {single}, the best single candidate, by {gained} {scope}"
        )
    coverage = comparison.standings[comparison.parts[0]][gain["best_single"]].coverage
    missed = round(len(winners) * (1 - coverage))
    if gain.get("reason"):
        return f"{sentence}, but beware: {gain['reason']}."
    return f"{sentence}; it has no result in {missed:,}." if missed else f"{sentence}."


def _baseline(comparison: ComparisonView, winners: list[Winner]) -> str:
    ratios = [winner.vs_baseline for winner in winners if winner.vs_baseline]
    if not comparison.baseline or not set(ratios) - {1}:
        return ""
    who = "The leaders average" if len(ratios) > 1 else "The leader has"
    return (
        f"{who} {ratio(geometric_mean(ratios))} the {comparison.metric} of the baseline, "
        f"{point(comparison.baseline)}."
    )


def _limit(winners: list[Winner]) -> str:
    shares = [w.roofline_share for w in winners if w.roofline_share is not None]
    if not shares:
        return ""
    who = "The leaders reach" if len(shares) > 1 else "The leader reaches"
    return f"{who} {span(shares, percent)} of the roofline limit."


def _checks(sweep: SweepResults, winners: list[Winner], leads_wrongly: bool) -> str:
    if sweep.summary["verified"].null_count == len(sweep.summary):
        return "No result was checked against a reference."
    leaders = [winner for winner in winners if winner.candidate is not None]
    if unverified := sum(not winner.verified for winner in leaders):
        return f"The leader's answer is unverified in {count(unverified, 'problem')}."
    if leads_wrongly:
        return "A leader that is right where it leads gave a wrong answer elsewhere."
    return "Every leader's answer matches the reference."
