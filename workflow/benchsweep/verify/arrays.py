"""How one array of an answer differs from the reference's, judged from what is stored of both."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchsweep.config.sections import Verify
from benchsweep.verify.pieces import Piece, projection_of, statistics_of, values_of
from benchsweep.verify.projection import excess_distance
from benchsweep.verify.statistics import REAL
from benchsweep.verify.tensors import widened
from benchsweep.wording import count

#: Our own float64 sums are rounded too, and not alike by every version of NumPy.
_MIN_RTOL = 1e-13
_DEFAULT_RTOL = Verify.model_fields["rtol"].default
_NONFINITE = {"nan count": "NaN", "positive inf count": "+inf", "negative inf count": "-inf"}
_WHOLE_TYPES = ("int", "uint", "bool")


@dataclass(frozen=True)
class Tolerance:
    rtol: float
    atol: float
    #: Canonical names.
    statistics: tuple[str, ...]

    def of(self, magnitude: Any) -> Any:
        """How far a number may be off, in an array whose values have this magnitude."""
        return self.atol + max(self.rtol, _MIN_RTOL) * magnitude

    def is_exact(self, *dtypes: str) -> bool:
        """Whole numbers are not rounded, so they get no tolerance that was meant for rounding."""
        if all(dtype.startswith(_WHOLE_TYPES) for dtype in dtypes):
            return self.atol < 1 and self.rtol <= _DEFAULT_RTOL
        return self.atol == self.rtol == 0


def array_difference(answer: Piece, reference: Piece, tolerance: Tolerance) -> str | None:
    """A phrase that says what differs and by how much; None where nothing does.

    Either piece may be a row of a statistic.csv, which has no projection.
    """
    if answer["shape"] != reference["shape"]:
        return f"its shape is {tuple(answer['shape'])}, not {tuple(reference['shape'])}"
    projected = answer["kind"] == reference["kind"] == "array"
    if projected and _same_bytes(answer, reference):
        return None
    ours, theirs = statistics_of(answer), statistics_of(reference)
    if found := _nonfinite_difference(ours, theirs):
        return found
    exact = tolerance.is_exact(answer["dtype"], reference["dtype"])
    in_elements = _element_difference(answer, reference, tolerance, exact) if projected else None
    # A single number's statistics would only repeat it.
    if in_elements and math.prod(answer["shape"]) == 1:
        return in_elements
    shared = comparable_statistics(answer, reference, tolerance)
    for name in shared:
        allowed = _allowed(name, answer, reference, tolerance)
        if found := _statistic_difference(name, ours[name], theirs[name], allowed):
            if name == "md5" and answer["dtype"] != reference["dtype"]:
                found += f", since its type is {answer['dtype']}, not {reference['dtype']}"
            return f"{in_elements}; {found}" if in_elements else found
    if in_elements and in_elements.startswith("its elements") and "l2norm" in shared:
        return f"{in_elements}, though its statistics agree, as with a transposed or shuffled array"
    return in_elements


def comparable_statistics(answer: Piece, reference: Piece, tolerance: Tolerance) -> list[str]:
    names = tolerance.statistics
    if _is_complex(answer) != _is_complex(reference):
        # A complex array's statistics are of magnitudes, and a real one's have signs.
        names = tuple(name for name in names if name in ("count", "l2norm", "md5"))
    ours, theirs = answer["statistics"], reference["statistics"]
    return [name for name in names if None not in (ours.get(name), theirs.get(name))]


def hides_small_values(reference: Piece, tolerance: Tolerance) -> bool:
    """Whether a quarter of the array is so small beside the tolerance that it could be anything."""
    if reference.get("unrelated") or tolerance.is_exact(reference["dtype"]):
        return False
    stored = reference["projection"]
    return "md5" not in tolerance.statistics and 0 < stored["small"] < tolerance.of(
        stored["largest"]
    )


def _is_complex(piece: Piece) -> bool:
    return bool(piece["dtype"].startswith("complex"))


def _same_bytes(answer: Piece, reference: Piece) -> bool:
    same_digest = answer["statistics"]["md5"] == reference["statistics"]["md5"]
    return bool(same_digest and answer["dtype"] == reference["dtype"])


def _nonfinite_difference(ours: dict[str, Any], theirs: dict[str, Any]) -> str | None:
    for name, label in _NONFINITE.items():
        if name in ours and name in theirs and ours[name] != theirs[name]:
            found = count(ours[name], f"{label} value")
            return f"it has {found}, and the reference has {theirs[name]:,}"
    return None


def _element_difference(
    answer: Piece, reference: Piece, tolerance: Tolerance, exact: bool
) -> str | None:
    ours, theirs = projection_of(answer), projection_of(reference)
    if ours.nonfinite != theirs.nonfinite:
        return "its NaN or infinite values are in other places"
    if "values" in reference:
        return _value_difference(answer, reference, tolerance, exact)
    rtol, atol = (0.0, 0.0) if exact else (tolerance.rtol, tolerance.atol)
    length = math.prod(reference["shape"])
    if distance := excess_distance(ours, theirs, length, max(rtol, _MIN_RTOL), atol):
        limit = _limit(0 if exact else distance.allowed)
        if distance.of_one_element:
            return f"at least one element is off by about {distance.found:.2g}, {limit}"
        return f"its elements are off by about {distance.found:.2g} (root mean square), {limit}"
    same_kind = _is_complex(answer) == _is_complex(reference) and (
        answer["dtype"].startswith(_WHOLE_TYPES) == reference["dtype"].startswith(_WHOLE_TYPES)
    )
    if exact and same_kind and ours.checksum != theirs.checksum:
        return f"at least one element is off in its last digits, {_limit(0)}"
    return None


def _value_difference(
    answer: Piece, reference: Piece, tolerance: Tolerance, exact: bool
) -> str | None:
    """A small array's values are stored, so the worst element can be named."""
    ours, theirs = values_of(answer), values_of(reference)
    finite = np.isfinite(theirs)
    with np.errstate(over="ignore", invalid="ignore"):
        # As Python's numbers, whose integers neither round nor wrap.
        gaps = np.abs(np.array(np.subtract(ours, theirs, dtype=object).tolist()) * 1.0)
        own = np.abs(widened(theirs))
        scale = own if reference.get("unrelated") else reference["projection"]["largest"]
        allowed = np.broadcast_to(0.0 if exact else tolerance.of(scale), gaps.shape)
        wrong = finite & (gaps > allowed)
    if not wrong.any():
        return None
    at = int(np.argmax(np.where(wrong, gaps, 0)))
    index = ", ".join(map(str, np.unravel_index(at, reference["shape"])))
    found = _off_by(ours[at].item(), theirs[at].item(), allowed[at])
    if wrong.sum() > 1:
        return f"{wrong.sum()} of its {len(wrong)} elements differ, and [{index}] {found}"
    return f"its element [{index}] {found}" if index else f"it {found}"


def _allowed(name: str, answer: Piece, reference: Piece, tolerance: Tolerance) -> float:
    """How far a statistic can move while each element stays within the tolerance.

    So a mean or minimum near zero is judged by the size of the elements, and not by its own.
    """
    if name not in REAL:
        return 0.0
    theirs, length = statistics_of(reference), math.prod(reference["shape"])
    value = abs(theirs[name])
    if name == "l2norm":
        allowed = tolerance.of(value) + tolerance.atol * (math.sqrt(length) - 1)
    elif "projection" in reference:
        allowed = tolerance.of(reference["projection"]["largest"])
    else:
        rms = theirs.get("l2norm", 0) / math.sqrt(max(length, 1))
        known = (value, rms, abs(theirs.get("max", 0)), abs(theirs.get("min", 0)))
        allowed = tolerance.of(max(filter(math.isfinite, known), default=0))
    return float(allowed + _printing_error(answer, value) + _printing_error(reference, value))


def _printing_error(piece: Piece, value: float) -> float:
    if "digits" not in piece or not 0 < value < math.inf:
        return 0.0
    return float(0.5 * 10.0 ** (math.floor(math.log10(value)) + 1 - piece["digits"]))


def _statistic_difference(name: str, ours: Any, theirs: Any, allowed: float) -> str | None:
    if name not in REAL:
        return None if ours == theirs else f"its {name} is {ours}, not {theirs}"
    if math.isfinite(ours) and math.isfinite(theirs):
        return (
            f"its {name} {_off_by(ours, theirs, allowed)}" if abs(ours - theirs) > allowed else None
        )
    return None if str(ours) == str(theirs) else f"its {name} is {ours:.6g}, not {theirs:.6g}"


def _off_by(ours: complex, theirs: complex, allowed: float) -> str:
    def shown(value: complex, digits: int) -> str:
        return str(value) if isinstance(value, int) else f"{value:.{digits}g}"

    digits = next((n for n in range(6, 17) if shown(ours, n) != shown(theirs, n)), 17)
    gap = math.hypot((ours - theirs).real, (ours - theirs).imag)
    values = f"{shown(ours, digits)}, not {shown(theirs, digits)}"
    return f"is {values} (off by {gap:.2g}, {_limit(allowed)})"


def _limit(allowed: float) -> str:
    return f"where {allowed:.2g} is allowed" if allowed else "where it must be exact"
