"""Signs in a function's answers that its timed calls do not do the work of the first."""

import filecmp
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchsweep.verify.answers import describe_folder, pieces_of
from benchsweep.verify.arrays import Tolerance
from benchsweep.verify.judge import judge, unfit_as_reference

USE_PREPARE = (
    "Return `(prepare, call)`: `prepare()` runs untimed before each call, and gives it fresh input."
)
_DIFFERS = (
    "A later call's answer differs from the first call's, which is the only one that `verify` "
    "checks. That is harmless if it is random, but not if a call changes its input. " + USE_PREPARE
)
_LAZY = (
    "A callable returns something lazy, such as a generator, whose work is not timed. "
    "Have it return the values."
)
# Threads may add in another order at each call. The sweep's own tolerance is no part of a launch.
_TOLERANCE = Tolerance(1e-3, 0.0, ())


def answer_warnings(
    first: dict[str, Any] | None, folder: Path, later: Sequence[Path]
) -> Iterator[str]:
    """`first` describes `folder`, and `later` are the folders of later calls."""
    parts = first.get("parts", {}) if first else {}
    reasons = (piece.get("reason", "") for pieces in parts.values() for piece in pieces)
    if any(reason.startswith("it is a lazy") for reason in reasons):
        yield _LAZY
    checkable = {part: pieces for part, pieces in parts.items() if not unfit_as_reference(pieces)}
    for other in later:
        if other.exists() and not _same_files(folder / "returned", other / "returned"):
            answer = describe_folder(other)
            pairs = ((pieces_of(answer, part), pieces) for part, pieces in checkable.items())
            if any(ours and judge(ours, theirs, _TOLERANCE).difference for ours, theirs in pairs):
                yield _DIFFERS
                return


def _same_files(one: Path, other: Path) -> bool:
    """Far quicker than describing them."""
    names, others = ({it.relative_to(top) for it in top.glob("*/*")} for top in (one, other))
    # Its cache knows a file by its name, size and time, which the next launch's may share.
    filecmp.clear_cache()
    return names == others and all(filecmp.cmp(one / it, other / it, shallow=False) for it in names)
