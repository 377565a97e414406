"""Records from a DataFrame of measurements."""

import re
from dataclasses import asdict

import numpy as np
import pandas as pd
import pyarrow as pa

from benchsweep import columns
from benchsweep.errors import UserError, suggest
from benchsweep.formats.block import block
from benchsweep.formats.options import metric_of
from benchsweep.formats.phases import is_warmup
from benchsweep.store.records import Sitting
from benchsweep.tables.grouping import first_rows, group_numbers
from benchsweep.tables.labels import cells
from benchsweep.tables.labels.types import settled, stored, to_arrow
from benchsweep.tables.measurements.lists import lists_of
from benchsweep.tables.measurements.statuses import STATUSES
from benchsweep.tables.records import Records, log_table, with_logs

_MEANINGFUL = ("machine", "part", "metric", "unit", "status", "sitting", "launch", "phase")


def frame_records(frame: pd.DataFrame, value: str, unit: str | None, metric: str | None) -> Records:
    frame = frame.reset_index([name for name in frame.index.names if name]).rename(columns=str)
    numbers, size = _numbers(frame, value), len(frame)
    if (unit is None) != ("unit" in frame):
        raise UserError("give the unit in one way: as unit='ms' (or ns, us, s), or as a column")

    def label(name: str, default: str | None) -> pd.Categorical:
        column = _cells(frame[name]) if name in frame else cells.repeated(None, size)
        return cells.mapped(column, lambda each: default if each is None else str(each))

    # A frame with `series` came from benchsweep's tables, whose other columns are no parameters.
    skipped = {value, "iteration", *_MEANINGFUL, *(columns.RESERVED if "series" in frame else ())}
    rounds = pa.nulls(size, pa.int64())
    if name := _round_column(frame, skipped):
        skipped.add(name)
        rounds = pa.array(frame[name].astype("Int64"))
    params = {
        f"param_{name}" if name in columns.RESERVED else name: settled(_cells(frame[name]))
        for name in frame
        if name not in skipped
    }
    machine, sitting, units = label("machine", None), label("sitting", "frame"), label("unit", unit)
    source = group_numbers([*params.values(), machine], size)
    log = group_numbers([source, sitting, rounds.to_numpy(False)], size, sort=True)
    part, metrics = label("part", "total"), _metrics(label("metric", None), units, metric)
    if "launch" in frame:
        launch = stored(_cells(frame["launch"])).codes
    else:
        launch = frame.groupby([log, part.codes, metrics.codes]).cumcount().to_numpy()
    status = cells.mapped(label("status", "ok"), _status)
    warm = cells.mapped(label("phase", "steady"), is_warmup) == "true"
    steady, warmup = ~warm & (status == '"ok"'), warm & (status == '"ok"')
    has_steps = {"series", "printed_step"} <= {*frame}
    entries = block(
        size,
        {},
        steady=lists_of(numbers[steady], steady),
        warmup=lists_of(numbers[warmup], warmup),
        part=to_arrow(part),
        metric=to_arrow(metrics),
        unit=to_arrow(units),
        status=to_arrow(status),
        line=np.arange(1, size + 1),
        launch=launch,
        resolution=frame["printed_step"].fillna(0).to_numpy(float) if has_steps else 0.0,
    )
    first, points = first_rows(log), first_rows(source)
    logs = log_table(
        source[first],
        {name: column[points] for name, column in params.items()},
        origin=["row"] * len(first),
        sitting=to_arrow(sitting[first]).to_pylist(),
        machine=to_arrow(machine[first]).to_pylist(),
        round=rounds.take(first),
    )
    sittings = [asdict(Sitting(name)) for name in cells.distinct(sitting)]
    return Records(with_logs(entries, log), logs, sittings=sittings)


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


def _cells(column: pd.Series) -> pd.Categorical:
    items = column.astype(object).where(column.notna(), None).tolist()
    scalars = (bool, int, float, str, type(None))
    return cells.cells_of(item if isinstance(item, scalars) else str(item) for item in items)


def _metrics(stated: pd.Categorical, units: pd.Categorical, wanted: str | None) -> pd.Categorical:
    if not cells.is_null(stated).any():
        return stated
    try:
        return cells.filled(stated, cells.mapped(units, lambda each: metric_of(each or "", wanted)))
    except ValueError as error:
        raise UserError(str(error)) from None


def _status(status: str) -> str:
    if status not in STATUSES:
        raise UserError(f"'{status}' is not a status. {suggest(status, STATUSES)}")
    return "ok" if status in columns.USABLE_STATUSES else status
