"""One piece of an answer as it is stored: an array, a row of statistics, a text, or a problem.

A piece is a JSON object with `name` and `kind`. By kind it also has:

- array: `dtype`, `shape`, `size` in bytes, `statistics` and `projection`; for a small one `values`;
  `unrelated` if its numbers were a tuple's; `stacked` if it only joins the answer's other pieces.
- statistics: `dtype`, `shape`, `size`, `statistics`, and the `digits` they were printed with.
- text, bytes: `size`, `statistics` with the md5 alone, and how it `starts`.
- unsupported (it may be right, but cannot be checked), damaged (it is no answer): `reason`.

An answer's first piece has its `labels`, if there are any: a list of pieces, each with a `label`
that is "telling" if an answer without it says less.
"""

import base64
import hashlib
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchsweep.verify.projection import SUMS, Projection, Projector
from benchsweep.verify.statistics import REAL, Statistics
from benchsweep.verify.tensors import TensorTally, widened

Piece = dict[str, Any]

_PREVIEW_BYTES = 40


def array_piece(chunks: Iterable[np.ndarray], dtype: np.dtype, shape: Sequence[int]) -> Piece:
    tally, projector = TensorTally(), Projector()
    count, kept = math.prod(shape), [np.empty(0, dtype)]
    for chunk in chunks:
        tally.add(chunk)
        projector.add(chunk)
        if count <= SUMS:
            kept.append(chunk)
    projection = dict(vars(projector.projection()))
    sums = projection.pop("sums")
    piece: Piece = {
        "kind": "array",
        "dtype": dtype.name,
        "shape": list(shape),
        "size": count * dtype.itemsize,
        "statistics": stored_statistics(tally.statistics()),
        "projection": projection,
    }
    # Where the values take no more room than the sums, they are kept instead.
    if count <= SUMS:
        values = np.concatenate(kept)
        piece["values"] = _encoded(values if dtype.kind in "biu" else widened(values))
    else:
        projection["sums"] = _encoded(sums)
    return piece


def text_piece(path: Path, kind: str) -> Piece:
    with path.open("rb") as file:
        starts = file.read(_PREVIEW_BYTES).decode(errors="replace")
        file.seek(0)
        md5 = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
    size = path.stat().st_size
    starts += "…" if size > _PREVIEW_BYTES else ""
    return {"kind": kind, "size": size, "statistics": {"md5": md5}, "starts": starts}


def stored_statistics(statistics: Statistics) -> Statistics:
    """JSON has no NaN and no infinity, so those are stored as text."""
    return {
        name: str(value) if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in statistics.items()
    }


def statistics_of(piece: Piece) -> dict[str, Any]:
    """Those that have a value."""
    return {
        name: float(value) if name in REAL else value
        for name, value in piece.get("statistics", {}).items()
        if value is not None
    }


def projection_of(piece: Piece) -> Projection:
    stored = piece["projection"]
    return Projection(**stored | {"sums": _decoded(stored.get("sums", "<f8:"))})


def values_of(piece: Piece) -> np.ndarray:
    return _decoded(piece["values"])


def _encoded(numbers: np.ndarray) -> str:
    return f"{numbers.dtype.str}:{base64.b64encode(numbers.tobytes()).decode()}"


def _decoded(text: str) -> np.ndarray:
    dtype, data = text.split(":")
    return np.frombuffer(base64.b64decode(data), dtype)
