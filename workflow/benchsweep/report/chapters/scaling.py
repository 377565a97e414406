"""A sweep over ranks or threads, told by speedup and efficiency."""

from typing import NamedTuple

import pyarrow.compute as pc

from benchsweep.decide.selection import own_column
from benchsweep.report.chapter import Chapter
from benchsweep.report.compact import cells, filled, parameter
from benchsweep.report.headline.winning import who_wins
from benchsweep.report.phrases import span
from benchsweep.report.results import SweepResults
from benchsweep.tables.grouping import distinct, tuples
from benchsweep.texttable import Column
from benchsweep.wording import count, percent, quantity, ratio, scalar

_TERMS = {
    "speedup": "how many times more work is done in a second than with the fewest workers",
    "efficiency": "the speedup over the growth in workers, so that 100% is ideal",
}


class _Rated(NamedTuple):
    workers: float
    speedup: float
    efficiency: float

    @property
    def start(self) -> float:
        """The number of workers that it is measured against."""
        return round(self.workers * self.efficiency / self.speedup, 6)


def chapter(sweep: SweepResults) -> Chapter | None:
    whole, workers, comparison = sweep.selection.scaling, sweep.selection.workers, sweep.comparison
    if whole is None or not workers or not comparison or not comparison.winners:
        return None
    table = whole.filter(pc.field("part") == comparison.parts[0])
    if not len(table):
        return None
    speedups, efficiencies, kinds = (
        table[own_column(table, "scaling", name)].to_pylist()
        for name in ("speedup", "efficiency", "kind")
    )
    others = [name for name in [*comparison.per, *comparison.among] if name != workers]
    names = [name for name in others if len(distinct(table, name)) > 1]
    values = [
        "" if value is None else quantity(value, unit or "")
        for value, unit in tuples(table, ["value", "unit"])
    ]
    columns = [
        *(parameter(name, table[name].to_pylist()) for name in [*names, workers]),
        Column(comparison.setting_title, cells(comparison.settings_in(table), str)),
        Column(comparison.metric, values, numeric=True),
        Column("speedup", cells(speedups, ratio), numeric=True),
        Column("efficiency", cells(efficiencies, percent), numeric=True),
    ]
    rows = zip(table[workers].to_pylist(), speedups, efficiencies, strict=True)
    sentences = _sentences(workers, [_Rated(*row) for row in rows if all(row)], kinds[0])
    if kinds[0] and not sweep.selection.scaling_kind:
        sentences.append(f"If the work grows with {workers}, set `scaling: weak` under `compare`.")
    if len(comparison.parts) > 1:
        sentences.append(f"That is for {comparison.parts[0]}; scaling.csv has every part.")
    if comparison.among != [workers]:
        sentences += [who_wins(comparison), sweep.selection.advice]
    elif sweep.failures.total:
        sentences[0] += f" That leaves out {count(sweep.failures.total, 'failed point')}."
    return Chapter(
        "Scaling",
        sentences,
        filled(columns),
        file="scaling.csv",
        data=whole,
        leads=not sweep.selection.gate,
        terms=_TERMS,
    )


def _sentences(workers: str, rated: list[_Rated], kind: str | None) -> list[str]:
    if not kind:
        cure = "set `scaling: weak` or `scaling: strong` under `compare`"
        return [f"The speedup depends on whether the work grows with {workers}: {cure}."]
    grown = [it for it in rated if it.workers > it.start]
    if not grown:
        return [f"No speedup over {workers} is known: see the warnings and failures."]
    start = min(it.start for it in grown)
    told = [it for it in grown if it.start == start]
    most, peak = max(it.workers for it in told), max(told, key=lambda it: it.speedup)
    _, speedups, efficiencies = zip(*(it for it in told if it.workers == most), strict=True)
    several = f" over {count(len(speedups), 'series')}" if len(speedups) > 1 else ""
    sentences = [
        f"From {workers}={start:.10g} to {scalar(most)}, the speedup is "
        f"{span(speedups, ratio)} and the efficiency {span(efficiencies, percent)}{several}."
    ]
    if len(told) == len({it.workers for it in told}) and peak.workers != most and peak.speedup > 1:
        at = f"{workers}={scalar(peak.workers)}"
        sentences.append(f"The speedup peaks at {ratio(peak.speedup)}, with {at}.")
    if len(told) < len(grown):
        sentences.append(f"A series with no result at {workers}={start:.10g} starts at its fewest.")
    if kind == "weak":
        return [*sentences, f"This is weak scaling: the work grows with {workers}."]
    return [*sentences, "This is strong scaling."]
