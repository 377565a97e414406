"""What a reader found in one log."""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from benchsweep.errors import UserError

if TYPE_CHECKING:
    import pyarrow as pa

Status = Literal["ok", "skipped", "invalid", "failed", "timeout", "wrong"]
MAX_SHOWN = 500
MAX_PARAMETERS = 200


def check_parameters(names: Sized) -> None:
    """Each name is a column with a cell for every entry, so their number needs a bound."""
    if len(names) > MAX_PARAMETERS:
        raise UserError(
            f"it has more than {MAX_PARAMETERS} different parameters. "
            "Check that this is the right file and format, or split it"
        )


class Reported(NamedTuple):
    """The statistics that a log printed itself, in the entry's unit. They are never samples."""

    median: float | None = None
    mean: float | None = None
    min: float | None = None
    max: float | None = None


@dataclass(slots=True)
class Entry:
    """Some numbers of one series, or its failure.

    Entries of one log that agree in `params`, `part`, `metric` and `launch` are one launch: their
    samples follow each other, and if one of them failed, the launch has failed.
    """

    #: Names become lower_snake_case, text gets its natural type, and a list becomes JSON text.
    params: Mapping[str, Any]
    #: The samples, in `unit`. NaN, infinities and negative times are dealt with later.
    steady: Sequence[float] = ()
    #: As the log spells it: `ms`, `ns/op`, `ops/s`, `MiB`, `allocs/op`.
    unit: str = "s"
    #: Counted from 1; 0 where the log has no lines to speak of.
    line: int = 0
    warmup: Sequence[float] = ()
    part: str = "total"
    metric: str = "time"
    #: Tells apart the processes that one log holds, such as JMH's forks.
    launch: int = 0
    status: Status = "ok"
    message: str = ""
    reported: Reported | None = None
    #: The step of the last printed digit, in `unit`; 0 for full precision.
    resolution: float = 0.0


class Reject(NamedTuple):
    line: int
    text: str
    reason: str


class Results:
    """A reader fills this in: with `add` entry by entry, or with `blocks` column by column."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.blocks: list[pa.Table] = []
        self._parameters: set[str] = set()
        self.rejects: list[Reject] = []
        self.warnings: list[tuple[str, int]] = []
        #: Where and when the log was made, as far as it says.
        self.cpu: str | None = None
        self.gpus: list[str] = []
        self.host: str | None = None
        self.started: str | None = None
        #: This log's own default `compare`, where it depends on the content.
        self.compare: Mapping[str, Any] | None = None

    def add(self, entry: Entry) -> None:
        self._parameters.update(entry.params)
        check_parameters(self._parameters)
        self.entries.append(entry)

    def reject(self, line: int, text: str, reason: str) -> None:
        """Lists a line that looks like a result, but cannot be read, in rejects.csv."""
        self.rejects.append(Reject(line, text[:MAX_SHOWN], reason))

    def warn(self, sentence: str, line: int = 0) -> None:
        """Equal sentences are shown once, with their count and the first one's place."""
        self.warnings.append((sentence, line))
