"""What went wrong: the points that failed, grouped by their error."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.report.escaping import printable_lines
from benchsweep.report.phrases import shortened
from benchsweep.report.terms import STATUSES
from benchsweep.tables.grouping import tuples, varying
from benchsweep.tables.info import SweepInfo
from benchsweep.wording import count, point

_GRAVITY = {status: place for place, status in enumerate(STATUSES)}
_LONGEST_LINE = 500


@dataclass(slots=True)
class FailedPoint:
    label: str
    #: The parts that failed; empty where they all did.
    parts: list[str]
    #: The shell line that repeats it; None for an imported log, which has an `origin`.
    command: str | None
    origin: str | None
    #: The words that pick it in `benchsweep log`; None where this sweep did not measure it.
    selector: str | None
    #: The end of what its last failed launch printed.
    output: str


@dataclass
class FailureGroup:
    """One error, and the points that share it."""

    status: str
    message: str
    points: list[FailedPoint] = field(default_factory=list)

    @property
    def meaning(self) -> str:
        return STATUSES[self.status]

    @property
    def may_retry(self) -> bool:
        """`retry=failed` sets aside only launches whose process failed."""
        return self.status in ("failed", "timeout", "flaky") and self.points[0].selector is not None

    def lines(self, most: int) -> list[str]:
        """The message's first line, which names the failure, and its end, which tells why."""
        lines = printable_lines(self.message) if self.message else []
        if len(lines) > most:
            lines = [lines[0], "…", *lines[2 - most :]]
        return [shortened(line, _LONGEST_LINE) for line in lines]


@dataclass
class Failures:
    #: Gravest first.
    groups: list[FailureGroup]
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
            for status, meaning in STATUSES.items()
            if self.points_by_status[status]
        ]
        return f"Of {count(self.points_in_sweep, 'point')}: {', '.join(counts)}."


def find_failures(summary: pa.Table, info: SweepInfo) -> Failures:
    troubled = summary.filter(pc.field("status") != "ok")
    if not len(troubled):
        return Failures([], Counter(), 0)
    names = info.parameters + varying(summary, ["machine"])
    part_counts = Counter(key[:-1] for key in set(tuples(summary, [*names, "part"])))
    facts = troubled.select(["status", "message", "part", "series", "origin"]).to_pylist()

    gravest: dict[tuple, str] = {}
    errors: dict[tuple[str, str], dict[tuple, list[dict[str, Any]]]] = {}
    pairs = zip(tuples(troubled, names), facts, strict=True)
    for key, row in sorted(pairs, key=lambda pair: _GRAVITY[pair[1]["status"]]):
        gravest.setdefault(key, row["status"])
        error = (row["status"], row["message"] or "")
        errors.setdefault(error, {}).setdefault(key, []).append(row)

    def failed_point(key: tuple, rows: list[dict[str, Any]]) -> FailedPoint:
        parts = list(dict.fromkeys(row["part"] for row in rows))
        return FailedPoint(
            label=point(dict(zip(names, key, strict=True))) or "the only point",
            parts=parts if len(parts) < part_counts[key] else [],
            command=info.commands.get(rows[0]["series"]),
            origin=rows[0]["origin"],
            selector=info.selectors.get(rows[0]["series"]),
            output=info.outputs.get(rows[0]["series"], ""),
        )

    groups = [
        FailureGroup(status, message, [failed_point(*item) for item in rows_by_point.items()])
        for (status, message), rows_by_point in errors.items()
    ]
    return Failures(groups, Counter(gravest.values()), len(part_counts))
