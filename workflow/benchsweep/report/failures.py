"""What went wrong: the points that failed, grouped by their error, and the lines not read."""

import csv
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from benchsweep.report.columnar import Columns
from benchsweep.report.escaping import printable_lines
from benchsweep.report.phrases import shortened
from benchsweep.wording import count, point

#: The statuses other than `ok`, gravest first, each with what it says of a point.
STATUS_MEANINGS = {
    "failed": "failed",
    "timeout": "timed out",
    "wrong": "gave a wrong answer",
    "invalid": "gave no usable number",
    "flaky": "failed in some launches",
    "skipped": "skipped",
}
_GRAVITY = {status: place for place, status in enumerate(STATUS_MEANINGS)}
_MOST_REJECTS = 50
_LONGEST_LINE = 500


@dataclass(slots=True)
class FailedPoint:
    label: str
    #: The parts that failed; empty where they all did.
    parts: list[str]
    #: The shell line that repeats it; None for an imported log, which has an `origin`.
    command: str | None
    origin: str | None


@dataclass
class Failure:
    """One error, and the points that share it."""

    status: str
    message: str
    points: list[FailedPoint] = field(default_factory=list)

    @property
    def meaning(self) -> str:
        return STATUS_MEANINGS[self.status]

    def lines(self, most: int) -> list[str]:
        """The message's first line, which names the failure, and its end, which tells why."""
        lines = printable_lines(self.message) if self.message else []
        if len(lines) > most:
            lines = [lines[0], "…", *lines[2 - most :]]
        return [shortened(line, _LONGEST_LINE) for line in lines]


@dataclass
class Failures:
    #: Gravest first.
    groups: list[Failure]
    #: Each troubled point counts once, under its gravest status.
    points_by_status: Counter[str]
    points_in_sweep: int

    @property
    def total(self) -> int:
        """Points that the log itself marks as skipped are listed, but have not failed."""
        return self.points_by_status.total() - self.points_by_status["skipped"]

    def tally(self) -> str:
        """`Of 80 points, 2 failed and 1 timed out.`"""
        counts = [
            f"{self.points_by_status[status]:,} {meaning}"
            for status, meaning in STATUS_MEANINGS.items()
            if self.points_by_status[status]
        ]
        return f"Of {count(self.points_in_sweep, 'point')}: {', '.join(counts)}."


def find_failures(
    summary: Columns, parameters: Sequence[str], commands: Mapping[str, str]
) -> Failures:
    statuses = summary["status"]
    troubled = [row for row, status in enumerate(statuses) if status != "ok"]
    if not troubled:
        return Failures([], Counter(), 0)
    names = [*parameters, "machine"] if len(set(summary["machine"])) > 1 else parameters
    points = list(summary.tuples(names))
    part_counts = Counter(key for key, _ in set(zip(points, summary["part"], strict=True)))

    gravest: dict[tuple, str] = {}
    errors: dict[tuple[str, str], dict[tuple, list[int]]] = {}
    for row in sorted(troubled, key=lambda row: _GRAVITY[statuses[row]]):
        gravest.setdefault(points[row], statuses[row])
        error = (statuses[row], summary["message"][row] or "")
        errors.setdefault(error, {}).setdefault(points[row], []).append(row)

    def failed_point(key: tuple, rows: list[int]) -> FailedPoint:
        parts = list(dict.fromkeys(summary["part"][row] for row in rows))
        return FailedPoint(
            label=point(dict(zip(names, key, strict=True))) or "the only point",
            parts=parts if len(parts) < part_counts[key] else [],
            command=commands.get(summary["series"][rows[0]]),
            origin=summary["origin"][rows[0]],
        )

    groups = [
        Failure(status, message, [failed_point(*item) for item in rows_by_point.items()])
        for (status, message), rows_by_point in errors.items()
    ]
    return Failures(groups, Counter(gravest.values()), len(part_counts))


@dataclass
class Rejects:
    #: The first few rows of rejects.csv.
    first: list[dict[str, str]]
    total: int


def read_rejects(path: Path) -> Rejects:
    # A rejected line may be longer than the csv module accepts by default.
    csv.field_size_limit(max(csv.field_size_limit(), path.stat().st_size))
    with path.open(newline="", encoding="utf-8-sig", errors="replace") as file:
        rows = csv.DictReader(file)
        first = list(islice(rows, _MOST_REJECTS))
        return Rejects(first, len(first) + sum(1 for _ in rows))
