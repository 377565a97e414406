"""Writes a callable's return value as files, for `benchsweep.verify.answers` to describe.

This runs in the user's interpreter, which may be Python 3.8 and may lack NumPy. So it imports only
the standard library, and uses an array library only if the benchmark has loaded it.

An answer is taken apart into pieces, each named by the indexing that reaches it. A part's pieces
go to `returned/N/`, where `answer.json` lists them, and apart from them the pieces' labels.
"""

from __future__ import annotations

import array
import contextlib
import enum
import json
import numbers
import os
import sys
from collections.abc import Awaitable, Iterator, Mapping, Sequence, Set, ValuesView
from itertools import chain
from typing import Any, NamedTuple

FOLDER = "returned"
MANIFEST = "answer.json"
#: Every piece is stored for ever, so an answer with more of them is packed into two.
MAX_PIECES = 64
_MAX_DIMENSIONS = 12
_PROBLEMS = ("unsupported", "damaged")
_PLAIN_NUMBERS = {bool, int, float, complex}


class Piece(NamedTuple):
    name: str
    #: "array", "text", "bytes", "unsupported" or "damaged".
    kind: str
    #: An ndarray or a flat list of numbers; the text; the bytes; or the reason.
    content: Any
    shape: tuple[int, ...] = ()
    #: The numbers of a tuple are unrelated quantities, each with a magnitude of its own.
    unrelated: bool = False
    #: For labels: "telling" if an answer without them says less, and otherwise "plain".
    label: str = ""


def save_answer(value: Any, folder: str, part: str) -> None:
    """Writes nothing for None. What cannot be saved is recorded, and fails no launch."""
    if value is None:
        return
    root = os.path.join(folder, FOLDER)
    os.makedirs(root, exist_ok=True)
    target = os.path.join(root, str(len(os.listdir(root))))
    os.mkdir(target)
    try:
        found = list(_pieces(value, ""))
        pieces, labels = ([it for it in found if bool(it.label) == side] for side in (False, True))
        if len(pieces) > MAX_PIECES:
            pieces = _packed(pieces)
        if len(labels) > MAX_PIECES:
            label = "telling" if any(it.label == "telling" for it in labels) else "plain"
            labels = [
                it._replace(name=f"{it.name} of labels", label=label) for it in _packed(labels)
            ]
        listed = [_write(piece, target, index) for index, piece in enumerate(pieces + labels)]
    except (TypeError, ValueError, RuntimeError, ArithmeticError, OSError, MemoryError) as error:
        reason = f"it could not be saved ({type(error).__name__}: {error})"
        listed = [_write(Piece("", "unsupported", reason), target, 0)]
    with open(os.path.join(target, MANIFEST), "w") as file:
        json.dump({"part": part, "pieces": listed}, file)


def _is_a(value: Any, library: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(library), name, ()))


def _on_host(value: Any) -> Any:
    """Any library's array as a NumPy array; anything else as it is."""
    if _is_a(value, "torch", "Tensor"):
        return _from_torch(value)
    if _is_a(value, "cupy", "ndarray"):
        return value.get()
    if _is_a(value, "numpy.ma", "MaskedArray"):
        return {"data": value.filled(0), "mask": sys.modules["numpy.ma"].getmaskarray(value)}
    if "numpy" in sys.modules and hasattr(type(value), "__array__"):
        host = sys.modules["numpy"].asarray(value)
        # JAX's bfloat16, float8 and int4 are unknown to a NumPy that lacks the ml_dtypes package.
        return host.astype("float32") if host.dtype.type.__module__ == "ml_dtypes" else host
    return value


def _from_torch(tensor: Any) -> Any:
    torch = sys.modules["torch"]
    tensor = tensor.detach().cpu()
    if tensor.layout != torch.strided:
        tensor = tensor.to_dense()
    if tensor.is_quantized:
        tensor = tensor.dequantize()
    if tensor.is_floating_point() and tensor.dtype not in (torch.half, torch.double):
        tensor = tensor.float()
    if "numpy" not in sys.modules:
        return tensor.tolist()
    return tensor.resolve_conj().resolve_neg().numpy()


def _pieces(value: Any, name: str) -> Iterator[Piece]:
    if _is_lazy(value):
        reason = f"it is a lazy {type(value).__name__}, whose work is not timed. Return its values"
        yield Piece(name, "damaged", reason)
        return
    if hasattr(type(value), "__array__") or hasattr(value, "_fields"):
        yield from _labels(value, f" of {name}" if name else "")
    value = _on_host(value)
    if _is_a(value, "numpy", "ndarray"):
        yield from _pieces_of_array(value, name)
    elif isinstance(value, str):
        yield Piece(name, "text", value)
    elif isinstance(value, (bytes, bytearray, memoryview)):
        yield Piece(name, "bytes", bytes(value))
    elif _number(value) is not None:
        yield Piece(name, "array", [_number(value)])
    elif value is None or isinstance(value, (int, enum.Enum)):
        yield Piece(name, "text", _spelling(value))
    elif isinstance(value, Mapping) or hasattr(type(value), "__dataclass_fields__"):
        yield from _pieces_of_mapping(value, name)
    elif isinstance(value, Set):
        yield from _pieces_of_sequence(_in_order(value), name)
    elif isinstance(value, (Sequence, ValuesView, array.array)):
        yield from _pieces_of_sequence(value if isinstance(value, tuple) else list(value), name)
    else:
        yield Piece(name, "unsupported", f"it is of the type {type(value).__name__}")


def _is_lazy(value: Any) -> bool:
    """Dask would compute its array when asked for the numbers, and so outside the timing."""
    is_dask = hasattr(type(value), "__dask_graph__") and value.__dask_graph__() is not None
    is_queued = _is_a(value, "polars", "LazyFrame") or _is_a(value, "concurrent.futures", "Future")
    return is_dask or is_queued or isinstance(value, (Iterator, Awaitable))


def _labels(value: Any, of: str) -> Iterator[Piece]:
    """What turning a table, a labelled array or a named tuple into its numbers loses."""

    def has(attribute: str) -> bool:
        # Of the type, since a table has an attribute for each of its columns.
        return hasattr(type(value), attribute)

    axes: dict[str, Any] = {}
    if has("iloc"):
        axes["the index"] = value.index
    if has("column_names") or has("columns"):
        axes["the column names"] = value.column_names if has("column_names") else value.columns
    if has("dims") and has("coords"):
        yield Piece(f"the dimensions{of}", "text", _spelling(tuple(value.dims)), label="plain")
        axes.update({f"the coordinate {key!r}": it for key, it in value.indexes.items()})
    if isinstance(value, tuple) and has("_fields"):
        yield Piece(f"the field names{of}", "text", ", ".join(value._fields), label="plain")  # type: ignore[attr-defined]
    for unit in filter(has, ("unit", "units")):
        yield Piece(f"the unit{of}", "text", str(getattr(value, unit)), label="plain")
    for name, labels in axes.items():
        with contextlib.suppress(TypeError):
            yield _axis(name + of, labels)


def _axis(name: str, labels: Any) -> Piece:
    numpy = sys.modules["numpy"]
    labels = numpy.asarray(labels)
    if labels.dtype.kind == "O" and len(labels) and (plain := _numbers(labels.tolist())):
        labels = numpy.array(plain)
    if labels.dtype.kind == "m":
        labels = labels / numpy.timedelta64(1, "s")
    if labels.dtype.kind in "iuf" and numpy.array_equal(labels, numpy.arange(len(labels))):
        return Piece(name, "text", "0, 1, 2, …", label="plain")
    if labels.dtype.kind in "iuf":
        return Piece(name, "array", labels, labels.shape, label="telling")
    if labels.dtype.kind == "M":
        labels = numpy.datetime_as_string(labels, unit="auto")
    return Piece(name, "text", ", ".join(map(_spelling, labels.tolist())), label="telling")


def _pieces_of_array(value: Any, name: str) -> Iterator[Piece]:
    if value.dtype.kind in "biufc":
        yield Piece(name, "array", value, value.shape)
    elif value.dtype.names:
        yield from _pieces({field: value[field] for field in value.dtype.names}, name)
    else:
        yield from _pieces(
            (value.astype(str) if value.dtype.kind in "mM" else value).tolist(), name
        )


def _pieces_of_mapping(value: Any, name: str) -> Iterator[Piece]:
    if not isinstance(value, Mapping):
        value = {field: getattr(value, field) for field in value.__dataclass_fields__}
    if not value:
        yield Piece(name, "text", "{}")
    members = [(_spelling(key), member) for key, member in value.items()]
    for key, member in sorted(members, key=lambda pair: pair[0]):
        yield from _pieces(member, f"{name}[{key}]")


def _pieces_of_sequence(value: Sequence[Any], name: str) -> Iterator[Piece]:
    """A list of equally long lists of numbers is one array. A tuple of lists is several."""
    is_tuple = isinstance(value, tuple)
    shape, level = [len(value)], list(value)
    while not is_tuple and len(shape) < _MAX_DIMENSIONS and _are_rows(level):
        shape.append(len(level[0]))
        level = list(chain.from_iterable(level))
    flat = _numbers(level)
    if flat is not None:
        yield Piece(name, "array", flat, tuple(shape), unrelated=is_tuple)
        return
    for index, member in enumerate(value):
        yield from _pieces(member, f"{name}[{index}]")


def _are_rows(level: list[Any]) -> bool:
    return all(isinstance(row, (list, tuple)) for row in level) and len(set(map(len, level))) == 1


def _number(value: Any) -> Any:
    """The plain number that `value` is, if it is one that a .npy file can hold; else None."""
    if type(value) not in _PLAIN_NUMBERS:
        if getattr(value, "shape", None) == () and hasattr(value, "item"):
            value = value.item()
        if isinstance(value, numbers.Integral):
            value = value if isinstance(value, bool) else int(value)
        elif isinstance(value, numbers.Real) or _is_a(value, "decimal", "Decimal"):
            value = float(value)
        elif isinstance(value, numbers.Complex):
            value = complex(value)
        else:
            return None
    return None if type(value) is int and not -(2**63) <= value < 2**64 else value


def _numbers(values: list[Any]) -> list[Any] | None:
    if set(map(type, values)) <= {float}:
        return values
    found = []
    for value in values:
        found.append(_number(value))
        if found[-1] is None:
            return None
    return found


def _in_order(members: Any) -> list[Any]:
    """A set's own order changes from one process to the next."""
    if all(isinstance(member, numbers.Real) for member in members):
        return sorted(members)
    return sorted(members, key=_spelling)


def _spelling(value: Any) -> str:
    """Text that is the same for equal keys, in every process."""
    if _is_a(value, "numpy", "generic"):
        value = value.item()
    if isinstance(value, tuple):
        return f"({', '.join(map(_spelling, value))})"
    if isinstance(value, frozenset):
        return f"{{{', '.join(sorted(map(_spelling, value)))}}}"
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        # Python refuses to write very long integers in decimal.
        return str(int(value)) if abs(value) < 10**600 else hex(int(value))
    if " at 0x" in repr(value) and not isinstance(value, (str, bytes)):
        raise TypeError(f"a key or set member of the type {type(value).__name__} has no value")
    return repr(value)


def _packed(pieces: list[Piece]) -> list[Piece]:
    """All the numbers as one array, and the keys, shapes and texts as one text."""
    arrays = [piece.content for piece in pieces if piece.kind == "array"]
    if all(isinstance(content, list) for content in arrays):
        joined = list(chain.from_iterable(arrays))
    else:
        numpy = sys.modules["numpy"]
        joined = numpy.concatenate([numpy.ravel(content) for content in arrays])
    row = pieces[0].shape
    if all(p[:2] == (f"[{i}]", "array") and p.shape == row for i, p in enumerate(pieces)):
        return [Piece("", "array", joined, (len(pieces), *row))]
    outline = "\n".join(
        f"{piece.name} {piece.shape if piece.kind == 'array' else repr(piece.content)}"
        for piece in pieces
        if piece.kind not in _PROBLEMS
    )
    return [
        Piece("(its keys, shapes and texts)", "text", outline),
        Piece("(its numbers)", "array", joined, (len(joined),)),
        *{piece.kind: piece for piece in pieces if piece.kind in _PROBLEMS}.values(),
    ]


def _write(piece: Piece, folder: str, index: int) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": piece.name, "kind": piece.kind}
    if piece.kind in _PROBLEMS:
        return {**entry, "reason": piece.content}
    entry["file"] = f"{index}.{'npy' if piece.kind == 'array' else piece.kind}"
    with open(os.path.join(folder, entry["file"]), "wb") as file:
        if piece.kind == "text":
            file.write(piece.content.encode("utf-8", "backslashreplace"))
        elif piece.kind == "bytes":
            file.write(piece.content)
        elif isinstance(piece.content, list):
            file.write(_npy(piece.content, piece.shape))
        else:
            sys.modules["numpy"].save(file, piece.content.reshape(piece.shape), allow_pickle=False)
    flags = {"unrelated": piece.unrelated, "label": piece.label}
    return {**entry, **{name: flag for name, flag in flags.items() if flag}}


def _npy(values: list[Any], shape: tuple[int, ...]) -> bytes:
    """A .npy file, made without NumPy."""
    types = set(map(type, values))
    if complex in types:
        dtype, code = "c16", "d"
        values = [component for value in values for component in (value.real, value.imag)]
    elif types == {bool}:
        dtype, code = "b1", "B"
    elif float in types or not values or (min(values) < 0 and max(values) >= 2**63):
        dtype, code = "f8", "d"
    else:
        dtype, code = ("i8", "q") if max(values) < 2**63 else ("u8", "Q")
    order = "<" if sys.byteorder == "little" else ">"
    header = repr({"descr": order + dtype, "fortran_order": False, "shape": shape})
    # The format asks for the data to start at a multiple of 64 bytes.
    header += " " * (-(len(header) + 11) % 64) + "\n"
    start = b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header.encode()
    return start + array.array(code, values).tobytes()
