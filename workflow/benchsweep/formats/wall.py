"""A process's own time and peak memory, which need no log."""

from benchsweep.formats.results import Entry, Results
from benchsweep.store.records import Launch


def read(launch: Launch, results: Results) -> None:
    if launch.seconds is not None:
        results.add(Entry({}, (launch.seconds,)))
    if launch.max_rss is not None:
        results.add(Entry({}, (launch.max_rss,), "B", metric="peak_memory"))
