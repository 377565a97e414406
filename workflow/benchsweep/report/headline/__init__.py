"""A sweep's outcome in words, claiming no more than its verdicts support."""

from dataclasses import dataclass

from benchsweep.columns import USABLE_STATUSES
from benchsweep.report.chapter import Chapter
from benchsweep.report.headline.details import details_of, thin_evidence, wrong_answers
from benchsweep.report.headline.winning import who_wins
from benchsweep.report.results import SweepResults


@dataclass
class Headline:
    sentence: str
    #: Sentences that qualify it, the weightiest first.
    details: list[str]


def headline_of(sweep: SweepResults, lead: Chapter | None) -> Headline:
    gate = [sweep.selection.gate.sentence] if sweep.selection.gate else []
    sentence, *details = filter(None, [*gate, *_sentences(sweep, lead)])
    return Headline(sentence, details)


def _sentences(sweep: SweepResults, lead: Chapter | None) -> list[str]:
    comparison = sweep.comparison
    if sweep.statuses.isdisjoint(USABLE_STATUSES):
        why = "Every series failed or was skipped." if sweep.statuses else "It holds no series."
        return ["The sweep has no usable result.", why]
    if not comparison:
        return lead.sentences if lead else ["Nothing was compared, so there is no winner."]
    if not any(winner.candidate is not None for winner in comparison.winners):
        return [who_wins(comparison)]
    if not lead:
        return [who_wins(comparison), *details_of(sweep, comparison)]
    return [*lead.sentences, wrong_answers(sweep, comparison), thin_evidence(comparison)]
