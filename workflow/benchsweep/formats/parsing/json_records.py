"""The records in a JSON log that may be cut short, damaged, or mixed with other output.

Only the containers on the way to the records are walked here, and `json` decodes the rest. So each
record has its line, and a damaged one costs nothing but itself.
"""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from benchsweep.errors import UserError
from benchsweep.formats.parsing.json_damage import STRAY_LINE, STRING, end_of_value, mended
from benchsweep.formats.parsing.json_fields import Damaged, Object
from benchsweep.formats.reader import CUT_SHORT, Log
from benchsweep.formats.results import MAX_SHOWN, Results

#: In a path: each member of an array or object.
EACH = "*"

_KEY = re.compile(rf"({STRING})\s*+:\s*+")
_AFTER_VALUE = re.compile(r"[\s,\]}]")
_GAP = re.compile(r"[\s,]*+")
_DOCUMENT = re.compile(r'\[\s*+\[|(?:\[\s*+)?\{\s*+"')
_MEMBER = re.compile(r"\{|\[\s*+[\[{]")
_OBJECT = re.compile(r'\{\s*+"')
_DECODER = json.JSONDecoder(strict=False)


class Record(NamedTuple):
    fields: Object
    #: Its key, where the records are the members of an object.
    key: str
    #: The other members of the nearest object that the path names a key of.
    owner: Object
    line: int
    text: str


@dataclass
class JsonDocument:
    #: The top-level members that are not on the path.
    header: Object = field(default_factory=dict)
    records: list[Record] = field(default_factory=list)


def has_keys(log: Log, *keys: str) -> bool:
    """Whether the log's start has each of `keys`, which are regular expressions, as a JSON key."""
    head = log.head
    return all(re.search(rf'"(?:{key})"\s*+:', head) for key in keys)


def load(log: Log, results: Results, path: Sequence[str], cure: str) -> list[JsonDocument]:
    """The log's documents, with the objects that `path` leads to, such as `("results", EACH)`."""
    documents = _Walker(log.text, results).documents(path)
    if not documents:
        raise UserError(f"it holds no JSON of this format. {cure}")
    return documents


def load_objects(log: Log, results: Results) -> list[Record]:
    """For a log whose records follow each other with nothing around them, as in JSON Lines."""
    return _Walker(log.text, results).objects()


def each_record(records: Iterable[Record], results: Results, read: Callable[[Record], Any]) -> None:
    """Calls `read` for each record, and rejects those for which it raises `Damaged`."""
    for record in records:
        entries_before = len(results.entries)
        try:
            read(record)
        except Damaged as error:
            del results.entries[entries_before:]
            results.reject(record.line, record.text, str(error))


class _CutShort(Exception):
    """The text ended inside a document."""


class _Walker:
    def __init__(self, text: str, results: Results) -> None:
        self.text = mended(text)
        self.results = results
        self.at = 0
        self.document = JsonDocument()
        #: Whether `document` has the container that the path starts with.
        self.on_path = False
        self._counted = (0, 1)

    def documents(self, path: Sequence[str]) -> list[JsonDocument]:
        documents = []
        while found := _DOCUMENT.search(self.text, self.at):
            self.at = found.start()
            self.document, self.on_path = JsonDocument(), False
            line = self._line(self.at)
            try:
                self._container(path, self.document.header)
            except _CutShort:
                self._end_early()
            if self.on_path:
                documents.append(self.document)
            else:
                shown = self._excerpt(found.start(), self.at)
                self.results.reject(line, shown, "this JSON has no results of the log's format")
        return documents

    def objects(self) -> list[Record]:
        try:
            while found := _OBJECT.search(self.text, self.at):
                self.at = found.start()
                self._record("", {})
        except _CutShort:
            self._end_early()
        return self.document.records

    def _end_early(self) -> None:
        self.results.warn(CUT_SHORT, self._line(self.at))
        if self.text[self.at :].strip():
            self._reject(self.at, len(self.text), "the log ends inside this record")
        self.at = len(self.text)

    def _container(self, path: Sequence[str], owner: Object) -> None:
        """Walks the array or object that starts here. `path[0]` picks among its members."""
        is_object = self.text[self.at] == "{"
        self.on_path |= path[0] == EACH and not is_object
        self.at += 1
        while (key := self._next_member(is_object)) is not None:
            start = self.at
            if path[0] not in (EACH, key):
                owner[key] = self._value()
            elif len(path) == 1:
                self._record(key, owner)
            elif self.text[self.at] in "[{":
                self.on_path |= path[0] == key
                self._container(path[1:], {} if path[0] == EACH else owner)
            elif self._value() is not None:
                self._reject(start, self.at, "a list or an object was expected")

    def _next_member(self, is_object: bool) -> str | None:
        """Moves to the next value and gives its key, or moves past the end and gives None."""
        while True:
            self.at = self._skip(_GAP)
            if self.text.startswith("}" if is_object else "]", self.at):
                self.at += 1
                return None
            if not is_object and _MEMBER.match(self.text, self.at):
                return ""
            if is_object and (key := _KEY.match(self.text, self.at)) and key.end() < len(self.text):
                self.at = key.end()
                return key[1][1:-1]
            self._skip_stray_line()

    def _skip_stray_line(self) -> None:
        end = self.text.find("\n", self.at)
        if end < 0:
            raise _CutShort
        if any(mark in self.text[self.at : end] for mark in '"{}'):
            self._reject(self.at, end, "this is not part of a JSON record")
        self.at = end

    def _record(self, key: str, owner: Object) -> None:
        start, rejects_before = self.at, len(self.results.rejects)
        line = self._line(start)
        value = self._value()
        if isinstance(value, dict):
            excerpt = self._excerpt(start, self.at)
            self.document.records.append(Record(value, key, owner, line, excerpt))
        elif len(self.results.rejects) == rejects_before:
            self._reject(start, self.at, "a record must be a JSON object")

    def _value(self) -> Any:
        """Moves past the value that starts here. A damaged one is rejected, and gives None."""
        start = self.at
        try:
            value, end = _DECODER.raw_decode(self.text, start)
            if self.text[start] in '[{"' or _AFTER_VALUE.match(self.text, end):
                self.at = end
                return value
            cause = "a value runs into other text"
        except ValueError as error:
            cause = getattr(error, "msg", "a number is too long")
        except RecursionError:
            raise UserError(
                f"its JSON is nested too deeply at line {self._line(start)}, which no benchmark "
                "tool does. Check that this is the right file"
            ) from None
        if (damaged_end := end_of_value(self.text, start)) is None:
            raise _CutShort
        self.at = end = damaged_end
        source = self.text[start:end]
        try:
            value = _DECODER.decode(STRAY_LINE.sub("", source))
        except (ValueError, RecursionError):
            self._reject(start, end, f"this is not valid JSON: {cause}")
            return None
        for stray in STRAY_LINE.finditer(source):
            self._reject(start + stray.start(), start + stray.end(), "this line is not JSON")
        return value

    def _skip(self, pattern: re.Pattern[str]) -> int:
        found = pattern.match(self.text, self.at)
        return found.end() if found else self.at

    def _line(self, position: int) -> int:
        # Counting on from the last place keeps the whole walk linear.
        counted, line = self._counted
        line += self.text.count("\n", counted, position) - self.text.count("\n", position, counted)
        self._counted = (position, line)
        return line

    def _excerpt(self, start: int, end: int) -> str:
        return " ".join(self.text[start : min(end, start + MAX_SHOWN)].split())

    def _reject(self, start: int, end: int, reason: str) -> None:
        self.results.reject(self._line(start), self._excerpt(start, end), reason)
