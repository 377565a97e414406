"""The interface between a format and the rest of benchsweep."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from benchsweep.formats.results import Results
from benchsweep.text import decode_file, plain

#: The characters in `Log.head`.
HEAD = 1 << 16
CUT_SHORT = (
    "The log was cut short. Its whole records were read; run the benchmark again for the rest."
)
UNENDED = "The last line has no line end, so its last value may be cut short. Check the log's end."

Options = Mapping[str, Any]


class Log:
    """One file, or the output of one launch, with the options of its format."""

    __slots__ = ("_decoded", "_text", "data", "is_launch", "options", "path")

    def __init__(
        self, data: bytes, options: Options, is_launch: bool = False, path: str = "FILE"
    ) -> None:
        #: Decompressed, but otherwise as it was written.
        self.data = data
        self.options = options
        #: True for the output of a `command`, which is known to come from one process.
        self.is_launch = is_launch
        #: For messages only: what a log gives must not depend on its name.
        self.path = path
        self._decoded: str | None = None
        self._text: str | None = None

    @property
    def decoded(self) -> str:
        """With its line ends and colour codes, for a reader that cleans it piece by piece."""
        if self._decoded is None:
            data = self.data
            self._decoded = data.decode(errors="replace") if self.is_launch else decode_file(data)
        return self._decoded

    @property
    def text(self) -> str:
        """Decoded, with plain line ends and without colour codes."""
        if self._text is None:
            self.text = plain(self.decoded)
        return self._text or ""

    @text.setter
    def text(self, text: str) -> None:
        self._decoded = self._text = text

    def release_text(self) -> None:
        """For a reader that is done with a large log's text, and needs the memory."""
        self._decoded = self._text = None

    @property
    def head(self) -> str:
        """The start of `text`, which costs little however large the log is."""
        return self.text if len(self.decoded) <= HEAD else plain(self.decoded[:HEAD])

    @property
    def unended_line(self) -> int:
        """The number of a file's last line if it lacks its line end, and so may be cut; else 0."""
        is_whole = self.is_launch or self.text[-1:].isspace()
        return 0 if is_whole else self.text.count("\n") + 1

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, counted from 1."""
        return enumerate(self.text.split("\n"), 1)


@dataclass(frozen=True)
class Reader:
    """A format. Its module imports nothing heavy at the top: the Snakefile checks its options."""

    #: Raises `UserError` if the log as a whole is unreadable; the caller adds the file's name.
    read: Callable[[Log, Results], None]
    #: Whether `auto` should choose this format. It looks at `log.head`.
    recognises: Callable[[Log], bool] | None = None
    #: Each option's name and allowed types. None allows any option.
    options: Mapping[str, type | tuple[type, ...]] | None = field(default_factory=dict)
    #: Further checks of the options; raises `UserError(..., key=("format", option))`.
    check: Callable[[Options], None] | None = None
    #: The default `compare`, spelt as in a config.
    compare: Mapping[str, Any] | None = None
    #: Parameters, such as `name`, that the reader cuts others from and that add nothing to them.
    cut_from: tuple[str, ...] = ()
    #: Each parameter that follows from others, and those others.
    derived: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
