"""Many entries as one Arrow table, with a column for each field of `Entry`."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from benchsweep.formats.results import Entry, Reported
from benchsweep.formats.values import snake_case
from benchsweep.wording import scalar

#: A parameter's column starts with this, so that no name can clash with a field's.
PARAMETER = "parameter:"
REPORTED = [f"reported_{name}" for name in Reported._fields]

_TEXT = pa.dictionary(pa.int32(), pa.string())
_FIELDS: dict[str, tuple[pa.DataType, Any]] = {
    **dict.fromkeys(("steady", "warmup"), (pa.list_(pa.float64()), [])),
    "part": (_TEXT, "total"),
    "metric": (_TEXT, "time"),
    "unit": (_TEXT, "s"),
    "status": (_TEXT, "ok"),
    "message": (_TEXT, ""),
    **dict.fromkeys(("line", "launch"), (pa.int64(), 0)),
    "resolution": (pa.float64(), 0.0),
    **dict.fromkeys(REPORTED, (pa.float64(), None)),
}


def block(size: int, params: Mapping[str, Any], **fields: Any) -> pa.Table:
    """Each parameter is an array, of Arrow or NumPy. A field may also be one value for all rows.

    Parameters are text here, and are typed once all logs are seen.
    """
    columns = {}
    for name, (kind, default) in _FIELDS.items():
        given = fields.pop(name, default)
        if given is default or isinstance(given, str | int | float):
            one = text_array([str(given)]) if kind == _TEXT else pa.array([given], kind)
            columns[name] = one.take(np.zeros(size, np.int8))
        elif kind == _TEXT:
            columns[name] = _respelt(given, str)
        else:
            columns[name] = pa.chunked_array(_chunks(given)).cast(kind)
    if fields:
        raise TypeError(f"an entry has no field {min(fields)}")
    names = column_names(params)
    columns |= {PARAMETER + names[name]: _respelt(each, as_text) for name, each in params.items()}
    return pa.table(columns)


def block_of(entries: Sequence[Entry]) -> pa.Table:
    names = dict.fromkeys(name for entry in entries for name in entry.params)
    params = {name: text_array([as_text(e.params.get(name)) for e in entries]) for name in names}
    fields = {}
    values: list[Any]
    for name, (kind, _) in _FIELDS.items():
        if name in REPORTED:
            at = REPORTED.index(name)
            values = [entry.reported and entry.reported[at] for entry in entries]
        else:
            values = [getattr(entry, name) for entry in entries]
        fields[name] = text_array(values) if kind == _TEXT else _number_array(values, kind)
    return block(len(entries), params, **fields)


def join(blocks: Sequence[pa.Table]) -> pa.Table:
    """A parameter is null in the blocks that lack it."""
    return pa.concat_tables(blocks or [block(0, {})], promote_options="default")


def text_array(texts: Sequence[str | None]) -> pa.DictionaryArray:
    try:
        return pa.array(texts, _TEXT)
    except UnicodeEncodeError:
        return pa.array([text and encodable(text) for text in texts], _TEXT)


def encodable(text: str) -> str:
    """A file's name, or an escape in JSON, can hold half a character."""
    return text.encode(errors="backslashreplace").decode()


def _number_array(values: list[Any], kind: pa.DataType) -> pa.Array:
    """Arrow refuses a whole number that a float holds only roughly, and Python does not."""
    if pa.types.is_list(kind):
        return pa.array([list(map(float, each)) for each in values], kind)
    number = int if pa.types.is_integer(kind) else float
    return pa.array([None if each is None else number(each) for each in values], kind)


def _chunks(column: Any) -> Any:
    return column if isinstance(column, pa.ChunkedArray) else [column]


def _respelt(column: Any, spell: Callable[[Any], str | None]) -> pa.DictionaryArray:
    encoded = pa.chunked_array(_chunks(column)).dictionary_encode().combine_chunks()
    return text_array(list(map(spell, encoded.dictionary.to_pylist()))).take(encoded.indices)


def as_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value or None
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)
    return scalar(value)


def column_names(names: Iterable[str]) -> dict[str, str]:
    """Each name in lower_snake_case. Names that would merge, as `N` and `n`, stay apart."""
    chosen: dict[str, str] = {}
    taken = set()
    for name in sorted(names, key=lambda name: (snake_case(name) != name, name)):
        stem = column = snake_case(name) or "unnamed"
        number = 1
        while column in taken:
            number += 1
            column = f"{stem}_{number}"
        chosen[name] = column
        taken.add(column)
    return chosen
