"""Logs to tables in one step, with no workflow and no cache."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from benchsweep.formats.reader import Options
from benchsweep.formats.registry import check_options
from benchsweep.tables.finished import folder_records, is_finished
from benchsweep.tables.inputs import find_logs
from benchsweep.tables.log_files import file_records, parse_file
from benchsweep.tables.model import Tables
from benchsweep.tables.normalise import normalise_compactly
from benchsweep.tables.records import Records

if TYPE_CHECKING:
    from os import PathLike

    from benchsweep.config.sections import Format, Reading


def read_records(patterns: Sequence[str | PathLike[str]], name: str, options: Options) -> Records:
    check_options(name, options)
    logs = find_logs([str(pattern) for pattern in patterns])
    if is_finished(logs, name):
        return folder_records(logs)
    return file_records(logs, [parse_file(log.path, name, options) for log in logs], name)


def read_logs(
    patterns: Sequence[str | PathLike[str]],
    fmt: Format,
    reading: Reading | None = None,
    machine: str = "default",
) -> Tables:
    records = read_records(patterns, fmt.name, fmt.options)
    return normalise_compactly(records, reading, machine).expand()
