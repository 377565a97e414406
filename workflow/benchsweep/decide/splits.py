"""Warnings for a comparison that compares less than its author will think."""

import numpy as np

from benchsweep.config.sections import Compare
from benchsweep.decide import groups
from benchsweep.decide.entries import Entries
from benchsweep.decide.labels import candidate_label
from benchsweep.decide.metrics import units_by_metric
from benchsweep.decide.parameters import Parameters
from benchsweep.formats.arrays import Ints, Mask, group_count, group_ids
from benchsweep.tables.model import Tables
from benchsweep.wording import count, point


def no_comparison_warning(tables: Tables) -> list[str]:
    parameters = Parameters.of(tables)
    if not any(units_by_metric(tables.summary).values()):
        return []
    varying = parameters.varying()
    if not varying:
        return [
            "There are no winners, since no parameter varies. To get them, give a parameter "
            "several values and name it, as in compare: {among: [method]}."
        ]
    columns = tables.summary
    # Candidates mostly have names, and problems mostly have sizes.
    likely = min(varying, key=lambda name: columns[name].type != "string")
    return [
        "There are no winners, since the sweep has no `compare`. To get them, say which of "
        f"{', '.join(varying)} make a candidate, as in compare: {{among: [{likely}]}}."
    ]


def split_warnings(entries: Entries, compare: Compare) -> list[str]:
    if not entries.size:
        return []
    # A format's default may well tune over what a log never varies.
    untuned = _untuned(entries) if compare.tune else []
    lonely = _lonely_candidates(entries)
    if compare.tune and compare.per is None and not lonely + untuned:
        untuned = _partly_tuned(entries)
    left_out = _unrelated(entries) + _without_metric(entries)
    return lonely + _nameless(entries) + untuned + left_out


def _lonely_candidates(entries: Entries) -> list[str]:
    among, candidates = entries.roles.among, group_count(entries.candidate)
    if candidates == 1 and among == ["machine"]:
        return [
            "No problem has two candidates, because all series have one machine label. Give each "
            "sweep that was measured elsewhere its own, as in `machine: theirs`."
        ]
    if candidates == 1:
        return [
            f"No problem has two candidates, because {', '.join(among)} never varies. "
            "Add a second value, or name other parameters in among."
        ]
    places = groups.first(entries.place)
    has_rival = groups.sizes(entries.contest[places], entries.contests)[entries.contest] > 1
    met = groups.has(entries.candidate, has_rival, candidates)
    lonely = entries.usable & ~met[entries.candidate]
    if not lonely.any():
        return []
    names = ", ".join(_splitters(entries, lonely, entries.candidate, group_ids([], entries.size)))
    cure = "Add what does not make a problem to among, tune or ignore."
    if not names:
        names, cure = "their parts", "Give the parts the same names."
    if not met.any():
        return [f"No problem has two candidates: they are split by {names}. {cure}"]
    example = candidate_label(entries.keys.row(among, entries.row[lonely.argmax()]))
    number = count(len(np.unique(entries.candidate[lonely])), "candidate")
    return [
        f"Never in a problem with a rival: {number}, such as {example}, split by {names}. {cure}"
    ]


def _nameless(entries: Entries) -> list[str]:
    among = entries.roles.among
    named = np.any([entries.keys[name][entries.row] for name in among], axis=0)
    has_rival = groups.has(entries.contest, named, entries.contests)[entries.contest]
    nameless = np.flatnonzero(entries.usable & ~entries.summed & ~named & has_rival)
    if not len(nameless):
        return []
    example = point(entries.keys.row(entries.parameters[:-1], entries.row[nameless[0]]))
    return [
        f"The candidate {candidate_label({})} stands for {count(len(nameless), 'series')} with no "
        f"{', '.join(among)}{example and f', such as {example}'}. If that is no real candidate, "
        "leave it out with `where`."
    ]


def _untuned(entries: Entries) -> list[str]:
    setting = entries.keys.ids(entries.roles.tune, entries.row)
    pairs = group_count(group_ids([entries.candidate, setting], entries.size))
    if entries.places < entries.size or pairs == group_count(entries.candidate):
        return []
    names = _splitters(entries, entries.usable, setting, entries.candidate)
    if not names:
        return []
    return [
        f"Nothing was tuned: each problem holds one setting of a candidate, as the settings are "
        f"split by {', '.join(names)}. Add what does not make a problem to tune or ignore."
    ]


def _partly_tuned(entries: Entries) -> list[str]:
    """Finds the likes of a block count, which follows from the setting and the problem together."""
    keys, roles = entries.keys, entries.roles
    rows = entries.row[entries.usable]
    chosen, kept = roles.among + roles.tune, list(roles.per)
    points, problems = keys.distinct(chosen + kept, rows), keys.distinct(kept, rows)
    for name in sorted(roles.per, key=lambda name: -keys[name].max()):
        rest = [other for other in kept if other != name]
        if keys[name][rows].all() and keys.distinct(chosen + rest, rows) == points:
            fewer = keys.distinct(rest, rows)
            if fewer < problems:
                kept, problems = rest, fewer
    names = ", ".join(name for name in roles.per if name not in kept)
    if not names:
        return []
    return [
        f"The problems are split by {names}, though no setting was measured at two values of "
        f"that. If it only describes the setting, write ignore: [{names}] under compare. "
        "Otherwise list the problem's parameters under per."
    ]


def _splitters(entries: Entries, lonely: Mask, rival: Ints, within: Ints) -> list[str]:
    """The problem's parameters without which the `lonely` entries would meet another `rival`."""
    keys, rows = entries.keys, entries.problem_row

    def meet(names: list[str]) -> bool:
        group = group_ids([keys.ids(names, rows), entries.part, within], entries.size)
        mixed = groups.has(group, rival != rival[groups.first(group)][group], entries.size)
        return bool((mixed[group] & lonely).any())

    kept: list[str] = []
    if not meet(kept):
        return []
    # The fewer values a parameter has, the likelier it is to be a real part of the problem.
    for name in sorted(entries.roles.per, key=lambda name: keys[name].max()):
        if meet([*kept, name]):
            kept.append(name)
    return [name for name in entries.roles.per if name not in kept]


def _unrelated(entries: Entries) -> list[str]:
    rows = np.flatnonzero(entries.unrelated)
    if not len(rows):
        return []
    points = count(entries.keys.distinct(entries.parameters, rows), "point")
    example = point(entries.keys.row(entries.parameters[:-1], rows[0]))
    return [
        f"Left out of the ranking: {points} with no {', '.join(entries.roles.among)}, such as "
        f"{example}. To have them compete, give them a value with `tags` or `derive`."
    ]


def _without_metric(entries: Entries) -> list[str]:
    points = entries.keys.ids(entries.parameters)
    accounted = np.concatenate([points[entries.row], points[entries.unrelated]])
    absent = int(np.sum(groups.sizes(accounted, group_count(points)) == 0))
    if not absent:
        return []
    return [
        f"Left out of the ranking: {count(absent, 'point')} with no {entries.roles.metric}. "
        "To compare another metric, name it under compare."
    ]
