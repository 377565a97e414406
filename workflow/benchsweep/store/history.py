"""The points that were once measured, in a sweep's grid today or not, and searches' steps."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from benchsweep.store import lines
from benchsweep.store.index import Index

Step = dict[str, Any]


class StoredPoint(NamedTuple):
    identity: str
    params: dict[str, Any]
    recipe: dict[str, Any]


def stored_points(index: Index, sweep: str | None = None) -> Iterator[StoredPoint]:
    """Oldest first. Of one sweep, or of all."""
    for record in _records(index, "point", sweep):
        yield StoredPoint(record["id"], record["params"], record["recipe"])


def stored_steps(index: Index) -> dict[str, list[Step]]:
    """Each search's steps, oldest first."""
    steps: dict[str, list[Step]] = {}
    for record in _records(index, "step", None):
        steps.setdefault(record["search"], []).append(record)
    return steps


def counting_steps(steps: Iterable[Step], index: Index) -> Iterator[Step]:
    """Less those whose launch an edit has outdated. One that was set aside is made again."""
    for step in steps:
        own = (it for it in index.unforgotten(step["id"]) if list(it[:2]) == step["launch"])
        if not any(map(index.changes, own)):
            yield step


def _records(index: Index, kind: str, sweep: str | None) -> Iterator[dict[str, Any]]:
    mark = f'"type":"{kind}"'.encode()
    for sitting in index.sittings:
        if sweep in (None, index.header(sitting).get("sweep")):
            with open(index.path(sitting), "rb") as file:
                for line in file:
                    if mark in line[:40] and (record := lines.decode(line)):
                        yield record
