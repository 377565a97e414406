"""The series that the summary lacks: the sum of a point's parts, and a crashed point's parts."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from benchsweep.figures.data.frame import Frame, dense_ids, medians

_SERIES = ["part", "metric", "unit"]


class Totals(NamedTuple):
    rows: Frame
    launches: Frame


def add_up(
    summary: Frame, parameters: Sequence[str], per: Sequence[str], launches: Callable[[], Frame]
) -> Totals:
    """Times summed within each launch, for the points whose log has parts and no total."""
    point = [*parameters, "metric"]
    is_total = summary.has("part", "total")
    has_total = summary.match(summary.take(is_total), point) >= 0
    parts = summary.take(summary.has("unit", "s") & ~has_total)
    if not len(parts):
        return Totals(parts, Frame(dict.fromkeys(("id", "launch", "value"), parts["id"])))
    owner = parts.ids(point)

    def summed(values: np.ndarray) -> np.ndarray:
        return np.bincount(owner, values)

    # A failed part comes first, so that the total has its status.
    rows = parts.first_of_each(point, parts["usable"]).with_label("part", "total")
    contests = parts.first_of_each([*per, "metric", "part"])
    needed = np.bincount(contests.ids([*per, "metric"]))[rows.ids([*per, "metric"])]
    usable = summed(parts["usable"]) == needed
    by_launch = _sum_launches(launches(), parts, owner, needed, len(summary))
    value = medians(by_launch["id"] - len(summary), by_launch["value"], len(rows))
    value = np.where(usable, np.where(np.isnan(value), summed(parts["value"]), value), np.nan)

    unknown = np.full(len(rows), np.nan)
    changed = dict.fromkeys(("min", "max", "reported_min", "reported_max"), unknown)
    changed["predicted"] = summed(parts["predicted"])
    if "gflops" in parts.columns:
        flops, moved = (summed(parts[rate] * parts["value"]) for rate in ("gflops", "gbps"))
        changed |= {"gflops": flops / value, "gbps": moved / value}
        changed["arithmetic_intensity"] = flops / moved
        changed["roofline_share"] = changed["predicted"] / value
    ids = len(summary) + np.arange(len(rows))
    return Totals(rows.assign(id=ids, usable=usable, value=value, **changed), by_launch)


def _sum_launches(
    launches: Frame, parts: Frame, owner: np.ndarray, needed: np.ndarray, first_id: int
) -> Frame:
    owner_of = np.full(first_id, -1)
    owner_of[parts["id"]] = owner
    launches = launches.take(owner_of[launches["id"]] >= 0)
    total = owner_of[launches["id"]]
    ids = dense_ids([total, launches["launch"]], len(launches))
    first = np.unique(ids, return_index=True)[1]
    columns = {"id": first_id + total[first], "launch": launches["launch"][first]}
    sums = Frame({**columns, "value": np.bincount(ids, launches["value"])})
    return sums.take(np.bincount(ids) == needed[total[first]])


def spread_failures(summary: Frame, parameters: Sequence[str], per: Sequence[str]) -> Frame:
    """Copies each point that left no log to wherever its results would have been.

    Such a point has one series, `total`, and lacks the parameters that only a log gives.
    """
    spoke = summary["usable"] | summary.has("status", "wrong") | ~summary.has("part", "total")
    is_silent = summary.match(summary.take(spoke), parameters) < 0
    if not is_silent.any() or is_silent.all():
        return summary
    told, silent = summary.take(~is_silent), summary.take(is_silent).first_of_each(parameters)
    from_logs = [name for name in per if not told.has(name, None).any()]
    blanks = {name: silent.has(name, None).astype(np.int64) for name in from_logs}
    pattern = dense_ids(list(blanks.values()), len(silent))
    timed = told.take(told.has("unit", "s") & ~told.has("part", "total"))
    models = told.append(timed.with_label("part", "total"))
    copies = []
    for example in np.unique(pattern, return_index=True)[1]:
        blank = [name for name in from_logs if blanks[name][example]]
        known = [name for name in per if name not in blank] if blank else []
        places = dict(models.first_of_each([*known, *blank, *_SERIES]).groups(known))
        for key, alike in silent.take(pattern == pattern[example]).groups(known):
            if key in places:
                copies.append(_copy(alike, places[key], [*blank, *_SERIES]))
            else:
                copies.append(_copy(alike, models.first_of_each(_SERIES), _SERIES))
    return told.append(*copies)


def _copy(rows: Frame, models: Frame, names: Sequence[str]) -> Frame:
    """Each of `rows` with each model's values of `names`."""
    repeated = rows.take(np.repeat(np.arange(len(rows)), len(models)))
    for name in names:
        repeated = repeated.with_codes(
            name, np.tile(models.codes[name], len(rows)), rows.levels[name]
        )
    return repeated
