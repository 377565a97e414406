"""How often a loop runs, as far as its plan tells."""

import math
import re
from fractions import Fraction
from itertools import takewhile

from benchsweep.systemds.explain import PlanNode
from benchsweep.systemds.refusal import Refusal

_SETS_BOUND = re.compile(r" __pred\b")
_LITERAL_BOUND = re.compile(
    r"CP assignvar (-?\d{1,30}(?:\.\d{0,30})?(?:E-?\d{1,2})?)\.SCALAR\.\w+\.true __pred\b.*", re.I
)


def count_passes(loop: PlanNode) -> int | None:
    """None unless the start, the end and the step are all literals."""
    header = takewhile(lambda node: not node.is_block, loop.children)
    bounds = [_LITERAL_BOUND.fullmatch(n.text) for n in header if _SETS_BOUND.search(n.text)]
    # Exact fractions, since 0.3 / 0.1 falls short of 3 in floating point.
    literals = [Fraction(bound[1]) for bound in bounds if bound]
    if loop.kind == "WHILE" or len(literals) != 3:
        return None
    start, end, step = literals
    if step == 0:
        raise Refusal("this loop's step is 0, so its time is infinite. Correct the script.")
    return max(0, math.floor((end - start) / step) + 1)
