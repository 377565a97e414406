"""Logs to tables in one step, with no workflow and no cache."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from benchsweep.formats.reader import Options
from benchsweep.formats.registry import check_options
from benchsweep.tables.inputs import LogFile, find_logs
from benchsweep.tables.model import Tables
from benchsweep.tables.normalise import normalise
from benchsweep.tables.records import Records
from benchsweep.tables.sources.files import file_records

if TYPE_CHECKING:
    from os import PathLike

    from benchsweep.config.sections import Format, Reading


def read_records(patterns: Sequence[str | PathLike[str]], name: str, options: Options) -> Records:
    check_options(name, options)
    return file_records(find_logs([str(pattern) for pattern in patterns]), name, options)


def read_files(logs: list[LogFile], fmt: Format) -> Tables:
    check_options(fmt.name, fmt.options)
    return normalise(file_records(logs, fmt.name, fmt.options), None, "default")


def read_logs(
    patterns: Sequence[str | PathLike[str]],
    fmt: Format,
    reading: Reading | None = None,
    machine: str = "default",
) -> Tables:
    records = read_records(patterns, fmt.name, fmt.options)
    return normalise(records, reading, machine)
