"""The files of an answer, turned into the pieces that are stored."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchsweep.errors import UserError
from benchsweep.files import read_cache
from benchsweep.verify.chunks import NpyFile
from benchsweep.verify.pieces import Piece, array_piece, stored_statistics, text_piece
from benchsweep.verify.statistic_csv import read_statistics


def describe_files(paths: Sequence[Path]) -> list[Piece]:
    pieces: list[Piece] = []
    for path in paths:
        # A file's name may be bytes that are not UTF-8, which no table can hold.
        name = path.name.encode(errors="replace").decode()
        try:
            pieces += [{"name": name, **_npy(path)}] if path.suffix == ".npy" else _rows(path)
        except (UserError, OSError) as error:
            pieces.append({"name": name, **_damaged(error)})
    return pieces


def describe_returned(manifests: Sequence[Path]) -> dict[str, list[Piece]]:
    parts = {}
    for path in manifests:
        manifest = read_cache(path)
        if not isinstance(manifest, dict) or not {"part", "pieces"} <= set(manifest):
            continue
        try:
            parts[manifest["part"]] = _returned(manifest["pieces"], path.parent)
        except (UserError, OSError) as error:
            parts[manifest["part"]] = [{"name": "", **_damaged(error)}]
    return parts


def _damaged(error: UserError | OSError) -> Piece:
    return {"kind": "damaged", "reason": getattr(error, "strerror", None) or str(error)}


def _npy(path: Path) -> Piece:
    file = NpyFile(path)
    if not file.holds_numbers:
        return {"kind": "unsupported", "reason": f"its type, {file.dtype}, is not a number type"}
    return array_piece(file.chunks(), file.dtype, file.shape)


def _returned(entries: list[Piece], folder: Path) -> list[Piece]:
    pieces = []
    for entry in entries:
        piece = {key: value for key, value in entry.items() if key != "file"}
        if entry["kind"] == "array":
            piece |= _npy(folder / entry["file"])
        elif "file" in entry:
            piece |= text_piece(folder / entry["file"], entry["kind"])
        pieces.append(piece)
    labels = [piece for piece in pieces if "label" in piece]
    pieces, entries = pieces[: len(pieces) - len(labels)], entries[: len(pieces) - len(labels)]
    if labels:
        pieces[0]["labels"] = labels
    if all(
        (piece["name"], piece["kind"]) == (f"[{index}]", "array")
        and piece["shape"] == pieces[0]["shape"]
        for index, piece in enumerate(pieces)
    ):
        pieces.append(_stacked([NpyFile(folder / entry["file"]) for entry in entries]))
    return pieces


def _stacked(rows: list[NpyFile]) -> Piece:
    """So that a sequence of rows can be compared with a matrix."""
    dtype = np.result_type(*(row.dtype for row in rows))
    chunks = (chunk.astype(dtype, copy=False) for row in rows for chunk in row.chunks())
    return {"name": "", "stacked": True, **array_piece(chunks, dtype, (len(rows), *rows[0].shape))}


def _rows(path: Path) -> list[Piece]:
    table = read_statistics(path)
    seen: Counter[str] = Counter()
    pieces = []
    for row in table.rows:
        name = f"{row.op_name} {row.io} {row.slot}"
        seen[name] += 1
        pieces.append(
            {
                "name": name if seen[name] == 1 else f"{name} #{seen[name]}",
                "kind": "statistics",
                "dtype": row.data_type,
                "shape": list(row.shape),
                "size": row.data_size,
                "statistics": stored_statistics(row.statistics),
                "digits": table.digits,
            }
        )
    return pieces
