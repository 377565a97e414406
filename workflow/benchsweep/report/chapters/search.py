"""How much of each space a search has seen, and whether a larger budget is likely to pay."""

from benchsweep import wording
from benchsweep.report.chapter import Chapter
from benchsweep.report.results import SweepResults
from benchsweep.search.trace import mean_importance, with_problems
from benchsweep.texttable import Column
from benchsweep.wording import joined, percent

_MATTERS = 0.05
#: The first ten steps are random, so a shorter search that stands still has not converged.
_ENOUGH_STEPS = 20
_TERMS = {
    "last gain": "The first step that came within the margin of the best that was screened.",
    "cut off": "Far behind the best so far, and stopped before its end.",
}


def chapter(sweep: SweepResults) -> Chapter | None:
    roles, margin = sweep.selection.roles, sweep.selection.margin
    if not roles or not (found := with_problems(sweep.info, sweep.summary, roles.per)):
        return None
    problems, searches = zip(*found, strict=True)
    extents = {search.extent for search in searches}
    least = min(searches, key=lambda search: len(search.trials) / search.size.total)
    sentences = [
        f"{'Each' if len(found) > 1 else 'The'} leader is the {least.extent}."
        if len(extents) == 1
        else f"Each leader is the best of those tried; in the widest space, the {least.extent}."
    ]
    improving = [problem for problem, it in found if it.was_improving(roles.better, margin)]
    if improving:
        where = f" for {joined(list(map(wording.point, improving)))}" if len(found) > 1 else ""
        sentences.append(
            f"It was still improving in its last quarter{where}. Raise `budget`, and it continues."
        )
    elif steps := [search.steps for search in searches if not search.is_exhaustive]:
        sentences.append(
            "It gained nothing beyond the margin in its last quarter."
            if min(steps) >= _ENOUGH_STEPS
            else "That is too few to tell whether a larger `budget` would pay."
        )
    shares = mean_importance(searches).items()
    if mattered := [f"{name} ({percent(share)})" for name, share in shares if share >= _MATTERS]:
        sentences.append(f"What mattered most: {joined(mattered, 5)}.")

    def having(*statuses: str) -> list[str]:
        return [f"{sum(it['status'] in statuses for it in s.trials):,}" for s in searches]

    gains = [search.last_gain(roles.better, margin) for search in searches]
    numbers = {
        "tried": [f"{len(search.trials):,}" for search in searches],
        "of": [str(search.size) for search in searches],
        "failed": having("failed", "timeout", "invalid"),
        "wrong": having("wrong"),
        "cut off": having("skipped"),
        "last gain": ["" if step is None else f"step {step:,}" for step in gains],
    }
    varying = [name for name in problems[0] if len({it[name] for it in problems}) > 1]
    columns = [Column(name, [wording.scalar(it[name]) for it in problems]) for name in varying]
    columns += [Column(title, it, True) for title, it in numbers.items() if set(it) != {"0"}]
    terms = {it.title: _TERMS[it.title] for it in columns if it.title in _TERMS}
    kinds = ("progress", "importance")
    return Chapter("Search", sentences, columns, "search.parquet", None, kinds, terms=terms)
