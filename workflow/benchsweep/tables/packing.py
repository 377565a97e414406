"""Dataclasses full of arrays, in one file: a line of JSON, then the arrays' bytes."""

import json
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from benchsweep.files import write_atomically

# No parameter has these names, as none holds a space.
_ARRAY, _CLASS = "is array", "is class"


def pack(path: Path, value: Any) -> None:
    arrays: list[bytes] = []

    def describe(item: Any) -> dict[str, Any]:
        if isinstance(item, np.ndarray):
            arrays.append(item.tobytes())
            return {_ARRAY: item.dtype.str, "shape": item.shape, "bytes": len(arrays[-1])}
        return {_CLASS: type(item).__name__} | {f.name: getattr(item, f.name) for f in fields(item)}

    head = json.dumps(value, default=describe, separators=(",", ":")).encode()
    write_atomically(path, b"".join([head, b"\n", *arrays]))


def unpack(path: Path, classes: Iterable[type]) -> Any:
    """Raises ValueError for a damaged file."""
    by_name = {kind.__name__: kind for kind in classes}
    with path.open("rb") as file:

        def restore(item: dict[str, Any]) -> Any:
            if _ARRAY in item:
                return np.frombuffer(file.read(item["bytes"]), item[_ARRAY]).reshape(item["shape"])
            return by_name[item.pop(_CLASS)](**item) if _CLASS in item else item

        return json.loads(file.readline(), object_hook=restore)
