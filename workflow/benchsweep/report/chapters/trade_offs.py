"""The candidates that nothing beats in both of two metrics."""

import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.decide.selection import own_column
from benchsweep.report.chapter import Chapter
from benchsweep.report.compact import cells, filled, parameter
from benchsweep.report.comparison import ComparisonView
from benchsweep.report.headline.winning import who_wins, with_flaws
from benchsweep.report.phrases import in_unit, interval, shortened
from benchsweep.report.results import SweepResults
from benchsweep.tables.grouping import distinct, tuples
from benchsweep.texttable import Column
from benchsweep.wording import joined

_LONGEST_NAME = 60
_TERMS = {"unbeaten": "no rival is shown to be better in one metric and no worse in the other"}


def chapter(sweep: SweepResults) -> Chapter | None:
    table, other = sweep.selection.trade_offs, sweep.selection.trade_off
    comparison = sweep.comparison
    if table is None or not len(table) or not other or not comparison:
        return None

    def own(name: str) -> str:
        return own_column(table, "trade_offs", name)

    unbeaten = table[own("unbeaten")].fill_null(False)
    front = table.filter(unbeaten)
    table = pa.concat_tables([front, table.filter(pc.invert(unbeaten))])

    def measured(title: str, name: str, unit: str) -> list[Column]:
        spell, ends = in_unit(unit), tuples(table, [own(f"{name}_low"), own(f"{name}_high")])
        return [
            Column(title, cells(table[own(name)].to_pylist(), spell), numeric=True),
            Column(
                "95% interval", [interval(low, high, spell) for low, high in ends], numeric=True
            ),
        ]

    names = [name for name in comparison.key_names if len(distinct(table, name)) > 1]
    columns = [
        *(parameter(name, table[name].to_pylist()) for name in names or comparison.among),
        *measured(comparison.metric, "value", sweep.selection.unit),
        *measured(other["metric"], "other", other["unit"]),
        Column("unbeaten", ["yes" if row < len(front) else "" for row in range(len(table))]),
        Column("beaten by", cells(table[own("beaten_by")].to_pylist(), str)),
    ]
    sentence = _sentence(comparison, table, front, other["metric"])
    return Chapter(
        "Trade-offs",
        [sentence, who_wins(comparison), sweep.selection.advice],
        filled(columns),
        file="trade_offs.csv",
        data=table,
        figure_kinds=("trade_off",),
        leads=True,
        terms=_TERMS,
    )


def _sentence(comparison: ComparisonView, table: pa.Table, front: pa.Table, other: str) -> str:
    both = f"in both {comparison.metric} and {other}"
    kept = list(dict.fromkeys(comparison.candidates_in(front)))
    names = joined([shortened(comparison.name(label), _LONGEST_NAME) for label in kept], most=6)
    several = len(set(tuples(table, [*comparison.per, "part"]))) > 1
    beaten = len(set(comparison.candidates_in(table))) - len(kept)
    where, rest = (", in at least one problem", "always beaten") if several else ("", "beaten")
    others = f"; {beaten:,} {'other is' if beaten == 1 else 'others are'} {rest}" if beaten else ""
    return with_flaws(f"Nothing beats {names} {both}{where}{others}.", comparison, kept)
