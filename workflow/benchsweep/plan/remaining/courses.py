"""The course that a strategy took, kept so that planning need not replay it."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchsweep.files import digest, read_cache, write_json
from benchsweep.measure.recipe import Point
from benchsweep.store.index import LaunchRef
from benchsweep.store.ledger import Ledger


@dataclass
class Course:
    #: All that the strategy saw, which may be more or fewer than the planner listed.
    points: list[Point]
    #: The digest of the launches that the store had of them when it ended.
    stored: str
    reads: Ledger
    warnings: list[str]
    records: dict[str, list[dict[str, Any]]]


def course_key(rules: str, points: Iterable[Point]) -> str:
    """`rules` is the digest of all that steers the strategy, and `points` are the planner's."""
    return digest([rules, sorted(point.identity for point in points)])


def save_courses(folder: Path, courses: Mapping[str, Course]) -> None:
    rows = {
        key: vars(course) | {"points": [point.row() for point in course.points]}
        for key, course in courses.items()
    }
    older = {path: (read_cache(path) or {}).keys() for path in folder.glob("*.json")}
    write_json(folder / f"{time.time_ns()}-{digest(list(rows))}.json", rows)
    for path, keys in older.items():
        if keys <= rows.keys():
            path.unlink(missing_ok=True)


def load_courses(folder: Path) -> dict[str, Course]:
    """The latest under each key."""
    return {
        key: _course(**row)
        for path in sorted(folder.glob("*.json"))
        for key, row in (read_cache(path) or {}).items()
    }


def _course(points: list[list[Any]], reads: dict[str, list[list[Any]]], **rest: Any) -> Course:
    ledger = {identity: [LaunchRef(*row) for row in rows] for identity, rows in reads.items()}
    return Course(points=[Point(*row) for row in points], reads=ledger, **rest)
