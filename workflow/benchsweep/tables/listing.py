"""A summary as a table for the terminal."""

from collections import Counter
from typing import Any

from benchsweep import wording
from benchsweep.formats.arrow import to_coded
from benchsweep.tables.model import Tables

MAX_ROWS = 200


def listing(tables: Tables, show_all: bool = False) -> str:
    """What all series share is said once, above the table."""
    summary, info = tables.summary, tables.info
    shown = (summary if show_all else summary.slice(0, MAX_ROWS)).to_pylist()
    labels = [*info.parameters, "machine", "part", "metric"]
    varying = [name for name in labels if len(to_coded(summary[name]).values) > 1]
    shared = {name: shown[0][name] for name in labels if name not in varying}
    shared = {
        k: v for k, v in shared.items() if (k, v) not in (("machine", "default"), ("part", "total"))
    }

    table = [[*varying, "value", "launches", "samples", "status"]]
    table += [[_cell(row[name]) for name in varying] + _results(row) for row in shown]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    numeric = range(len(varying), len(varying) + 3)
    lines = [
        "  ".join(
            cell.rjust(width) if at in numeric else cell.ljust(width)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in table
    ]
    if len(shown) < len(summary):
        lines.append(f"... and {len(summary) - len(shown):,} more. See them with --all, or -o DIR.")
    statuses = Counter(to_coded(summary["status"]).tolist())
    tally = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
    heading = [_printable(wording.point(shared))] if shared else []
    return "\n".join([*heading, *lines, f"{wording.count(len(summary), 'series')}: {tally}"])


def _results(row: dict[str, Any]) -> list[str]:
    value = "" if row["value"] is None else wording.quantity(row["value"], row["unit"])
    status = f"{row['status']}: {row['message'][:100]}" if row["message"] else row["status"]
    return [_printable(value), str(row["n_launches"]), str(row["n_samples"]), _printable(status)]


def _cell(value: object) -> str:
    return "" if value is None else _printable(wording.scalar(value))


def _printable(text: str) -> str:
    """A log must not be able to steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
