"""Finds a format by its name or by a log's content, and checks its options."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from benchsweep.errors import UserError, suggest
from benchsweep.formats.parsing.prefixes import prefixed_lines, prefixes, without_prefix
from benchsweep.formats.plugins import load_reader
from benchsweep.formats.reader import HEAD, Log, Options, Reader
from benchsweep.formats.readers import wall
from benchsweep.text import plain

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
    "pyperf": "pyperf",
    "criterion": "criterion",
    "cargo-bench": "cargo_bench",
    "benchmarkdotnet": "benchmarkdotnet",
    "snakemake": "snakemake",
    "ncu": "ncu",
    "convnet": "convnet",
    "go": "go",
    "mlapse": "mlapse",
}
# These are chosen by their options, and see every line as it is.
_GENERAL = ("table", "pattern")
# How far into a log `auto` looks.
_SEARCHED = 64 * HEAD
# These need no log: one a launch's own record, the other a folder of tables.
_WITHOUT_LOG = ("wall", "benchsweep")
_ALSO_KNOWN_AS = {
    "google": "gbench",
    "nsight": "ncu",
    "dotnet": "benchmarkdotnet",
    "csv": "table",
    "parquet": "table",
    "regex": "pattern",
}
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
    elif name in _MODULES and name not in _GENERAL:
        _search([name], log)
    return find_reader(name)


def recognise(log: Log) -> str:
    """The name of the format that `log` is in."""
    tools = [name for name in _MODULES if name not in _GENERAL]
    name = _first(_GENERAL, log) or _search(tools, log)
    if name := name or _first(sorted(_installed()), log):
        return name
    from benchsweep.formats.advice import advice

    raise UserError(f"its format is not one that benchsweep recognises. {advice(log)}", ("format",))


def _search(names: list[str], log: Log) -> str | None:
    """The first of `names` that fits a stretch of `log`. If only behind a prefix, that goes."""
    for start in range(0, min(len(log.decoded), _SEARCHED), HEAD // 2):
        text = plain(log.decoded[start : start + HEAD])
        for prefix in prefixes(text):
            if name := _first(names, _as_log(prefixed_lines(text, prefix))):
                log.text = without_prefix(log.text, prefix)
                return name
        if name := _first(names, _as_log(text) if start else log):
            return name
    return None


def _as_log(text: str) -> Log:
    return Log(text.encode(), {}, is_launch=True)


def _first(names: Iterable[str], log: Log) -> str | None:
    asked = ((name, find_reader(name).recognises) for name in names)
    return next((name for name, recognises in asked if recognises and recognises(log)), None)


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
    hint = suggest(meant, ["auto", *_WITHOUT_LOG, *_MODULES, *_installed()])
    raise UserError(f"'{name}' is not a format. {hint}", _NAME)


@cache
def _installed() -> dict[str, EntryPoint]:
    # Importing this and scanning the packages is slow, and built-in formats need neither.
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=ENTRY_POINTS)}
