"""Reads what one launch of a command printed, and what it wrote to `{log}`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.errors import UserError
from benchsweep.formats.block import PARAMETER
from benchsweep.formats.compression import unpack
from benchsweep.formats.reader import Log, Options, Reader
from benchsweep.formats.readers import perf_stat
from benchsweep.formats.registry import choose_reader
from benchsweep.formats.results import Results
from benchsweep.store.records import Launch

_OF_THE_WHOLE = (
    "The metrics in {log} are those of a whole launch, and stand beside each of the several "
    "benchmarks that it printed. To tell them apart, run each as a point of its own."
)
_UNREAD_LOG = (
    "The times were read from standard output, and nothing from {log}. It must be in the same "
    "`format`, or come from `perf stat`."
)


def read_launch(launch: Launch, name: str, options: Options) -> tuple[Reader, Results]:
    """A `{log}` with times stands in for the output. One without them adds its metrics to it."""
    if launch.log is None:
        return _read(launch.stdout, name, options)
    try:
        reader, logged = _read(launch.log, name, options)
    except UserError:
        if both := _beside_printed_times(launch, Results(), name, options):
            return both
        raise
    if "time" in _metrics(logged):
        return reader, logged
    return _beside_printed_times(launch, logged, name, options) or (reader, logged)


def _read(data: bytes, name: str, options: Options) -> tuple[Reader, Results]:
    log, results = Log(unpack(data).data, options, is_launch=True), Results()
    reader = choose_reader(name, log)
    reader.read(log, results)
    return reader, results


def _beside_printed_times(
    launch: Launch, logged: Results, name: str, options: Options
) -> tuple[Reader, Results] | None:
    try:
        reader, results = _read(launch.stdout, name, options)
    except UserError:
        return None
    if "time" not in _metrics(results):
        return None
    log = Log(launch.log or b"", {}, is_launch=True)
    if not _metrics(logged) and perf_stat.recognises(log):
        logged = Results()
        perf_stat.read(log, logged)
    if not (given := _metrics(logged)):
        results.warn(_UNREAD_LOG)
    if logged.entries and not any(entry.params for entry in logged.entries):
        # Without parameters, they would look like one more candidate, which has no time.
        timed = _timed_params(results)
        logged.entries = [replace(it, params=params) for params in timed for it in logged.entries]
        if len(timed) > 1:
            results.warn(_OF_THE_WHOLE)
    # What `tee` sends to both is one measurement.
    results.entries = [it for it in results.entries if it.metric not in given] + logged.entries
    twice = pa.array(given, pa.string())
    results.blocks = [it.filter(pc.invert(pc.is_in(it["metric"], twice))) for it in results.blocks]
    results.blocks += logged.blocks
    results.rejects += logged.rejects
    results.warnings += logged.warnings
    return reader, results


def _timed_params(results: Results) -> list[Mapping[str, Any]]:
    found = [it.params for it in results.entries if it.metric == "time" and it.status == "ok"]
    for block in results.blocks:
        names = [name for name in block.column_names if name.startswith(PARAMETER)]
        rows = block.select(names).to_pylist() or [{}]
        found += [{k.removeprefix(PARAMETER): v for k, v in row.items()} for row in rows]
    return list({repr(params): params for params in found}.values()) or [{}]


def _metrics(results: Results) -> set[str]:
    in_blocks = (name for it in results.blocks for name in it["metric"].unique().to_pylist())
    return {*(entry.metric for entry in results.entries), *in_blocks}
