"""The topics that only some sweeps have. A new one is a module here, and a line in `CHAPTERS`."""

from collections.abc import Callable

from benchsweep.report.chapter import Chapter
from benchsweep.report.chapters import (
    changes,
    dispatch,
    history,
    revisions,
    scaling,
    search,
    trade_offs,
)
from benchsweep.report.results import SweepResults

#: In the order in which they are told. Each gives None for a sweep that it is not about.
CHAPTERS: list[Callable[[SweepResults], Chapter | None]] = [
    history.chapter,
    search.chapter,
    dispatch.chapter,
    scaling.chapter,
    changes.chapter,
    trade_offs.chapter,
    revisions.chapter,
]
