"""A sweep's outcome in words, claiming no more than its verdicts support."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from statistics import geometric_mean
from typing import Any

import pyarrow.compute as pc

from benchsweep.columns import USABLE_STATUSES
from benchsweep.report.chapter import Chapter
from benchsweep.report.coded import are_numbers
from benchsweep.report.comparison import TOTAL, Comparison, Winner
from benchsweep.report.phrases import joined, percent, ratio, shortened
from benchsweep.report.results import SweepResults
from benchsweep.report.rows import distinct
from benchsweep.wording import count, point, scalar

_LONGEST_NAME = 120
_LONGEST_LIST = 60
_MOST_RUNS = 4
# Verdicts whose leader may be used with nothing to lose, as far as the data can tell.
_SETTLED = ("clear", "tie")
_UNCLEAR = {
    "tie": ("is a tie", "are ties"),
    "undecided": ("is undecided", "are undecided"),
    "untested": ("is untested", "are untested"),
    "unopposed": ("is unopposed", "are unopposed"),
    "none": ("has no usable result", "have no usable result"),
}


@dataclass
class Headline:
    sentence: str
    #: Sentences that qualify it, the weightiest first.
    details: list[str]


def headline_of(sweep: SweepResults, lead: Chapter | None) -> Headline:
    headline = Headline(lead.sentences[0], lead.sentences[1:]) if lead else _who_wins(sweep)
    if sweep.selection.regressions:
        return Headline("The fail_if_slower check fails.", [headline.sentence, *headline.details])
    if (limit := sweep.selection.fail_if_slower) is not None:
        passes = f"nothing is shown to be over {percent(limit)} worse than its baseline"
        headline.details.insert(0, f"The fail_if_slower check passes: {passes}.")
    return headline


def _who_wins(sweep: SweepResults) -> Headline:
    comparison = sweep.comparison
    if sweep.statuses.isdisjoint(USABLE_STATUSES):
        why = "Every series failed or was skipped." if sweep.statuses else "It holds no series."
        return Headline("The sweep has no usable result.", [why])
    if not comparison:
        return Headline("Nothing was compared, so there is no winner.", [])
    if not any(winner.candidate is not None for winner in comparison.winners):
        return Headline(f"No candidate has a usable {comparison.metric}, so none wins.", [])

    winners, wrong = comparison.main_winners, _wrong_candidates(sweep, comparison)
    if len(winners) == 1:
        headline, advice = _one_problem(comparison, winners[0]), []
    else:
        headline = _many_problems(comparison, winners)
        advice = [_dividing_parameter(comparison, winners), _gain(comparison, winners, wrong)]
    details = [
        f"{joined([_name(comparison, it) for it in wrong])} gave a wrong answer." if wrong else "",
        _parts(comparison),
        *_doubts(comparison, winners),
        *advice,
        _baseline(comparison, winners),
        _limit(winners),
        _checks(sweep, winners),
    ]
    return Headline(headline, [detail for detail in details if detail])


def _wrong_candidates(sweep: SweepResults, comparison: Comparison) -> list[str]:
    wrong = sweep.summary.filter(pc.field("status") == "wrong")
    return list(dict.fromkeys(comparison.candidates_in(wrong)))


def _short(text: str) -> str:
    return shortened(text or '""', _LONGEST_NAME)


def _all(total: int) -> str:
    return "both" if total == 2 else f"all {total:,}"


def _name(comparison: Comparison, label: str | None) -> str:
    """In a sentence, a bare number or boolean would not read as a name."""
    first, *others = comparison.among
    is_bare = not others and str not in map(type, distinct(comparison.ranking, first))
    return _short(f"{first}={label}" if is_bare else label or "")


def _is_best(comparison: Comparison, adverb: str = "") -> str:
    if comparison.metric == "time" and comparison.better == "lower":
        return f"is {adverb}fastest"
    extreme = "lowest" if comparison.better == "lower" else "highest"
    return f"{adverb}has the {extreme} {comparison.metric}"


def _one_problem(comparison: Comparison, winner: Winner) -> str:
    name, value = _name(comparison, winner.candidate), winner.value_text
    tied = winner.tied_with or ""
    too_many = tied != winner.runner_up and len(tied) > _LONGEST_LIST
    rivals = "its closest rivals" if too_many else _name(comparison, tied)
    ahead = f"{ratio(winner.lead)} ahead" if winner.lead else "ahead"
    ahead += f" of {_name(comparison, winner.runner_up)}"
    margin = percent(comparison.margin)
    match winner.verdict:
        case "clear":
            return f"{name} {_is_best(comparison, 'clearly ')}: {value}, {ahead}."
        case "tie":
            return f"{name} ties with {rivals}: they are within {margin}, at {value}."
        case "undecided" if winner.tied_with:
            return f"{name} leads at {value}, but it is undecided against {rivals}."
        case "undecided":
            return f"{name} leads at {value}, {ahead}, but the result is undecided."
        case "untested" if winner.tied_with:
            return f"{name} leads at {value}, untested, with {rivals} within {margin}."
        case "untested":
            return f"{name} leads at {value}, {ahead}, but that is untested."
        case _:
            return f"{name} is unopposed at {value}: no other candidate has a usable result."


def _many_problems(comparison: Comparison, winners: list[Winner]) -> str:
    total = len(winners)
    verdicts = Counter(winner.verdict for winner in winners)
    leads = Counter(winner.candidate for winner in winners if winner.candidate is not None)
    if verdicts["tie"] == total:
        return f"{_all(total).capitalize()} problems are ties, within {percent(comparison.margin)}."
    clear = verdicts.pop("clear", 0)
    others = joined(
        [
            f"{_all(total) if number == total else f'{number:,}'} {plural if number > 1 else one}"
            for verdict, (one, plural) in _UNCLEAR.items()
            if (number := verdicts[verdict])
        ],
        most=len(_UNCLEAR),
    )
    if not clear:
        return f"{_shares(comparison, leads, 'leads', total)}, but no lead is proven: {others}."
    if len(leads) == 1 and leads.total() > clear:
        return f"{_shares(comparison, leads, 'leads', total)}, clearly in {clear:,}; {others}."
    wins = Counter(winner.candidate for winner in winners if winner.verdict == "clear")
    sentence = _shares(comparison, wins, _is_best(comparison, "clearly "), total)
    return f"{sentence}; {others}." if others else f"{sentence}."


def _shares(comparison: Comparison, wins: Counter[Any], verb: str, total: int) -> str:
    """`a leads in 9 of 16 problems, b in 4 and 3 others in 3`."""
    (first, most), *others = wins.most_common()
    share = _all(total) if most == total else f"{most:,} of {total:,}"
    named = 2 if len(others) <= 2 else 1
    if len(others) > 1 and sum(len(name) for name, _ in others[:named]) > _LONGEST_LIST:
        named = 0
    told, untold = others[:named], others[named:]
    clauses = [f"{_name(comparison, first)} {verb} in {share} problems"]
    clauses += [f"{_name(comparison, name)} in {number:,}" for name, number in told]
    if untold:
        clauses.append(f"{len(untold):,} others in {sum(number for _, number in untold):,}")
    return joined(clauses)


def _parts(comparison: Comparison) -> str:
    main, *others = comparison.parts
    if not others:
        return ""
    if main != TOTAL:
        return f"That is for {_short(main)}, one of {len(comparison.parts):,} parts."
    divided = sum(
        any(w.verdict == "clear" and w.candidate != parts[TOTAL].candidate for w in parts.values())
        for parts in comparison.problems.values()
        if TOTAL in parts
    )
    but = f"; another candidate clearly wins a part in {count(divided, 'problem')}"
    return f"That is for the total of {count(len(others), 'part')}{but if divided else ''}."


def _doubts(comparison: Comparison, winners: list[Winner]) -> Iterator[str]:
    def among(number: int) -> str:
        return f" in {count(number, 'problem')}" if len(winners) > 1 else ""

    if untested := [winner for winner in winners if winner.verdict == "untested"]:
        yield "Untested means one number a candidate, so a lead may be noise."
        if len(winners) > 1 and (close := sum(bool(winner.tied_with) for winner in untested)):
            yield f"An untested rival is within {percent(comparison.margin)}{among(close)}."
    if single := sum(winner.evidence == "iterations" for winner in winners):
        yield f"The evidence{among(single)} is one launch's iterations, which understate the noise."
    if lacking := len(comparison.problems_with_exclusions()):
        yield f"A candidate that failed or has no result is left out{among(lacking)}."


def _dividing_parameter(comparison: Comparison, winners: list[Winner]) -> str:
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
            advice = [f"{_name(comparison, who)} at {_span(at, numeric)}" for who, at in runs]
            return f"Choose by {name}: {'; '.join(advice)}."
    return ""


def _span(values: list[Any], numeric: bool) -> str:
    if numeric and len(values) > 2:
        return f"{values[0]} to {values[-1]}"
    return joined([_short(scalar(value)) for value in values], most=len(values))


def _gain(comparison: Comparison, winners: list[Winner], wrong: list[str]) -> str:
    gain = comparison.gain.get(comparison.parts[0])
    if not gain or len({winner.candidate for winner in winners} - {None}) < 2:
        return ""
    # A candidate that is sometimes wrong must not be offered for use everywhere.
    if gain["best_single"] in wrong:
        return ""
    single = _name(comparison, gain["best_single"])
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
    return f"{sentence}; it has no result in {missed:,}." if missed else f"{sentence}."


def _baseline(comparison: Comparison, winners: list[Winner]) -> str:
    ratios = [winner.vs_baseline for winner in winners if winner.vs_baseline]
    if not comparison.baseline or not set(ratios) - {1}:
        return ""
    who = "The leaders average" if len(ratios) > 1 else "The leader has"
    return (
        f"{who} {ratio(geometric_mean(ratios))} the {comparison.metric} of the baseline, "
        f"{point(comparison.baseline)}."
    )


def _limit(winners: list[Winner]) -> str:
    shares = sorted(w.roofline_share for w in winners if w.roofline_share is not None)
    if not shares:
        return ""
    span = " to ".join(dict.fromkeys([percent(shares[0]), percent(shares[-1])]))
    who = "The leaders reach" if len(shares) > 1 else "The leader reaches"
    return f"{who} {span} of the roofline limit."


def _checks(sweep: SweepResults, winners: list[Winner]) -> str:
    if sweep.summary["verified"].null_count == len(sweep.summary):
        return "No result was checked against a reference."
    leaders = [winner for winner in winners if winner.candidate is not None]
    if unverified := sum(not winner.verified for winner in leaders):
        return f"The leader's answer is unverified in {count(unverified, 'problem')}."
    return "Every leader's answer matches the reference."
