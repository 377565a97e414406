"""Which of Google Benchmark's rows are the repetitions and aggregates of one measurement."""

import re
from itertools import groupby

from benchsweep.formats.readers.gbench.rows import Row
from benchsweep.formats.results import Results

_STATISTICS = ("mean", "median", "stddev", "cv")
_ENDS_AS_A_RUN = re.compile(r"[/:]-?[0-9]++$|/(?:real|manual|process)_time$")
# Without aggregates to confirm them, repetitions must agree this well.
_ALIKE = 1.5
_UNCONFIRMED = (
    "Rows with one name are read as repetitions, though no mean follows them. If they are "
    "different benchmarks, give them different names."
)


def measurements(rows: list[Row], results: Results) -> list[list[Row]]:
    """Two benchmarks may have one name. The rows of each are printed together."""
    _mark_aggregates(rows)
    found: list[list[Row]] = []
    for _, together in groupby(rows, lambda row: (row.launch, row.name, row.family)):
        named = list(together)
        is_confirmed = any(row.aggregate for row in named)
        found.append(named[:1])
        for row in named[1:]:
            if _continues(found[-1], row, is_confirmed, results):
                found[-1].append(row)
            else:
                found.append([row])
    return found


def _continues(earlier: list[Row], row: Row, is_confirmed: bool, results: Results) -> bool:
    last = earlier[-1]
    if row.aggregate:
        return all(each.aggregate != row.aggregate for each in earlier[-9:])
    if last.aggregate or row.repeats is not None:
        return not last.aggregate and bool(row.repeats)
    if row.status != "ok" or last.status != "ok":
        return True
    least, most = sorted((row.times["time"], last.times["time"]))
    is_alike = row.unit == last.unit and most <= _ALIKE * least
    # All repetitions run as many iterations as the first.
    if is_confirmed:
        return is_alike or row.iterations == last.iterations
    if is_alike:
        results.warn(_UNCONFIRMED, row.line)
    return is_alike


def _mark_aggregates(rows: list[Row]) -> None:
    """Where only a suffix tells, `find_mean` may be an aggregate or a benchmark of its own."""
    opener: Row | None = None
    names = [row.name for row in rows]
    for at, row in enumerate(rows):
        if row.aggregate is not None or row.status != "ok":
            continue
        stem, _, suffix = row.name.rpartition("_")
        if (
            opener
            and row.name.startswith(f"{opener.name}_")
            and row.iterations == opener.iterations
        ):
            row.name, row.aggregate = opener.name, row.name[len(opener.name) + 1 :]
        elif suffix in _STATISTICS and (
            _ENDS_AS_A_RUN.search(stem)
            or names[max(at - 2, 0) : at] == [stem, stem]
            or _has_sibling(row, stem, rows[at + 1 : at + 2])
        ):
            row.name, row.aggregate, opener = stem, suffix, row
        else:
            opener = None


def _has_sibling(row: Row, stem: str, following: list[Row]) -> bool:
    siblings = {f"{stem}_{statistic}" for statistic in _STATISTICS} - {row.name}
    return any(other.name in siblings and other.iterations == row.iterations for other in following)
