"""The sentence that says who wins. Only a `clear` verdict makes a candidate fastest."""

from collections import Counter
from collections.abc import Container
from typing import Any

from benchsweep.report.comparison import ComparisonView, Winner
from benchsweep.report.phrases import shortened
from benchsweep.wording import count, joined, percent, ratio

_LONGEST_NAME = 120
_LONGEST_LIST = 60
# As many as the sentence itself names.
_MOST_FLAWED = 3
_UNCLEAR = {
    "tie": ("is a tie", "are ties"),
    "undecided": ("is undecided", "are undecided"),
    "untested": ("is untested", "are untested"),
    "unopposed": ("is unopposed", "are unopposed"),
    "none": ("has no usable result", "have no usable result"),
}


def who_wins(comparison: ComparisonView) -> str:
    winners = comparison.main_winners if comparison.winners else []
    if all(winner.candidate is None for winner in winners):
        return f"No candidate has a usable {comparison.metric}, so none wins."
    is_one = len(winners) == 1
    sentence = _one_problem(comparison, *winners) if is_one else _many_problems(comparison, winners)
    return with_flaws(sentence, comparison, {winner.candidate for winner in winners})


def with_flaws(sentence: str, comparison: ComparisonView, praised: Container[str | None]) -> str:
    """Adds where any candidate that the sentence recommends was wrong, crashed or timed out."""
    flawed = [
        f"{name_of(comparison, row.candidate)}: {row.reason}"
        for row in comparison.standings[comparison.parts[0]].values()
        if row.reason and row.candidate in praised
    ]
    if len(flawed) > _MOST_FLAWED:
        flawed[_MOST_FLAWED:] = [count(len(flawed) - _MOST_FLAWED, "more candidate")]
    return f"{sentence} But beware of {'; and of '.join(flawed)}." if flawed else sentence


def short(text: str) -> str:
    return shortened(text or '""', _LONGEST_NAME)


def name_of(comparison: ComparisonView, label: str | None) -> str:
    return short(comparison.name(label))


def _all(total: int) -> str:
    return "both" if total == 2 else f"all {total:,}"


def _is_best(comparison: ComparisonView, adverb: str = "") -> str:
    if comparison.metric == "time" and comparison.better == "lower":
        return f"is {adverb}fastest"
    extreme = "lowest" if comparison.better == "lower" else "highest"
    return f"{adverb}has the {extreme} {comparison.metric}"


def _one_problem(comparison: ComparisonView, winner: Winner) -> str:
    name, value = name_of(comparison, winner.candidate), winner.value_text
    tied = winner.tied_with or ""
    too_many = tied != winner.runner_up and len(tied) > _LONGEST_LIST
    rivals = "its closest rivals" if too_many else name_of(comparison, tied)
    ahead = f"{ratio(winner.lead)} ahead" if winner.lead else "ahead"
    ahead += f" of {name_of(comparison, winner.runner_up)}"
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


def _many_problems(comparison: ComparisonView, winners: list[Winner]) -> str:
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


def _shares(comparison: ComparisonView, wins: Counter[Any], verb: str, total: int) -> str:
    """`a leads in 9 of 16 problems, b in 4 and 3 others in 3`."""
    (first, most), *others = wins.most_common()
    share = _all(total) if most == total else f"{most:,} of {total:,}"
    named = 2 if len(others) <= 2 else 1
    if len(others) > 1 and sum(len(name) for name, _ in others[:named]) > _LONGEST_LIST:
        named = 0
    told, untold = others[:named], others[named:]
    clauses = [f"{name_of(comparison, first)} {verb} in {share} problems"]
    clauses += [f"{name_of(comparison, name)} in {number:,}" for name, number in told]
    if untold:
        clauses.append(f"{len(untold):,} others in {sum(number for _, number in untold):,}")
    return joined(clauses)
