"""What a candidate is called in tables, figures and messages."""

from collections.abc import Mapping

from benchsweep.wording import scalar


def candidate_label(values: Mapping[str, object]) -> str:
    """`naive`, or `blocked simd=true`, from a candidate's `among` parameters in their order.

    Among several parameters a bare number or boolean would say nothing, so it keeps its name.
    """
    words = [
        scalar(value) if isinstance(value, str) or len(values) == 1 else f"{name}={scalar(value)}"
        for name, value in values.items()
        if value is not None
    ]
    return " ".join(words) if words else "(none)"
