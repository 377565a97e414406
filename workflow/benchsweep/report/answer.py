"""A sweep's answer in words, claiming no more than its verdicts support."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from benchsweep.columns import USABLE_STATUSES
from benchsweep.report.comparison import Comparison, Winner
from benchsweep.report.phrases import joined, percent, ratio, shortened
from benchsweep.report.sweep import Sweep
from benchsweep.wording import count, scalar

_LONGEST_NAME = 60
_MOST_RUNS = 4
# Verdicts whose leader may be used with nothing to lose, as far as the data can tell.
_SETTLED = ("clear", "tie")


@dataclass
class Answer:
    headline: str
    #: Sentences that qualify the headline, the weightiest first.
    details: list[str]


def answer_of(sweep: Sweep) -> Answer:
    comparison = sweep.comparison
    usable = sum(sweep.statuses[status] for status in USABLE_STATUSES)
    if not usable:
        why = "Every series failed." if len(sweep.summary) else "The sweep holds no series."
        return Answer("There is no usable result.", [why])
    if not comparison:
        return Answer(
            f"Nothing was compared, so the {count(usable, 'usable series')} "
            f"{'has' if usable == 1 else 'have'} no winner.",
            [],
        )
    if not any(winner.candidate is not None for winner in comparison.winners):
        return Answer(f"No candidate has a usable {comparison.metric}, so none wins.", [])

    # A total is missing wherever each candidate lacks some part; the parts still have an answer.
    part = next(w.part for w in _by_part(comparison) if w.candidate is not None)
    winners = comparison.winners_of(part)
    if len(winners) == 1:
        headline, details = _one_problem(comparison, winners[0]), []
    else:
        headline = _many_problems(comparison, winners)
        details = [_dividing_parameter(comparison, winners), _gain(comparison, part, winners)]
    if len(comparison.parts) > 1:
        headline = f"{'In total' if part == 'total' else f'For {_name(part)}'}, {headline}"
    details = [_doubts(comparison, winners), *details, _limit(winners), _checks(sweep, winners)]
    return Answer(headline, [detail for detail in details if detail])


def _by_part(comparison: Comparison) -> list[Winner]:
    places = {part: place for place, part in enumerate(comparison.parts)}
    return sorted(comparison.winners, key=lambda winner: places[winner.part])


def _name(label: str | None) -> str:
    return shortened(label or '""', _LONGEST_NAME)


def _is_best(comparison: Comparison, adverb: str = "") -> str:
    if comparison.metric == "time" and comparison.better == "lower":
        return f"is {adverb}fastest"
    extreme = "lowest" if comparison.better == "lower" else "highest"
    return f"{adverb}has the {extreme} {comparison.metric}"


def _one_problem(comparison: Comparison, winner: Winner) -> str:
    name, value = _name(winner.candidate), winner.value_text
    rivals = _name(winner.tied_with or winner.runner_up)
    ahead = f"{ratio(winner.lead)} ahead" if winner.lead else "ahead"
    ahead += f" of {_name(winner.runner_up)}"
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
    verdicts = Counter(winner.verdict for winner in winners)
    total = len(winners)

    def leaders(verdict: str, verb: str) -> str:
        wins = Counter(w.candidate for w in winners if w.verdict == verdict).most_common()
        (first, most), others = wins[0], wins[1:]
        share = f"all {total:,}" if most == total else f"{most:,} of {total:,}"
        told, untold = (others, []) if len(others) <= 3 else (others[:2], others[2:])
        clauses = [f"{_name(first)} {verb} in {share} problems"]
        clauses += [f"{_name(name)} in {number:,}" for name, number in told]
        if untold:
            clauses.append(f"{len(untold):,} others in {sum(number for _, number in untold):,}")
        del verdicts[verdict]
        return joined(clauses)

    if verdicts["clear"]:
        lead = leaders("clear", _is_best(comparison, "clearly "))
    elif verdicts["untested"]:
        lead = leaders("untested", "leads, untested,")
    else:
        lead = f"none of the {total:,} problems has a clear winner"
        lead = lead if len(comparison.parts) > 1 else lead.capitalize()
    rest = [
        f"{verdicts[verdict]:,} {singular if verdicts[verdict] == 1 else plural}"
        for verdict, singular, plural in (
            ("tie", "is a tie", "are ties"),
            ("undecided", "is undecided", "are undecided"),
            ("untested", "is untested", "are untested"),
            ("unopposed", "has only one usable candidate", "have only one usable candidate"),
            ("none", "has no usable result", "have no usable result"),
        )
        if verdicts[verdict]
    ]
    return f"{lead}; {joined(rest, most=5)}." if rest else f"{lead}."


def _doubts(comparison: Comparison, winners: list[Winner]) -> str:
    doubts = []
    if untested := [winner for winner in winners if winner.verdict == "untested"]:
        doubts.append("Untested means one number a candidate, so a lead may be noise.")
        if len(winners) > 1 and (close := sum(bool(winner.tied_with) for winner in untested)):
            margin = percent(comparison.margin)
            doubts.append(f"In {count(close, 'problem')} a rival is within {margin}.")
    if single := sum(winner.evidence == "iterations" for winner in winners):
        where = f"In {count(single, 'problem')} the" if single < len(winners) else "The"
        doubts.append(f"{where} evidence is one launch's iterations, which understate the noise.")
    if len(winners) > 1 and not any(w.verdict in ("clear", "untested") for w in winners):
        leads = Counter(w.candidate for w in winners if w.candidate is not None)
        name, number = leads.most_common(1)[0]
        doubts.append(f"{_name(name)} leads most often, in {count(number, 'problem')}.")
    return " ".join(doubts)


def _dividing_parameter(comparison: Comparison, winners: list[Winner]) -> str:
    """Where one parameter alone tells who leads, and every lead is settled, say so."""
    if len({w.candidate for w in winners}) < 2 or any(w.verdict not in _SETTLED for w in winners):
        return ""
    for name, place in comparison.varying.items():
        pairs = {(winner.problem[place], winner.candidate) for winner in winners}
        leaders = dict(pairs)
        if len(leaders) < len(pairs) or None in leaders:
            continue
        numeric = all(type(value) in (int, float) for value in leaders)
        ordered = sorted(leaders, key=None if numeric else lambda v: (leaders[v], v))
        runs = [(leader, list(values)) for leader, values in groupby(ordered, leaders.get)]
        if len(runs) <= _MOST_RUNS and (numeric or len(ordered) <= 2 * _MOST_RUNS):
            advice = [f"{_name(leader)} at {_span(values, numeric)}" for leader, values in runs]
            return f"Choose by {name}: {'; '.join(advice)}."
    return ""


def _span(values: list[Any], numeric: bool) -> str:
    if numeric and len(values) > 2:
        return f"{values[0]} to {values[-1]}"
    return joined([_name(scalar(value)) for value in values], most=len(values))


def _gain(comparison: Comparison, part: str, winners: list[Winner]) -> str:
    gain = comparison.gain.get(part)
    if not gain or len({winner.candidate for winner in winners} - {None}) < 2:
        return ""
    single = _name(gain["best_single"])
    scope = "on average"
    if gain["problems"] < len(winners):
        scope += f" over the {count(gain['problems'], 'problem')} that all candidates finished"
    if gain["ratio"] <= 1 + comparison.margin:
        return f"Always using {single} costs at most {percent(comparison.margin)} {scope}."
    return (
        f"Choosing per problem beats {single}, the best single candidate, "
        f"by {ratio(gain['ratio'])} {scope}."
    )


def _limit(winners: list[Winner]) -> str:
    shares = sorted(w.roofline_share for w in winners if w.roofline_share is not None)
    if not shares:
        return ""
    span = " to ".join(dict.fromkeys([percent(shares[0]), percent(shares[-1])]))
    who = "The leaders reach" if len(shares) > 1 else "The leader reaches"
    return f"{who} {span} of the roofline limit."


def _checks(sweep: Sweep, winners: list[Winner]) -> str:
    if all(verified is None for verified in sweep.summary["verified"]):
        return "No answer was verified."
    leaders = [winner for winner in winners if winner.candidate is not None]
    if unverified := sum(not winner.verified for winner in leaders):
        return f"The leader's answer is unverified in {count(unverified, 'problem')}."
    return "Every leader's answer matches the reference."
