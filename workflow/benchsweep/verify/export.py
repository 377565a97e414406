"""A sweep's answers as a statistic.csv."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchsweep import wording
from benchsweep.config.sections import Verify
from benchsweep.files import write_atomically
from benchsweep.tables.model import Tables
from benchsweep.verify.answers import pieces_of
from benchsweep.verify.pieces import statistics_of
from benchsweep.verify.statistic_csv import StatisticRow, format_statistics
from benchsweep.verify.statistics import DEFAULT, canonical_names


def write_statistics(tables: Tables, verify: Verify | None, path: Path) -> None:
    """A row for each piece of each answer. Op Name is the point, and Op Type the part."""
    rows = [row for params, answer in _points(tables) for row in _rows(params, answer)]
    if not rows:
        path.unlink(missing_ok=True)
        return
    names = canonical_names(verify.statistics if verify else DEFAULT)
    write_atomically(path, format_statistics(rows, names))


def _points(tables: Tables) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """Each point that has an answer, with the parameters that all its series share."""
    if not tables.answers:
        return []
    names = list(tables.info.parameters)
    if len(tables.summary["machine"].unique()) > 1:
        names.append("machine")
    points: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {}
    for params in tables.summary.select([*names, "series", "origin"]).to_pylist():
        answer, origin = tables.answers.get(params.pop("series")), params.pop("origin")
        if answer:
            shared = points[origin][0] if origin in points else params
            points[origin] = {k: v for k, v in shared.items() if params[k] == v}, answer
    return list(points.values())


def _rows(params: dict[str, Any], answer: dict[str, Any]) -> Iterator[StatisticRow]:
    for part in answer.get("parts", ["total"]):
        pieces = [piece for piece in pieces_of(answer, part) if not piece.get("stacked")]
        for slot, piece in enumerate(pieces):
            if "statistics" in piece:
                name = f"{wording.point(params)} {piece['name'] if len(pieces) > 1 else ''}"
                yield StatisticRow(
                    op_type=part,
                    op_name=name.strip(),
                    slot=slot,
                    data_size=piece["size"],
                    data_type=piece.get("dtype", piece["kind"]),
                    shape=tuple(piece.get("shape", ())),
                    statistics=statistics_of(piece),
                )
