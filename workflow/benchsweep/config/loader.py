"""Reads YAML without changing its values, and remembers the line of every key.

PyYAML's own constructors turn `on` into true, `010` into 8 and `1:30` into 90, and let a second
key replace the first in silence. So only its parser is used here.
"""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from benchsweep.columns import Value
from benchsweep.config.values import WrittenBoolean, WrittenFloat
from benchsweep.errors import Key, UserError
from benchsweep.text import decode_file

MAX_BYTES = 4_000_000
MAX_DEPTH = 30
MAX_VALUES = 1_000_000

_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
_FLOAT = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_WORDS: dict[str, Value] = {"true": True, "false": False, "null": None, "~": None, "": None}
_WORDS |= {word: WrittenBoolean(word) for word in ("True", "TRUE", "False", "FALSE")}


@dataclass
class Document:
    path: Path
    data: Any = None
    lines: dict[Key, int] = field(default_factory=dict)

    def line(self, key: Key) -> int:
        """The line of `key`, or of the nearest key around it that the file has."""
        while key and key not in self.lines:
            key = key[:-1]
        return self.lines.get(key, 1)

    def describe(self, key: Key, message: str) -> str:
        name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key)
        return f"{self.path}:{self.line(key)}: {f'{name[1:]}: ' if name else ''}{message}"

    def error(self, key: Key, message: str) -> UserError:
        return UserError(self.describe(key, message))


def load_yaml(path: Path) -> Document:
    text = _read_text(path)
    document = Document(path)
    try:
        _check_depth(text, path)
        root = yaml.compose(text, Loader=_Loader)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(path, text, error) from None
    except yaml.YAMLError as error:
        raise UserError(f"{path}: this is not a YAML text: {error}") from None
    if root is not None:
        document.data = _Builder(document).build(root, ())
    return document


def plain_value(text: str) -> Value:
    """What unquoted `text` means in a config."""
    if text in _WORDS:
        return _WORDS[text]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text) and math.isfinite(float(text)):
        number = WrittenFloat(text)
        number.text = text
        return number
    return text


def _read_text(path: Path) -> str:
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"{path}: cannot read it: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise UserError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes. Use ranges.")
    return decode_file(data)


def _check_depth(text: str, path: Path) -> None:
    # libyaml's composer recurses in C, and would crash before Python could object.
    depth = 0
    for event in yaml.parse(text, Loader=_Loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH and event.start_mark:
            line = event.start_mark.line + 1
            raise UserError(f"{path}:{line}: nested more than {MAX_DEPTH} deep.")


def _syntax_error(path: Path, text: str, error: yaml.MarkedYAMLError) -> UserError:
    mark = error.problem_mark or error.context_mark
    line = mark.line if mark else 0
    source = text.split("\n")[line:][:1] or [""]
    cure = "Check the indentation and brackets, and quote text that holds ': ' or starts with '{'."
    if "\t" in source[0]:
        cure = "Indent with spaces, not tabs."
    elif slot := re.search(r"(\w+): +(\{\w+\}[^,}].*)", source[0]):
        cure = f"A leading '{{' starts a mapping, so quote text with one: {slot[1]}: '{slot[2]}'"
    elif "escape" in str(error.problem):
        cure = "Put text that has backslashes in single quotes."
    context = ""
    if start := error.context_mark:
        context = f" ({error.context} that starts on line {start.line + 1})"
    return UserError(f"{path}:{line + 1}: invalid YAML: {error.problem}{context}. {cure}")


class _Builder:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.values = 0

    def build(self, node: yaml.Node, key: Key) -> Any:
        self.values += 1
        if self.values > MAX_VALUES or len(key) > MAX_DEPTH:
            raise self.document.error(key[:4], "too many values, or aliases that never end.")
        if isinstance(node, yaml.SequenceNode):
            for index, item in enumerate(node.value):
                self.document.lines[(*key, index)] = item.start_mark.line + 1
            return [self.build(item, (*key, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, key)
        quoted = bool(getattr(node, "style", None))
        return node.value if quoted else plain_value(node.value)

    def _mapping(self, node: yaml.Node, key: Key, merges: int = 0) -> dict[str, Any]:
        if not isinstance(node, yaml.MappingNode) or merges > MAX_DEPTH:
            raise self.document.error(key, "'<<' takes another mapping, such as <<: *common.")
        self.values += 1
        mapping: dict[str, Any] = {}
        for name_node, merged in node.value:
            if name_node.value == "<<":
                sources = merged.value if isinstance(merged, yaml.SequenceNode) else [merged]
                for source in reversed(sources):
                    mapping |= self._mapping(source, key, merges + 1)
        first_lines: dict[str, int] = {}
        for name_node, value in node.value:
            name, line = name_node.value, name_node.start_mark.line + 1
            if not isinstance(name, str):
                raise self.document.error(key, "a key must be a word. Quote text that has braces.")
            self.document.lines[(*key, name)] = line
            if name in first_lines:
                cause = f"this key is a duplicate of the one on line {first_lines[name]}."
                raise self.document.error((*key, name), f"{cause} Keep one of them.")
            first_lines[name] = line
            if name != "<<":
                mapping[name] = self.build(value, (*key, name))
        return mapping
