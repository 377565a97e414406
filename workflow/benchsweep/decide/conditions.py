"""Signs that the measuring itself went badly: a short warm-up, a busy machine, mixed hardware."""

from typing import Any

import numpy as np

from benchsweep.columns import USABLE_STATUSES
from benchsweep.decide import groups
from benchsweep.decide.launches import Launches
from benchsweep.decide.notes import Texts, percent
from benchsweep.decide.standings import Standings
from benchsweep.formats.arrays import group_ids
from benchsweep.tables.keys import Keys
from benchsweep.tables.model import Tables
from benchsweep.wording import count, point

_SPEED_UP = 0.05
_FEWEST_ITERATIONS = 6
# On a noisy machine, three launches in five agree by chance too often.
_AGREEMENT = 0.65
# Other work matters from half a core on a small machine, and from a tenth of a large one.
_BUSY_CORES, _BUSY_SHARE = 0.5, 0.1
# The load average lags, and includes this workflow's own start, so it must be higher to count.
_BUSY_LOAD_SHARE = 0.75


def warm_up_warnings(tables: Tables, launches: Launches) -> list[str]:
    """Finds series in which most launches start their steady iterations slower than they end."""
    keys, series = Keys(tables.summary), tables.summary.num_rows
    launch_count = groups.sizes(launches.row, series)
    resolution = tables.summary["printed_step"].fill_null(0).to_numpy()
    excess = np.zeros(len(launches.row))
    for which, passes in groups.matrices(launches.steady, launches.lengths):
        length, row = passes.shape[1], launches.row[which]
        if length < _FEWEST_ITERATIONS:
            continue
        early, late = passes[:, : -(-length // 4)], passes[:, -(length // 2) :]
        start, end = groups.row_medians(early), groups.row_medians(late)
        # With few launches to agree, the early and the late iterations may not even overlap.
        bar = np.where(launch_count[row] < 3, late.max(axis=1), end) + resolution[row]
        falling = (early.min(axis=1) > bar) & (start > end * (1 + _SPEED_UP)) & (end > 0)
        excess[which[falling]] = start[falling] / end[falling] - 1

    mostly = groups.sizes(launches.row[excess > 0], series) > _AGREEMENT * launch_count
    found = mostly & keys.holds("unit", "s") & keys.holds("status", *USABLE_STATUSES)
    if not found.any():
        return []
    typical = np.where(found, groups.medians(excess, launch_count), 0)
    worst = int(typical.argmax())
    example = point(keys.row([*tables.info.parameters, "part"], worst)).removesuffix(" part=total")
    return [
        f"Still speeding up after the warm-up: {count(int(found.sum()), 'series')}. In {example}, "
        f"the first steady iterations take {percent(typical[worst])} longer than the last. "
        "Raise `warmup`, or have the program warm up for longer."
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


def hardware_notes(tables: Tables, launches: Launches, standings: Standings) -> Texts:
    """For each contest, the CPU or GPU models that it mixes under one machine label."""
    entries, seen, used = standings.entries, standings.seen, standings.evidence.used
    sittings = {sitting["id"]: sitting for sitting in tables.info.sittings}
    facts = [sittings.get(name, {}) for name in launches.sitting_names]
    notes = np.full(entries.contests, "", object)
    for kind, models in (
        ("GPU", [" + ".join(sorted(set(fact.get("gpus") or []))) for fact in facts]),
        ("CPU", [fact.get("cpu") or "" for fact in facts]),
    ):
        names, code = np.unique(["", *models], return_inverse=True)
        if len(names) <= 2:
            continue
        model = code[1:][seen.sitting]
        entry, model = seen.entry[used & (model > 0)], model[used & (model > 0)]
        contest = entries.contest[entry]
        label = group_ids([contest, entries.keys["machine"][entries.row[entry]]], len(entry))
        other = groups.largest(label, model, len(entry))[label]
        example = groups.first(contest, np.flatnonzero(model != other), entries.contests)
        mixed, example = example >= 0, example[example >= 0]
        spelt = names.astype(object)
        notes[mixed] = (
            f"The launches come from different {kind} models under one machine label ("
            + spelt[model[example]]
            + "; "
            + spelt[other[example]]
            + "), so this may compare hardware. Give each model its own `machine`."
        )
    return notes
