"""A summary as a table for the terminal."""

from collections import Counter
from typing import Any

from benchsweep import wording
from benchsweep.tables.grouping import varying
from benchsweep.tables.model import Tables
from benchsweep.texttable import Column, aligned

MAX_ROWS = 200


def listing(tables: Tables, show_all: bool = False) -> str:
    """What all series share is said once, above the table."""
    summary, info = tables.summary, tables.info
    shown = (summary if show_all else summary.slice(0, MAX_ROWS)).to_pylist()
    labels = [*info.parameters, "machine", "part", "metric"]
    telling = varying(summary, labels)
    shared = {name: shown[0][name] for name in labels if name not in telling}
    shared = {
        k: v for k, v in shared.items() if (k, v) not in (("machine", "default"), ("part", "total"))
    }

    lines = aligned(
        [
            *(Column(name, [_cell(row[name]) for row in shown]) for name in telling),
            Column("value", list(map(_value, shown)), numeric=True),
            Column("launches", [str(row["n_launches"]) for row in shown], numeric=True),
            Column("samples", [str(row["n_samples"]) for row in shown], numeric=True),
            Column("status", list(map(_status, shown))),
        ]
    )
    if len(shown) < len(summary):
        lines.append(f"... and {len(summary) - len(shown):,} more. See them with --all, or -o DIR.")
    statuses = Counter(summary["status"].to_pylist())
    tally = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
    heading = [wording.printable(wording.point(shared))] if shared else []
    return "\n".join([*heading, *lines, f"{wording.count(len(summary), 'series')}: {tally}"])


def _value(row: dict[str, Any]) -> str:
    return "" if row["value"] is None else wording.quantity(row["value"], row["unit"])


def _status(row: dict[str, Any]) -> str:
    message = " ".join((row["message"] or "")[:100].split())
    return f"{row['status']}: {message}" if message else row["status"]


def _cell(value: object) -> str:
    return "" if value is None else wording.scalar(value)
