"""What the timer of a `function` recorded."""

from benchsweep.formats.readers.wall import read_memory
from benchsweep.formats.results import Entry, Results
from benchsweep.store.records import Launch


def read(launch: Launch, results: Results) -> None:
    for part, timing in (launch.timings or {}).items():
        results.add(Entry({}, timing["steady"], "ns", warmup=timing["warmup"], part=part))
    read_memory(launch, results)
