"""One plain launch's value, without the tables, which cost more than choosing does.

It knows nothing of `rename` or `where`, so it is used only once the tables have agreed with it.
"""

import math
import statistics
from typing import Any

from benchsweep.config.sections import Verify
from benchsweep.formats.units import base_unit
from benchsweep.tables.records import Records
from benchsweep.verify.answers import pieces_of
from benchsweep.verify.arrays import Tolerance
from benchsweep.verify.judge import judge
from benchsweep.verify.statistics import canonical_names

_FIELDS = ["part", "metric", "unit", "status", "steady", "reported_median", "reported_mean"]


def quick_values(records: Records, metric: str) -> dict[str, float] | None:
    """Each part's value. None if anything is amiss."""
    samples: dict[str, list[float]] = {}
    entries = records.entries.select(_FIELDS).to_pylist()
    for entry in (it for it in entries if it["metric"] == metric):
        unit = base_unit(entry["unit"])
        values = entry["steady"] or [entry["reported_median"] or entry["reported_mean"]]
        if entry["status"] != "ok" or not all(it and 0 < it < math.inf for it in values):
            return None
        samples.setdefault(entry["part"], []).extend(it * unit.times / unit.over for it in values)
    return {part: statistics.median(values) for part, values in samples.items()} or None


def agrees(answer: Any, reference: Any, parts: list[str], verify: Verify) -> bool:
    tolerance = Tolerance(verify.rtol, verify.atol, tuple(canonical_names(verify.statistics)))
    pairs = ((pieces_of(answer, part), pieces_of(reference, part)) for part in parts)
    return not any(right and judge(own, right, tolerance).difference for own, right in pairs)
