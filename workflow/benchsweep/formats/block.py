"""Many entries, column by column."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from benchsweep.formats.arrays import Coded, Floats, Ints, Mask, Ragged
from benchsweep.formats.results import Entry, Reported
from benchsweep.formats.values import snake_case
from benchsweep.wording import scalar

_LABELS = {"part": "total", "metric": "time", "unit": "s", "status": "ok", "message": ""}


@dataclass(slots=True)
class Block:
    """The fields of `Entry`. Parameters are text here, and are typed once all logs are seen."""

    params: dict[str, Coded]
    steady: Ragged
    warmup: Ragged
    part: Coded
    metric: Coded
    unit: Coded
    status: Coded
    message: Coded
    line: Ints
    launch: Ints
    resolution: Floats
    #: A column for each field of `Reported`, with NaN where the log printed none.
    reported: Floats

    @classmethod
    def build(cls, size: int, params: Mapping[str, Coded], **given: Any) -> Self:
        """Fields that are left out get their defaults, and single values are repeated."""
        made: dict[str, Any] = {
            "steady": Ragged.empty(size),
            "warmup": Ragged.empty(size),
            "reported": np.full((size, len(Reported._fields)), np.nan),
        }
        made |= given
        for name, default in _LABELS.items():
            if not isinstance(value := made.get(name, default), Coded):
                made[name] = Coded.repeat(value, size)
        for name, dtype in (("line", np.int64), ("launch", np.int64), ("resolution", np.float64)):
            made[name] = np.full(size, made.get(name, 0), dtype)
        names = column_names(params)
        return cls({names[name]: column.map(_text) for name, column in params.items()}, **made)

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> Self:
        names = dict.fromkeys(name for entry in entries for name in entry.params)
        params = {name: Coded.of([_text(e.params.get(name)) for e in entries]) for name in names}
        block = cls.build(
            len(entries),
            params,
            steady=Ragged.of([entry.steady for entry in entries]),
            warmup=Ragged.of([entry.warmup for entry in entries]),
            line=[entry.line for entry in entries],
            launch=[entry.launch for entry in entries],
            resolution=[entry.resolution for entry in entries],
            **{name: Coded.of([getattr(e, name) for e in entries]) for name in _LABELS},
        )
        if rows := [row for row, entry in enumerate(entries) if entry.reported]:
            block.reported[rows] = np.array([entries[row].reported for row in rows], np.float64)
        return block

    @classmethod
    def join(cls, blocks: Sequence[Self]) -> Self:
        if len(blocks) <= 1:
            return blocks[0] if blocks else cls.of([])
        columns = {name: _join([getattr(block, name) for block in blocks]) for name in _COLUMNS}
        names = dict.fromkeys(name for block in blocks for name in block.params)
        params = {
            name: Coded.join([b.params.get(name) or Coded.repeat(None, len(b)) for b in blocks])
            for name in names
        }
        return cls(params, **columns)

    @property
    def printed_value(self) -> Floats:
        """The printed median, or else the mean, which can stand in for samples; or NaN."""
        median, mean = self.reported[:, 0], self.reported[:, 1]
        return np.where(np.isnan(median), mean, median)

    @property
    def has_number(self) -> Mask:
        return (self.steady.counts > 0) | ~np.isnan(self.printed_value)

    def __len__(self) -> int:
        return len(self.line)

    def take(self, rows: Ints | Mask) -> Self:
        params = {name: column.take(rows) for name, column in self.params.items()}
        return type(self)(params, **{name: _take(getattr(self, name), rows) for name in _COLUMNS})


_COLUMNS = [field.name for field in fields(Block)][1:]


def _join(columns: list[Any]) -> Any:
    first = columns[0]
    return np.concatenate(columns) if isinstance(first, np.ndarray) else first.join(columns)


def _take(column: Any, rows: Ints | Mask) -> Any:
    return column[rows] if isinstance(column, np.ndarray) else column.take(rows)


def _text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value or None
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)
    return scalar(value)


def column_names(names: Iterable[str]) -> dict[str, str]:
    """Each name in lower_snake_case. Names that would merge, as `N` and `n`, stay apart."""
    chosen: dict[str, str] = {}
    taken = set()
    for name in sorted(names, key=lambda name: (snake_case(name) != name, name)):
        stem = column = snake_case(name) or "unnamed"
        number = 1
        while column in taken:
            number += 1
            column = f"{stem}_{number}"
        chosen[name] = column
        taken.add(column)
    return chosen
