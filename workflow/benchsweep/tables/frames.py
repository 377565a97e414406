"""Records from a DataFrame of measurements."""

import re
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from benchsweep import columns
from benchsweep.errors import UserError, suggest
from benchsweep.formats.arrays import Coded, Ragged, group, occurrence
from benchsweep.formats.block import Block
from benchsweep.formats.options import metric_of
from benchsweep.formats.phases import is_warmup
from benchsweep.store.records import Sitting
from benchsweep.tables.param_types import settled
from benchsweep.tables.records import Logs, Records, Remarks, Sources
from benchsweep.tables.statuses import STATUSES

_MEANINGFUL = ("machine", "part", "metric", "unit", "status", "sitting", "launch", "phase")


def frame_records(frame: pd.DataFrame, value: str, unit: str | None, metric: str | None) -> Records:
    frame = frame.reset_index([name for name in frame.index.names if name]).rename(columns=str)
    numbers, size = _numbers(frame, value), len(frame)
    if (unit is None) != ("unit" in frame):
        raise UserError("give the unit in one way: as unit='ms' (or ns, us, s), or as a column")

    def label(name: str, default: Any) -> Coded:
        column = _coded(frame[name]) if name in frame else Coded.repeat(None, size)
        return column.map(lambda each: default if each is None else str(each))

    # A frame with `series` came from benchsweep's tables, whose other columns are no parameters.
    skipped = {value, "iteration", *_MEANINGFUL, *(columns.RESERVED if "series" in frame else ())}
    rounds = Coded.repeat(None, size)
    if name := _round_column(frame, skipped):
        skipped.add(name)
        rounds = _coded(frame[name].astype("Int64"))
    params = {
        f"param_{name}" if name in columns.RESERVED else name: settled(_coded(frame[name]))
        for name in frame
        if name not in skipped
    }
    machine, sitting, units = label("machine", None), label("sitting", "frame"), label("unit", unit)
    source, points = group([*params.values(), machine], size)
    log, first = group([source, sitting, rounds.sorted()], size)
    part, metrics = label("part", "total"), _metrics(label("metric", None), units, metric)
    repeat = occurrence(group([log, part, metrics], size)[0])
    warm = label("phase", "steady").array(is_warmup, bool)
    status = label("status", "ok").map(_status)
    steady, warmup = ~warm & status.equals("ok"), warm & status.equals("ok")
    entries = Block.build(
        size,
        {},
        steady=Ragged.singles(numbers, steady),
        warmup=Ragged.singles(numbers, warmup),
        part=part,
        metric=metrics,
        unit=units,
        status=status,
        line=np.arange(1, size + 1),
        launch=_coded(frame["launch"]).sorted().codes if "launch" in frame else repeat,
        resolution=frame["printed_step"].fillna(0) if {"series", "printed_step"} <= {*frame} else 0,
    )
    nothing = Coded.repeat(None, len(first))
    return Records(
        entries,
        log,
        Logs(
            source[first],
            Coded.repeat("row", len(first)),
            sitting.take(first),
            nothing,
            nothing,
            round=rounds.take(first),
        ),
        Sources({name: each.take(points) for name, each in params.items()}, machine.take(points)),
        Remarks(),
        [asdict(Sitting(name)) for name in sitting.values],
    )


def _round_column(frame: pd.DataFrame, skipped: set[str]) -> str | None:
    """Only rows from benchsweep's tables have rounds. A `round` that tells series apart is none."""
    names = [name for name in frame if re.fullmatch("(launch_)*round", name)]
    if not names or not {"series", "launch"} <= {*frame}:
        return None
    name = max(names, key=len)
    labels = [
        each for each in frame if each not in skipped or each in ("machine", "part", "metric")
    ]
    labels.remove(name)
    apart = len(frame[labels].drop_duplicates()) >= frame["series"].nunique()
    is_whole = pd.api.types.is_integer_dtype(frame[name].convert_dtypes())
    return name if frame[name].isna().all() or (apart and is_whole) else None


def _numbers(frame: pd.DataFrame, value: str) -> np.ndarray:
    if frame.columns.has_duplicates:
        raise UserError(f"two columns are called '{frame.columns[frame.columns.duplicated()][0]}'")
    if value not in frame:
        raise UserError(f"there is no column '{value}' for `value`. {suggest(value, frame)}")
    if frame.empty:
        raise UserError("the frame has no rows")
    if not pd.api.types.is_numeric_dtype(frame[value]):
        raise UserError(f"the column '{value}' holds {frame[value].dtype}. Convert it to numbers")
    return frame[value].to_numpy(np.float64, na_value=np.nan)


def _coded(column: pd.Series) -> Coded:
    items = column.astype(object).where(column.notna(), None).tolist()
    scalars = (bool, int, float, str, type(None))
    return Coded.of([item if isinstance(item, scalars) else str(item) for item in items])


def _metrics(stated: Coded, units: Coded, wanted: str | None) -> Coded:
    if None not in stated.values:
        return stated
    try:
        return stated.where(
            stated.equals(None), units.map(lambda each: metric_of(each or "", wanted))
        )
    except ValueError as error:
        raise UserError(str(error)) from None


def _status(status: str) -> str:
    if status not in STATUSES:
        raise UserError(f"'{status}' is not a status. {suggest(status, STATUSES)}")
    return "ok" if status in columns.USABLE_STATUSES else status
