"""The points that were once measured under a sweep's name, in its grid today or not."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from benchsweep.store import lines
from benchsweep.store.index import Index


class StoredPoint(NamedTuple):
    identity: str
    params: dict[str, Any]
    recipe: dict[str, Any]


def stored_points(index: Index, sweep: str) -> Iterator[StoredPoint]:
    """Oldest first."""
    for sitting in index.sittings:
        if index.header(sitting).get("sweep") == sweep:
            with open(index.path(sitting), "rb") as file:
                for line in file:
                    if b'"type":"point"' in line[:40] and (record := lines.decode(line)):
                        yield StoredPoint(record["id"], record["params"], record["recipe"])
