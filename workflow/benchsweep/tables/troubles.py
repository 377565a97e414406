"""What helps to look into the series that are not `ok`."""

import shlex

import pyarrow.compute as pc

from benchsweep.tables.model import Tables
from benchsweep.tables.records import Records, log_parameters
from benchsweep.wording import scalar


def note_troubles(tables: Tables, records: Records) -> None:
    """Fills in `commands`, `selectors` and `outputs`. Call it again once answers are checked."""
    if not records.commands:
        return
    info, troubled = (
        tables.info,
        tables.summary.filter(pc.not_equal(tables.summary["status"], "ok")),
    )
    logs = pc.index_in(troubled["origin"], records.logs["origin"].cast("string"))
    rows = zip(
        *(each.to_pylist() for each in (troubled["series"], troubled["origin"], logs)), strict=True
    )
    for series, origin, log in rows:
        params = log_parameters(records.logs, log)
        words = (f"{name}={scalar(value)}" for name, value in params.items() if value is not None)
        info.selectors[series] = shlex.join(words)
        if command := records.commands.get(origin):
            info.commands[series] = command
        if output := records.outputs.get(origin):
            info.outputs[series] = output
