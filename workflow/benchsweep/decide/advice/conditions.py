"""Signs that the measuring itself went badly: a short warm-up, a busy machine, mixed hardware."""

from typing import Any

import numpy as np
import pandas as pd

from benchsweep.columns import USABLE_STATUSES
from benchsweep.decide.contests.launches import SeriesLaunches
from benchsweep.decide.frames import Texts
from benchsweep.decide.inference import statistics
from benchsweep.decide.inference.standings import Standings
from benchsweep.tables.model import Tables
from benchsweep.wording import count, point, precise_percent, quantity

_SPEED_UP = 0.05
_FEWEST_ITERATIONS = 6
# On a noisy machine, three launches in five agree by chance too often.
_AGREEMENT = 0.65
# Other work matters from half a core on a small machine, and from a tenth of a large one.
_BUSY_CORES, _BUSY_SHARE = 0.5, 0.1
# The load average lags, and includes this workflow's own start, so it must be higher to count.
_BUSY_LOAD_SHARE = 0.75
# An empty loop takes about this long a pass, in seconds. So may real work, but not beside rivals
# that take this many times as long.
_ONE_CYCLE, _FAR_SLOWER = 5e-10, 200


def warm_up_warnings(tables: Tables, launches: SeriesLaunches) -> list[str]:
    """Finds series in which most launches start their steady iterations slower than they end."""
    summary, series = tables.summary, tables.summary.num_rows
    launch_count = np.bincount(launches.row, minlength=series)
    resolution = summary["printed_step"].fill_null(0).to_numpy()
    excess = np.zeros(len(launches.row))
    for which, passes in statistics.matrices(
        launches.steady.flatten().to_numpy(), launches.lengths
    ):
        length, row = passes.shape[1], launches.row[which]
        if length < _FEWEST_ITERATIONS:
            continue
        early, late = passes[:, : -(-length // 4)], passes[:, -(length // 2) :]
        start, end = np.median(early, axis=1), np.median(late, axis=1)
        # With few launches to agree, the early and the late iterations may not even overlap.
        bar = np.where(launch_count[row] < 3, late.max(axis=1), end) + resolution[row]
        falling = (early.min(axis=1) > bar) & (start > end * (1 + _SPEED_UP)) & (end > 0)
        excess[which[falling]] = start[falling] / end[falling] - 1

    mostly = np.bincount(launches.row[excess > 0], minlength=series) > _AGREEMENT * launch_count
    found = mostly & summary["unit"].to_pandas().eq("s").to_numpy()
    found &= summary["status"].to_pandas().isin(USABLE_STATUSES).to_numpy()
    if not found.any():
        return []
    typical = np.where(found, statistics.medians(excess, launch_count), 0)
    worst = int(typical.argmax())
    (values,) = summary.select([*tables.info.parameters, "part"]).slice(worst, 1).to_pylist()
    example = point(values).removesuffix(" part=total")
    return [
        f"Still speeding up after the warm-up: {count(int(found.sum()), 'series')}. In {example}, "
        f"the first steady iterations take {precise_percent(typical[worst])} longer than the last. "
        "Raise `warmup`, or have the program warm up for longer."
    ]


def no_time_warnings(standings: Standings) -> list[str]:
    """Finds candidates that seem to do nothing, where a rival takes real time."""
    lineup, value = standings.lineup, standings.value
    slowest = lineup.largest(np.nan_to_num(value))[lineup.contest]
    is_time = lineup.catalogue.holds("unit", "s")[lineup.row]
    found = np.flatnonzero(is_time & (value < _ONE_CYCLE) & (slowest > _FAR_SLOWER * _ONE_CYCLE))
    if not len(found):
        return []
    first, number = found[0], count(len(found), "result")
    return [
        f"A time of {'0' if value[first] == 0 else 'next to 0'}: {number}. "
        f"{lineup.describe_candidate(first)} takes {quantity(value[first], 's')} in "
        f"{lineup.describe_contest(first)}, and a rival {quantity(slowest[first], 's')}. The work "
        "or the timer is probably gone: check that the compiler keeps the work, and that the "
        "clock and the log have digits enough."
    ]


def _busyness(sitting: dict[str, Any]) -> str | None:
    cores = sitting.get("cores") or 1
    if (busy := sitting.get("busy_cores")) is not None:
        is_busy = busy >= max(_BUSY_CORES, _BUSY_SHARE * cores)
        return f"other programs kept {busy:.1f} of {count(cores, 'core')} busy" if is_busy else None
    load = sitting.get("load") or 0
    if sitting.get("cores") and load >= max(1, _BUSY_LOAD_SHARE * cores):
        return f"the load average was {load:.1f} on {count(cores, 'core')}"
    return None


def busy_warnings(tables: Tables) -> list[str]:
    busy = [(sitting, why) for sitting in tables.info.sittings if (why := _busyness(sitting))]
    if not busy:
        return []
    sitting, why = busy[0]
    return [
        f"The machine was busy in {count(len(busy), 'sitting')}: on "
        f"{sitting.get('host') or 'its host'}, {why}. Times may be too long and noisy. "
        "To measure again when it is quiet, set those launches aside with `benchsweep forget`."
    ]


def hardware_notes(tables: Tables, launches: SeriesLaunches, standings: Standings) -> Texts:
    """For each contest, the CPU or GPU models that it mixes under one machine label."""
    lineup, seen, used = standings.lineup, standings.seen, standings.evidence.used
    sittings = {sitting["id"]: sitting for sitting in tables.info.sittings}
    facts = [sittings.get(name, {}) for name in launches.sitting_names]
    notes = np.full(lineup.contests, "", object)
    for kind, models in (
        ("GPU", [" + ".join(sorted(set(fact.get("gpus") or []))) for fact in facts]),
        ("CPU", [fact.get("cpu") or "" for fact in facts]),
    ):
        names, code = np.unique(["", *models], return_inverse=True)
        if len(names) <= 2:
            continue
        runs = pd.DataFrame(
            {
                "contest": lineup.contest[seen.entrant],
                "label": lineup.catalogue.series["machine"].array.codes[lineup.row[seen.entrant]],
                "model": code[1:][seen.sitting],
            }
        )
        runs = runs[used & (runs["model"] > 0)]
        spans = runs.groupby(["contest", "label"])["model"].agg(["min", "max"])
        for (contest, _), one, other in spans[spans["min"] < spans["max"]].itertuples():
            notes[contest] = (
                f"The launches come from different {kind} models under one machine label "
                f"({names[one]}; {names[other]}), so this may compare hardware. Give each model "
                "its own `machine`."
            )
    return notes
