"""Which commits a sweep's short hashes are."""

from benchsweep.config.git_axis import WORKTREE
from benchsweep.report.chapter import Chapter
from benchsweep.report.results import SweepResults
from benchsweep.texttable import Column

_MOST_IN_WORDS = 4


def chapter(sweep: SweepResults) -> Chapter | None:
    rows = []
    for name, labels in sweep.info.labels.items():
        measured = set(sweep.summary[name].unique().to_pylist()) - {WORKTREE}
        rows += [{"revision": it, **label} for it, label in labels.items() if it in measured]
    if not rows:
        return None
    if len(rows) <= _MOST_IN_WORDS and not sweep.info.history:
        named = ((it["revision"], f"{it['ref']}, " * bool(it["ref"]), it["subject"]) for it in rows)
        return Chapter(
            "Revisions", [f"{value} is {ref}'{subject}'." for value, ref, subject in named]
        )
    columns = [Column(title, [row[title] for row in rows]) for title in rows[0]]
    return Chapter("Revisions", ["These were measured, oldest first."], columns, page_only=True)
