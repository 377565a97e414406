"""One answer against the reference's: their pieces are paired, and each pair is compared."""

import math
from dataclasses import dataclass, field, replace
from enum import Enum

from benchsweep.verify.arrays import (
    Tolerance,
    array_difference,
    comparable_statistics,
    hides_small_values,
)
from benchsweep.verify.pieces import Piece, statistics_of
from benchsweep.verify.statistics import REAL

_NUMERIC = ("array", "statistics")
_NOUNS = {"array": "numbers", "statistics": "numbers", "text": "text", "bytes": "bytes"}


class Doubt(Enum):
    """Why a check says less than it might. The value is the warning, with its cure."""

    UNCHECKABLE = (
        "An answer that cannot be checked in full, and may win though wrong: {points}. At "
        "{example}. Give arrays, numbers, text or bytes, or containers of those."
    )
    NO_STATISTICS = (
        "A statistic.csv lacks what `verify` compares: {points}. At {example}. Write those "
        "columns, or list the ones that it has under verify.statistics."
    )
    STATISTICS_ONLY = (
        "Checked by statistics alone, which a transposed or shuffled answer passes: {points}. At "
        "{example}. Write .npy files, or add md5 to verify.statistics."
    )
    LABELS = (
        "Labels were not compared, since only one of two answers has them: {points}. At {example}. "
        "Return the same kind of table from both. If one was stored without its labels by an "
        "earlier benchsweep, `benchsweep forget` that point."
    )
    NAN = (
        "An answer has NaN values, just as its reference has: {points}. At {example}. Check that "
        "the reference is right."
    )
    LOOSE = (
        "A quarter of the reference's values are smaller than the tolerance, so an error in those "
        "would pass: {points}. At {example}. If they matter, lower verify.rtol and verify.atol, or "
        "give values of very different sizes as separate arrays."
    )


@dataclass
class Judgement:
    #: What differs, as a phrase. None where nothing is known to.
    difference: str | None = None
    #: False where some piece could not be compared at all.
    complete: bool = True
    #: Each doubt, with a phrase on where it arose.
    doubts: dict[Doubt, str] = field(default_factory=dict)


def unfit_as_reference(pieces: list[Piece]) -> str | None:
    """Why nothing can be checked against these pieces, as a phrase with the cure."""
    if not pieces:
        return (
            "gave no answer. A function's callable must return its result, and a command must "
            "write .npy files or a statistic.csv into {out}"
        )
    unreadable = [piece for piece in pieces if "reason" in piece]
    if unreadable == pieces or any(piece["kind"] == "damaged" for piece in unreadable):
        return f"gave no usable answer: {_named(unreadable[0], unreadable[0]['reason'])}"
    if all(map(_is_all_nan, pieces)):
        return "gave nothing but NaN. Mend it, or name another reference"
    return None


def _is_all_nan(piece: Piece) -> bool:
    known = statistics_of(piece)
    if "nan count" in known:
        return bool(0 < known["nan count"] == math.prod(piece["shape"]))
    reals = [known[name] for name in REAL if name in known]
    return bool(reals) and all(map(math.isnan, reals))


def judge(answer: list[Piece], reference: list[Piece], tolerance: Tolerance) -> Judgement:
    if not answer:
        return Judgement("it gave no answer")
    for piece in answer:
        if piece["kind"] == "damaged":
            return Judgement(_named(piece, piece["reason"]))
    if all(piece["kind"] != "unsupported" for piece in reference):
        for piece in answer:
            if piece["kind"] == "unsupported":
                return Judgement(_unlike_reference(piece))
    judgement = Judgement()
    for piece in answer + reference:
        if piece["kind"] == "unsupported":
            judgement.complete = False
            judgement.doubts.setdefault(Doubt.UNCHECKABLE, _named(piece, piece["reason"]))
    pairs = _paired(answer, reference)
    if pairs is None and judgement.complete:
        return Judgement(_outline_difference(answer, reference))
    for ours, theirs in pairs or []:
        if theirs["kind"] == "unsupported":
            continue
        if difference := _difference(ours, theirs, tolerance):
            return Judgement(_named(ours, difference))
        if theirs["kind"] in _NUMERIC:
            _add_doubts(judgement, ours, theirs, tolerance)
    _judge_labels(judgement, answer, reference, tolerance)
    return judgement


def _judge_labels(
    judgement: Judgement, answer: list[Piece], reference: list[Piece], tolerance: Tolerance
) -> None:
    ours, theirs = (_by_name(pieces[0].get("labels", [])) for pieces in (answer, reference))
    for name, piece in (ours | theirs).items():
        if name not in ours or name not in theirs:
            if piece["label"] == "telling":
                whose = "it" if name in ours else "the reference"
                judgement.doubts.setdefault(Doubt.LABELS, f"only {whose} has {name}")
        elif difference := _difference(ours[name], piece, replace(tolerance, statistics=())):
            judgement.difference = _named(piece, difference)
            return


def _named(piece: Piece, phrase: str) -> str:
    return f"in {piece['name']}, {phrase}" if piece["name"] else phrase


def _unlike_reference(piece: Piece) -> str:
    """What cannot be shown to be right may not win against answers that can."""
    cure = "so it cannot be compared. Give it in the same form as the reference"
    return _named(piece, f"{piece['reason']}, {cure}")


def _by_name(pieces: list[Piece]) -> dict[str, Piece]:
    return {piece["name"]: piece for piece in pieces if not piece.get("stacked")}


def _paired(answer: list[Piece], reference: list[Piece]) -> list[tuple[Piece, Piece]] | None:
    """None where the answers are not made of the same pieces."""
    ours, theirs = _by_name(answer), _by_name(reference)
    if ours.keys() == theirs.keys():
        return [(ours[name], piece) for name, piece in theirs.items()]
    # Each candidate may name its only file, or the operators in its statistic.csv, after itself.
    both = [*ours.values(), *theirs.values()]
    only_file = len(both) == 2 and any(piece["name"].endswith(".npy") for piece in both)
    has_rows = any(piece["kind"] == "statistics" for piece in both)
    if len(ours) == len(theirs) and (only_file or has_rows):
        return list(zip(ours.values(), theirs.values(), strict=True))
    # One is a matrix, and the other a sequence of its rows.
    if answer[-1]["name"] == reference[-1]["name"] == "":
        return [(answer[-1], reference[-1])]
    return None


def _outline_difference(answer: list[Piece], reference: list[Piece]) -> str:
    def listed(names: list[str]) -> str:
        if names == [""]:
            return "a single piece"
        more = f" and {len(names) - 4:,} more" if len(names) > 4 else ""
        return ", ".join(names[:4]) + more

    ours, theirs = _by_name(answer), _by_name(reference)
    extra = [name for name in ours if name not in theirs]
    missing = [name for name in theirs if name not in ours]
    if extra and missing:
        return f"it has {listed(extra)} where the reference has {listed(missing)}"
    return f"it lacks {listed(missing)}" if missing else f"it also has {listed(extra)}"


def _difference(ours: Piece, theirs: Piece, tolerance: Tolerance) -> str | None:
    if ours["kind"] == "unsupported":
        return _unlike_reference(ours | {"name": ""})
    if _NOUNS[ours["kind"]] != _NOUNS[theirs["kind"]]:
        starts = f" ({ours['starts']!r})" if "starts" in ours else ""
        return f"it is {_NOUNS[ours['kind']]}{starts}, not {_NOUNS[theirs['kind']]}"
    if theirs["kind"] in _NUMERIC:
        return array_difference(ours, theirs, tolerance)
    if ours["statistics"] == theirs["statistics"]:
        return None
    if ours["starts"] != theirs["starts"]:
        return f"it is {ours['starts']!r}, not {theirs['starts']!r}"
    return (
        f"it differs somewhere after {ours['starts']!r}, and has {ours['size']:,} bytes where the "
        f"reference has {theirs['size']:,}"
    )


def _add_doubts(judgement: Judgement, ours: Piece, theirs: Piece, tolerance: Tolerance) -> None:
    def doubt(kind: Doubt, phrase: str) -> None:
        judgement.doubts.setdefault(kind, _named(ours, phrase))

    if nans := theirs["statistics"].get("nan count"):
        doubt(Doubt.NAN, f"{nans:,} of {math.prod(theirs['shape']):,} are NaN")
    if ours["kind"] == theirs["kind"] == "array":
        if hides_small_values(theirs, tolerance):
            allowed = tolerance.of(theirs["projection"]["largest"])
            doubt(Doubt.LOOSE, f"the tolerance is {allowed:.2g}")
        return
    length = math.prod(theirs["shape"])
    shared = comparable_statistics(ours, theirs, tolerance)
    if length and (missing := [name for name in tolerance.statistics if name not in shared]):
        doubt(Doubt.NO_STATISTICS, f"there is no {', '.join(missing)}")
    if length and not shared:
        judgement.complete = False
    if length > 1 and "md5" not in shared:
        doubt(Doubt.STATISTICS_ONLY, f"{length:,} elements are compared by {len(shared)} numbers")
