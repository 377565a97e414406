"""What parsing hands to normalising: every entry of a sweep, and where each came from."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from benchsweep import wording
from benchsweep.files import read_json, write_json
from benchsweep.formats.block import PARAMETER, block, text_array
from benchsweep.tables.inputs import LogFile
from benchsweep.tables.parquet import read_parquet, write_parquet
from benchsweep.tables.remarks import Remarks, place

_FILES = ("entries.parquet", "logs.parquet", "records.json")
_TEXTS = ("origin", "sitting", "machine", "status", "message")
_NUMBERS = ("number", "round")


def log_table(
    source: Sequence[int] | np.ndarray, params: Mapping[str, pd.Categorical], **given: Any
) -> pa.Table:
    """A row for each launch, or each file. A column that is not given is null.

    `source` numbers the measured points, or the groups of files that are pooled as launches, and
    `params` has a row for each of those. The other columns have a row for each log:

    - `origin`: the file's path, or the point's identity.
    - `sitting`, and `machine`, which an imported log takes from the sweep.
    - `status` and `message`: what becomes of a series that the log lacks, and why.
    - `number` and `round`: a launch's own, as in the store.
    """
    source = np.asarray(source, np.int64)
    nothing = [None] * len(source)
    columns = {"source": pa.array(source)}
    columns |= {name: text_array(given.get(name, nothing)) for name in _TEXTS}
    columns |= {name: pa.array(given.get(name, nothing), pa.int64()) for name in _NUMBERS}
    for name, column in params.items():
        columns[PARAMETER + name] = text_array(column.categories.tolist()).take(
            column.codes[source]
        )
    return pa.table(columns)


@dataclass
class Records:
    #: A block, as readers make them, with each entry's row of `logs` as `log`.
    entries: pa.Table = field(default_factory=lambda: with_logs(block(0, {}), []))
    logs: pa.Table = field(default_factory=lambda: log_table([], {}))
    remarks: Remarks = field(default_factory=Remarks)
    sittings: list[dict[str, Any]] = field(default_factory=list)
    #: By origin: the shell line that repeats a launch of a measured point, and the point's answer.
    commands: dict[str, str] = field(default_factory=dict)
    answers: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: By origin: how the output of a point's last launch that gave no result ends.
    outputs: dict[str, str] = field(default_factory=dict)
    #: In place of all the above: folders of finished tables, which need no parsing.
    folders: list[LogFile] = field(default_factory=list)
    #: Of those folders' content, so that what is saved here changes when they do.
    folder_digest: str = ""

    def save(self, folder: Path) -> None:
        entries, logs, rest = (folder / name for name in _FILES)
        write_parquet(self.entries, entries)
        write_parquet(self.logs, logs)
        said = {name: each for name, each in vars(self).items() if name not in ("entries", "logs")}
        said |= {"remarks": vars(self.remarks), "folders": list(map(asdict, self.folders))}
        write_json(rest, said)
        # Earlier versions kept the same in a far larger file.
        (folder / "records.bin").unlink(missing_ok=True)

    @classmethod
    def load(cls, folder: Path) -> Self:
        entries, logs, rest = (folder / name for name in _FILES)
        said = read_json(rest)
        said["remarks"] = Remarks(**said["remarks"])
        said["folders"] = [LogFile(**each) for each in said["folders"]]
        return cls(read_parquet(entries), read_parquet(logs), **said)


def with_logs(entries: pa.Table, log: Sequence[int] | np.ndarray) -> pa.Table:
    return entries.append_column("log", pa.array(log, pa.int64()))


def parameters_in(names: Sequence[str]) -> dict[str, str]:
    """Among the columns of entries or logs, each parameter's name and column."""
    return {name.removeprefix(PARAMETER): name for name in names if name.startswith(PARAMETER)}


def launch_name(number: int, params: Mapping[str, object]) -> str:
    return f"launch {number} of {wording.point(dict(sorted(params.items()))) or 'the only point'}"


def log_parameters(logs: pa.Table, log: int) -> dict[str, Any]:
    keys = parameters_in(logs.column_names)
    return {name: json.loads(logs[key][log].as_py()) for name, key in keys.items()}


def log_name(logs: pa.Table, log: int) -> str:
    if (number := logs["number"][log].as_py()) is None:
        return str(logs["origin"][log].as_py())
    return launch_name(number, log_parameters(logs, log))


def place_of(logs: pa.Table, entries: pd.DataFrame, row: int) -> str:
    return place(log_name(logs, entries["log"].iloc[row]), entries["line"].iloc[row])
