"""Records from the launches that benchsweep made."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from benchsweep import wording
from benchsweep.config.values import written
from benchsweep.errors import UserError
from benchsweep.formats.block import block_of, join
from benchsweep.formats.launch_logs import read_launch
from benchsweep.formats.reader import Log
from benchsweep.formats.readers import timer, wall
from benchsweep.formats.registry import recognise
from benchsweep.formats.results import Entry, Results
from benchsweep.store.records import Launch, MeasuredPoint, Sitting
from benchsweep.tables.labels.cells import cells_of
from benchsweep.tables.labels.types import settle
from benchsweep.tables.records import Records, launch_name, log_table, with_logs
from benchsweep.tables.remarks import Remarks
from benchsweep.text import plain

if TYPE_CHECKING:
    from benchsweep.config.sections import Format

_ENTRIES_A_BLOCK = 50_000
_OUTPUTS_KEPT, _OUTPUT_BYTES = 1000, 1000
_MISSING = "a launch printed other results, but not this one"
_SELF_TIMED = (
    "The command prints results of its own, but only its whole process was timed. To compare "
    "those results, add `format: {}`, which measures nothing again."
)
_PARTLY_FAILED = (
    "A command exited with an error, and its log marks some results as failed. The others are "
    "kept, but a point stops after two such launches. To get them all, write `shell: true` and "
    "end the command with `|| true`."
)


def parse_launches(
    points: Iterable[MeasuredPoint], sittings: Mapping[str, Sitting], fmt: Format | None
) -> Records:
    """`fmt` is None for a `function`. No log makes this fail: an unreadable one is `invalid`."""
    collector = _Collector(fmt)
    with _without_garbage_collection():
        points = sorted(points, key=lambda point: point.identity)
        verdicts = [collector.read(point, each) for point in points for each in point.launches]
        entries = collector.finish()
        launches = [launch for point in points for launch in point.launches]
        logs = log_table(
            np.repeat(np.arange(len(points)), [len(point.launches) for point in points]),
            {name: _values(points, name) for name in sorted({n for p in points for n in p.params})},
            origin=[point.identity for point in points for _ in point.launches],
            machine=[point.machine for point in points for _ in point.launches],
            sitting=[launch.sitting for launch in launches],
            number=[launch.number for launch in launches],
            round=[launch.round for launch in launches],
            status=[status for status, _ in verdicts],
            message=[message for _, message in verdicts],
        )
    used = sorted({launch.sitting for launch in launches})
    return Records(
        entries,
        logs,
        collector.remarks,
        [asdict(sittings.get(name) or Sitting(name)) for name in used],
        commands={point.identity: point.command for point in points},
        answers={p.identity: e.answer for p in points for e in reversed(p.launches) if e.answer},
        outputs=collector.outputs,
    )


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    # The garbage collector would walk millions of launches again and again, and free nothing.
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _values(points: list[MeasuredPoint], name: str) -> pd.Categorical:
    values = [point.params.get(name) for point in points]
    spelt = [(written(value), type(value), value) for value in values]
    distinct = list(dict.fromkeys(spelt))
    settled = dict(
        zip(distinct, settle([(text, value) for text, _, value in distinct]), strict=True)
    )
    return cells_of(map(settled.__getitem__, spelt))


class _Collector:
    """Reads launch after launch, and turns their entries into columns in batches."""

    def __init__(self, fmt: Format | None) -> None:
        self.remarks = Remarks()
        self.outputs: dict[str, str] = {}
        self._format = fmt.name if fmt else None
        self._options = fmt.options if fmt else {}
        self._followed: set[int] = set()
        self._sniffed = False
        self._entries: list[Entry] = []
        self._blocks: list[pa.Table] = []
        self._counts: list[int] = []
        self._doubts: dict[str, dict[str, MeasuredPoint]] = {}

    def read(self, point: MeasuredPoint, launch: Launch) -> tuple[str, str]:
        """The status and message of each series of the point that this launch does not give."""
        self._counts.append(0)
        for sentence in launch.warnings:
            self._doubts.setdefault(sentence, {})[point.identity] = point
        verdict = self._read(point, launch)
        gave_nothing = launch.outcome != "ok" or not self._counts[-1]
        if gave_nothing and len(self.outputs) < _OUTPUTS_KEPT:
            ends = (_end_of(data, _OUTPUT_BYTES) for data in (_output(launch), launch.stderr))
            self.outputs[point.identity] = "\n".join(filter(None, ends))
        return verdict

    def _read(self, point: MeasuredPoint, launch: Launch) -> tuple[str, str]:
        if launch.outcome != "ok":
            if results := self._explained_failure(launch):
                results.warn(_PARTLY_FAILED)
                self._keep(results, point, launch)
            return launch.outcome, launch.message
        try:
            results = self._results(launch)
        except UserError as error:
            return "invalid", f"its output cannot be read: {error}"
        self._keep(results, point, launch)
        return "invalid", _MISSING if self._counts[-1] else self._silence(launch, results)

    def _explained_failure(self, launch: Launch) -> Results | None:
        """`go test` exits with an error if one benchmark fails, which says nothing of the rest."""
        if self._format in (None, "wall") or not launch.message.startswith("exit status"):
            return None
        try:
            results = self._results(launch)
        except UserError:
            return None
        statuses = {entry.status for entry in results.entries}
        statuses.update(
            status for block in results.blocks for status in block["status"].unique().to_pylist()
        )
        return results if "ok" in statuses and statuses & {"failed", "wrong"} else None

    def _keep(self, results: Results, point: MeasuredPoint, launch: Launch) -> None:
        if results.rejects or results.warnings:
            name = launch_name(launch.number, point.params)
            self.remarks.hear(results, name)
            if results.rejects:
                self.remarks.repeat_with(name, point.command)
        self._entries += results.entries
        if results.blocks or len(self._entries) >= _ENTRIES_A_BLOCK:
            self._flush()
            self._blocks += results.blocks
        self._counts[-1] = len(results.entries) + sum(map(len, results.blocks))

    def finish(self) -> pa.Table:
        for sentence, points in self._doubts.items():
            example = wording.point(next(iter(points.values())).params) or "the only point"
            several = f"{len(points):,} points, such as " if len(points) > 1 else ""
            self.remarks.warn(sentence, f"at {several}{example}")
        self._flush()
        log = np.repeat(np.arange(len(self._counts)), self._counts)
        return with_logs(join(self._blocks), log)

    def _results(self, launch: Launch) -> Results:
        results = Results()
        if self._format is None:
            timer.read(launch, results)
        elif self._format == "wall":
            self._read_process(launch, results)
        else:
            reader, results = read_launch(launch, self._format, self._options)
            if id(reader) not in self._followed:
                self._followed.add(id(reader))
                self.remarks.follow(reader, results)
        return results

    def _read_process(self, launch: Launch, results: Results) -> None:
        wall.read(launch, results)
        wall.read_further(launch, self._options, results)
        # One launch tells whether the program is a harness, and asking is slow.
        if "result" not in self._options and not self._sniffed and _output(launch).count(b"\n") > 1:
            self._sniffed = True
            with suppress(UserError):
                results.warn(_SELF_TIMED.format(recognise(Log(_output(launch), {}, True))))

    def _flush(self) -> None:
        if self._entries:
            self._blocks.append(block_of(self._entries))
            self._entries = []

    def _silence(self, launch: Launch, results: Results) -> str:
        if results.rejects:
            return f"no result line could be read: {results.rejects[0].reason}"
        cause = f"no result line in the format {self._format or 'of the timer'}"
        if last := _last_line(_output(launch)):
            return f"{cause}. Its output ends with: {last}"
        if last := _last_line(launch.stderr):
            return f"{cause}. It wrote only to standard error, which is not read: {last}"
        return f"{cause}: it printed nothing"


def _output(launch: Launch) -> bytes:
    return launch.stdout if launch.log is None else launch.log


def _end_of(data: bytes, size: int) -> str:
    return plain(data[-size:].decode(errors="replace")).strip()


def _last_line(data: bytes) -> str:
    return _end_of(data, 200).rpartition("\n")[2]
