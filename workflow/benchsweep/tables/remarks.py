"""What is said beside the numbers: warnings, rejected lines, and a format's advice."""

from dataclasses import dataclass, field
from typing import Any

from benchsweep.formats.reader import Reader
from benchsweep.formats.results import Results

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
    #: For each parameter whose text became a number and lost a part, the first such text.
    misread: dict[str, str] = field(default_factory=dict)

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


def place(log: str, line: int) -> str:
    return f"{log}:{line}" if line else log
