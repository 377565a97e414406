"""What parsing hands to normalising: every entry of a sweep, and where each came from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from benchsweep import wording
from benchsweep.formats.arrays import Coded, Ints, Ragged
from benchsweep.formats.block import Block
from benchsweep.formats.reader import Reader
from benchsweep.formats.results import Results
from benchsweep.tables.packing import pack, unpack

_FILE = "records.bin"
_COMMANDS_KEPT = 1000


@dataclass
class Remarks:
    """All that readers say beside their entries."""

    #: File, line, text and reason.
    rejects: list[tuple[str, int, str, str]] = field(default_factory=list)
    #: For each sentence, its count and its first place.
    warnings: dict[str, tuple[int, str]] = field(default_factory=dict)
    compare: dict[str, Any] | None = None
    cut_from: list[str] = field(default_factory=list)
    derived: dict[str, list[str]] = field(default_factory=dict)
    #: For the first launches among the rejects, the shell line that repeats each.
    commands: dict[str, str] = field(default_factory=dict)
    #: The rooflines of finished tables, as in `SweepInfo`.
    profiles: dict[str, dict[str, Any]] = field(default_factory=dict)

    def repeat_with(self, launch: str, command: str | None) -> None:
        if command and len(self.commands) < _COMMANDS_KEPT:
            self.commands[launch] = command

    def warn(self, sentence: str, where: str = "", times: int = 1) -> None:
        earlier, first = self.warnings.get(sentence, (0, where))
        self.warnings[sentence] = (earlier + times, first)

    def hear(self, results: Results, log: str) -> None:
        self.rejects += [(log, *reject) for reject in results.rejects]
        for sentence, line in results.warnings:
            self.warn(sentence, place(log, line))

    def follow(self, reader: Reader, results: Results) -> None:
        """Takes the format's advice on comparing."""
        compare = results.compare or reader.compare
        derived = {name: list(inputs) for name, inputs in reader.derived.items()}
        self.include(Remarks([], {}, dict(compare or {}), list(reader.cut_from), derived))

    def include(self, other: "Remarks", log: str = "") -> None:
        """`log` goes before the places in `other`."""
        self.rejects += [(log + file, line, text, why) for file, line, text, why in other.rejects]
        for sentence, (times, where) in other.warnings.items():
            self.warn(sentence, log + where, times)
        self.compare = self.compare or other.compare or None
        self.cut_from = sorted({*self.cut_from, *other.cut_from})
        self.derived |= other.derived

    def sentences(self) -> list[str]:
        def seen(times: int, where: str) -> str:
            if not where:
                return ""
            return f" ({where})" if times == 1 else f" ({times:,} times; first in {where})"

        return [sentence + seen(*how) for sentence, how in self.warnings.items()]


def launch_name(number: int, params: Mapping[str, object]) -> str:
    return f"launch {number} of {wording.point(dict(sorted(params.items()))) or 'the only point'}"


def place(log: str, line: int) -> str:
    return f"{log}:{line}" if line else log


@dataclass
class Sources:
    """A row for each measured point, or for each group of files that are pooled as launches."""

    #: From the config, with their types, or from the path, as text.
    params: dict[str, Coded]
    #: Null for an imported log, which takes the sweep's label.
    machine: Coded
    #: These two are empty for imported logs.
    commands: list[str | None] = field(default_factory=list)
    answers: list[dict[str, Any] | None] = field(default_factory=list)


@dataclass
class Logs:
    """A row for each launch, or each file. Those of one source are adjacent."""

    source: Ints
    #: The file's path, or the point's identity.
    origin: Coded
    sitting: Coded
    #: What becomes of a series that the log lacks, and why; null if nothing does.
    status: Coded
    message: Coded
    #: Each launch's number in the store; None for imported logs.
    number: Ints | None = None
    #: Each launch's round, which may be null; None for imported logs.
    round: Coded | None = None


@dataclass
class Records:
    entries: Block
    #: Each entry's row in `logs`.
    log: Ints
    logs: Logs
    sources: Sources
    remarks: Remarks
    sittings: list[dict[str, Any]]
    #: For records made from finished tables: what the summary said of each entry's series.
    earlier: dict[str, Coded] = field(default_factory=dict)

    def log_name(self, entry: int) -> str:
        log = self.log[entry]
        if self.logs.number is None:
            return str(self.logs.origin[log])
        params = {name: each[self.logs.source[log]] for name, each in self.sources.params.items()}
        return launch_name(int(self.logs.number[log]), params)

    def place(self, entry: int) -> str:
        return place(self.log_name(entry), int(self.entries.line[entry]))

    def save(self, folder: Path) -> None:
        pack(folder / _FILE, self)

    @classmethod
    def load(cls, folder: Path) -> Self:
        records: Self = unpack(folder / _FILE, (cls, Logs, Sources, *PARTS))
        return records


PARTS = (Block, Coded, Ragged, Remarks)


def columns_of(rows: Iterable[dict[str, Any]]) -> dict[str, Coded]:
    rows = list(rows)
    names = sorted({name for row in rows for name in row})
    return {name: Coded.of([row.get(name) for row in rows]) for name in names}
