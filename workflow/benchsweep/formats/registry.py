"""Finds a format by its name or by a log's content, and checks its options."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from benchsweep.errors import UserError, suggest
from benchsweep.formats.plugins import load_reader
from benchsweep.formats.reader import Log, Options, Reader
from benchsweep.formats.readers import wall

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from benchsweep.config.sections import Compare, Format

ENTRY_POINTS = "benchsweep.formats"
_READERS = "benchsweep.formats.readers"
# Each format's module in `readers`, which has a `READER`. `auto` asks them in this order.
_MODULES = {
    "table": "table",
    "pattern": "pattern",
    "gridbench": "gridbench",
    "systemds": "systemds",
    "nvbench": "nvbench",
    "pytest-benchmark": "pytest_benchmark",
    "jmh": "jmh",
    "kernel-tuner": "kernel_tuner",
    "hyperfine": "hyperfine",
    "gbench": "gbench",
    "convnet": "convnet",
    "go": "go",
    "mlapse": "mlapse",
}
# These need no log: one a launch's own record, the other a folder of tables.
_WITHOUT_LOG = ("wall", "benchsweep")
_ALSO_KNOWN_AS = {"google": "gbench", "csv": "table", "parquet": "table", "regex": "pattern"}
_NAME = ("format", "name")


def check_format(fmt: Format) -> None:
    check_options(fmt.name, fmt.options)


def check_options(name: str, options: Options) -> None:
    if name == "benchsweep" and options:
        raise UserError(f"the format {name} has no options", ("format", min(options)))
    if name == "auto" or (name in _WITHOUT_LOG and not options):
        return
    reader = wall.PRINTED if name == "wall" else find_reader(name)
    if reader.options is not None:
        for option, value in options.items():
            key = ("format", option)
            if option not in reader.options:
                hint = suggest(option, reader.options) if reader.options else "It takes none."
                raise UserError(f"the format {name} has no option '{option}'. {hint}", key)
            if not isinstance(value, reader.options[option]):
                raise UserError(f"the option '{option}' cannot be {value!r}", key)
    if reader.check:
        reader.check(options)


def default_compare(fmt: Format) -> Compare | None:
    from benchsweep.config.sections import Compare

    if fmt.name in ("auto", *_WITHOUT_LOG):
        return None
    compare = find_reader(fmt.name).compare
    return Compare.model_validate(compare) if compare else None


def reader_source(fmt: Format) -> Path | None:
    """The file of a user's own reader."""
    if fmt.name in ("auto", *_WITHOUT_LOG, *_MODULES):
        return None
    file = getattr(sys.modules.get(find_reader(fmt.name).read.__module__), "__file__", None)
    return Path(file) if file else None


def choose_reader(name: str, log: Log) -> Reader:
    """`auto` chooses by content, and its options must then suit the format that it chose."""
    if name == "auto":
        name = recognise(log)
        # `unit` is meant for those among the logs that state none.
        if (known := find_reader(name).options) is not None and "unit" not in known:
            log.options = {key: value for key, value in log.options.items() if key != "unit"}
        check_options(name, log.options)
    elif name in _WITHOUT_LOG:
        raise UserError(f"the format {name} reads no logs. Name another, or leave it out", _NAME)
    return find_reader(name)


def recognise(log: Log) -> str:
    """The name of the format that `log` is in."""
    for name in _names():
        recognises = find_reader(name).recognises
        if recognises and recognises(log):
            return name
    raise UserError(
        "its format is not one that benchsweep recognises. Name the format: `table` with `value` "
        "and `unit` for CSV, TSV or Parquet, or `pattern` with `result` for any other text",
        ("format",),
    )


@cache
def find_reader(name: str) -> Reader:
    if name in _MODULES:
        reader: Reader = importlib.import_module(f"{_READERS}.{_MODULES[name]}").READER
        return reader
    if ":" in name:
        return load_reader(name, name)
    if name in _installed():
        return load_reader(name, _installed()[name].value)
    meant = next((own for word, own in _ALSO_KNOWN_AS.items() if word in name.lower()), name)
    hint = suggest(meant, ["auto", *_WITHOUT_LOG, *_names()])
    raise UserError(f"'{name}' is not a format. {hint}", _NAME)


def _names() -> Iterator[str]:
    yield from _MODULES
    yield from sorted(_installed())


@cache
def _installed() -> dict[str, EntryPoint]:
    # Importing this and scanning the packages is slow, and built-in formats need neither.
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=ENTRY_POINTS)}
