"""A sweep over ranks or threads, told by speedup and efficiency."""

import pyarrow.compute as pc

from benchsweep.decide.selection import own_column
from benchsweep.report.chapter import Chapter
from benchsweep.report.compact import cells, filled, parameter
from benchsweep.report.phrases import percent, ratio, span
from benchsweep.report.results import SweepResults
from benchsweep.report.rows import distinct, tuples
from benchsweep.texttable import Column
from benchsweep.wording import count, quantity, scalar

_TERMS = {
    "speedup": "how many times more work is done in a second than with the fewest workers",
    "efficiency": "the speedup over the growth in workers, so that 100% is ideal",
}


def chapter(sweep: SweepResults) -> Chapter | None:
    whole, comparison = sweep.selection.scaling, sweep.comparison
    if whole is None or not comparison or not comparison.winners:
        return None
    table = whole.filter(pc.field("part") == comparison.parts[0])
    if not len(table):
        return None
    (workers,) = comparison.among
    speedups, efficiencies, kinds = (
        table[own_column(table, "scaling", name)].to_pylist()
        for name in ("speedup", "efficiency", "kind")
    )
    counts = table[workers].to_pylist()
    names = [name for name in comparison.per if len(distinct(table, name)) > 1]
    values = [
        "" if value is None else quantity(value, unit or "")
        for value, unit in tuples(table, ["value", "unit"])
    ]
    columns = [
        *(parameter(name, table[name].to_pylist()) for name in [*names, workers]),
        Column(comparison.metric, values, numeric=True),
        Column("speedup", cells(speedups, ratio), numeric=True),
        Column("efficiency", cells(efficiencies, percent), numeric=True),
    ]
    rated = [row for row in zip(counts, speedups, efficiencies, strict=True) if None not in row]
    sentences = _sentences(workers, rated, kinds[0])
    if len(comparison.parts) > 1:
        sentences.append(f"That is for {comparison.parts[0]}; scaling.csv has every part.")
    return Chapter(
        "Scaling",
        sentences,
        filled(columns),
        file="scaling.csv",
        data=whole,
        leads=not sweep.selection.gate,
        terms=_TERMS,
    )


def _sentences(workers: str, rated: list[tuple[float, float, float]], kind: str) -> list[str]:
    numbers = {number for number, _, _ in rated}
    if len(numbers) < 2:
        return [f"No speedup over {workers} is known: see the warnings and failures."]
    _, speedups, efficiencies = zip(*(row for row in rated if row[0] == max(numbers)), strict=True)
    several = f" over {count(len(speedups), 'problem')}" if len(speedups) > 1 else ""
    sentences = [
        f"From {workers}={scalar(min(numbers))} to {scalar(max(numbers))}, the speedup is "
        f"{span(speedups, ratio)} and the efficiency {span(efficiencies, percent)}{several}.",
        f"This is weak scaling: the work grows with {workers}."
        if kind == "weak"
        else f"This is strong scaling. If the work grows with {workers}, set `scaling: weak` "
        "under `compare`.",
    ]
    peak, speedup, _ = max(rated, key=lambda row: row[1])
    if not several and peak != max(numbers):
        sentences.insert(
            1, f"The speedup peaks at {ratio(speedup)}, with {workers}={scalar(peak)}."
        )
    return sentences
