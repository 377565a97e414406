"""What a sweep's selector picks, and what it is worth."""

from collections import Counter
from collections.abc import Iterator

from benchsweep.decide.labels import candidate_label
from benchsweep.decide.selection import own_column
from benchsweep.dispatch.rules import rules
from benchsweep.dispatch.selector import Selector
from benchsweep.report.chapter import Chapter
from benchsweep.report.results import SweepResults
from benchsweep.texttable import Column
from benchsweep.wording import joined, point, ratio, scalar

_LONGEST_RULE = 70


def chapter(sweep: SweepResults) -> Chapter | None:
    selector, picks = sweep.folder and Selector.load(sweep.folder), sweep.table("picks")
    if not selector or picks is None:
        return None
    picked = Counter(picks[own_column(picks, "picks", "pick")].to_pylist())
    columns = [Column("index", list(map(str, range(len(selector.candidates)))), numeric=True)]
    for name in selector.candidates[0]:
        values = [candidate[name] for candidate in selector.candidates]
        columns.append(Column(name, ["" if it is None else scalar(it) for it in values]))
    counts = [f"{picked[candidate_label(it)]:,}" for it in selector.candidates]
    columns.append(Column("problems", counts, numeric=True))
    if max(map(len, regions := rules(selector))) <= _LONGEST_RULE:
        columns.append(Column("picked where", regions))
    first, *others = selector.candidates
    choice = f"choose among {len(selector.candidates)} candidates"
    does = choice if others else f"pick only {point(first)}"
    sentences = [
        f"dispatch/{sweep.name}/{selector.name}.py, .h and .json {does}.",
        *_worth(selector),
        *_measured(selector),
    ]
    return Chapter("Dispatch", sentences, columns, "selector.json", figure_kinds=("regions",))


def _worth(selector: Selector) -> Iterator[str]:
    if not (selector.slowdown and selector.worst_slowdown):
        yield "With one problem, nothing says how it does on others."
        return
    yield (
        f"On problems left out of the fit, the slowdown against the best is "
        f"{ratio(selector.slowdown)}, and {ratio(selector.worst_slowdown)} at worst "
        f"(cross-validated over {selector.problems:,})."
    )
    if selector.unusable_picks:
        yield (
            f"For {selector.unusable_picks:,} of them its pick had failed or was not measured, "
            "and counts as the slowest."
        )
    if not (selector.single_slowdown and selector.single_candidate):
        yield "No one candidate works everywhere."
    elif selector.candidates != [selector.single_candidate]:
        single = point(selector.single_candidate)
        is_enough = selector.single_slowdown <= selector.slowdown
        advice = ", so choosing is not shown to pay" if is_enough else ""
        yield f"With {single} everywhere it is {ratio(selector.single_slowdown)}{advice}."


def _measured(selector: Selector) -> Iterator[str]:
    spans = []
    for name, seen in selector.parameters.items():
        values = list(dict.fromkeys(map(scalar, seen.get("range") or seen.get("values", ()))))
        if len(values) > 1:
            span = f"from {' to '.join(values)}" if "range" in seen else f"in {joined(values)}"
            spans.append(f"{name} {span}")
    if spans:
        yield f"It was measured for {'; '.join(spans)}. Beyond that, a pick is a guess."
