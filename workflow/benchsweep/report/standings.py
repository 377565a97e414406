"""Each candidate over all problems, as a table."""

from benchsweep.report.comparison import ComparisonView
from benchsweep.report.phrases import coverage
from benchsweep.texttable import Column
from benchsweep.wording import ratio


def standings_columns(comparison: ComparisonView, most: int) -> list[Column]:
    """For the part that the headline is about, best first."""
    rows = list(comparison.standings[comparison.parts[0]].values())
    shown = rows[:most]
    means = ["" if row.geomean is None else ratio(row.geomean) for row in shown]
    title = "candidate" if rows == shown else f"best {len(shown):,} of {len(rows):,} candidates"
    reasons = [row.reason or "" for row in shown]
    return [
        Column(title, [row.candidate for row in shown]),
        Column("mean ratio to the leader", means, numeric=True),
        Column("leads in", [f"{row.wins:,}" for row in shown], numeric=True),
        Column("clearly", [f"{row.clear_wins:,}" for row in shown], numeric=True),
        Column("coverage", [coverage(row.coverage) for row in shown], numeric=True),
        *([Column("ranks last for", reasons)] if any(reasons) else []),
    ]
