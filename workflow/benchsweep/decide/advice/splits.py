"""Warnings for a comparison that compares less than its author will think."""

import numpy as np
import pandas as pd

from benchsweep.config.sections import Compare
from benchsweep.decide.contests.lineup import Lineup
from benchsweep.decide.frames import Ints, Mask, group_numbers
from benchsweep.decide.labels import candidate_label
from benchsweep.decide.metrics import units_by_metric
from benchsweep.decide.parameters import Parameters
from benchsweep.tables.model import Tables
from benchsweep.wording import count

#: How the warnings start that `compare` and `diff` have no use for.
NO_RIVAL = "No problem has two candidates"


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


def split_warnings(lineup: Lineup, compare: Compare) -> list[str]:
    if not lineup.size:
        return []
    # A format's default may well tune over what a log never varies.
    untuned = _untuned(lineup) if compare.tune else []
    lonely = _lonely_candidates(lineup)
    if compare.tune and compare.per is None and not lonely + untuned:
        untuned = _partly_tuned(lineup)
    left_out = _unrelated(lineup) + _without_metric(lineup)
    return lonely + _nameless(lineup) + untuned + left_out


def _lonely_candidates(lineup: Lineup) -> list[str]:
    among, candidates = lineup.roles.among, len(np.unique(lineup.candidate))
    if candidates == 1 and among == ["machine"]:
        return [
            f"{NO_RIVAL}, because all series have one machine label. Give each "
            "sweep that was measured elsewhere its own, as in `machine: theirs`."
        ]
    if candidates == 1:
        return [
            f"{NO_RIVAL}, because {', '.join(among)} never varies. "
            "Add a second value, or name other parameters in among."
        ]
    has_rival = lineup.largest(lineup.place) > lineup.place[lineup.starts]
    met = np.bincount(lineup.candidate, has_rival[lineup.contest]) > 0
    lonely = lineup.usable & ~met[lineup.candidate]
    if not lonely.any():
        return []
    names = ", ".join(_splitters(lineup, lonely, lineup.candidate, 0 * lineup.part))
    cure = "Add what does not make a problem to among, tune or ignore."
    if not names:
        names, cure = "their parts", "Give the parts the same names."
    if not met.any():
        return [f"{NO_RIVAL}: they are split by {names}. {cure}"]
    example = candidate_label(lineup.catalogue.values(among, lineup.row[lonely.argmax()]))
    number = count(len(np.unique(lineup.candidate[lonely])), "candidate")
    return [
        f"Never in a problem with a rival: {number}, such as {example}, split by {names}. {cure}"
    ]


def _nameless(lineup: Lineup) -> list[str]:
    among, catalogue = lineup.roles.among, lineup.catalogue
    named = catalogue.series[among].notna().any(axis=1).to_numpy()[lineup.row]
    has_rival = lineup.largest(named)[lineup.contest]
    nameless = np.flatnonzero(lineup.usable & ~lineup.summed & ~named & has_rival)
    if not len(nameless):
        return []
    example = catalogue.describe(catalogue.parameters[:-1], lineup.row[nameless[0]])
    return [
        f"The candidate {candidate_label({})} stands for {count(len(nameless), 'series')} with no "
        f"{', '.join(among)}{example and f', such as {example}'}. If that is no real candidate, "
        "leave it out with `where`."
    ]


def _untuned(lineup: Lineup) -> list[str]:
    choices, candidates = lineup.entrants[["choice", "candidate"]].nunique()
    if lineup.place[-1] + 1 < lineup.size or choices == candidates:
        return []
    setting = group_numbers(lineup.catalogue.series, lineup.roles.tune)[lineup.row]
    names = _splitters(lineup, lineup.usable, setting, lineup.candidate)
    if not names:
        return []
    return [
        f"Nothing was tuned: each problem holds one setting of a candidate, as the settings are "
        f"split by {', '.join(names)}. Add what does not make a problem to tune or ignore."
    ]


def _partly_tuned(lineup: Lineup) -> list[str]:
    """Finds the likes of a block count, which follows from the setting and the problem together."""
    roles, series = lineup.roles, lineup.catalogue.series.iloc[lineup.row[lineup.usable]]

    def distinct(names: list[str]) -> int:
        return int(group_numbers(series, names).max(initial=-1)) + 1

    chosen, kept = roles.among + roles.tune, list(roles.per)
    points, problems = distinct(chosen + kept), distinct(kept)
    for name in sorted(roles.per, key=lambda name: -len(series[name].cat.categories)):
        rest = [other for other in kept if other != name]
        if series[name].notna().all() and distinct(chosen + rest) == points:
            fewer = distinct(rest)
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


def _splitters(lineup: Lineup, lonely: Mask, rival: Ints, within: Ints) -> list[str]:
    """The problem's parameters without which the `lonely` lineup would meet another `rival`."""
    series, rivals = lineup.catalogue.series, pd.Series(rival)

    def meet(names: list[str]) -> bool:
        keys = [group_numbers(series, names)[lineup.problem_row], lineup.part, within]
        return bool((rivals.groupby(keys).transform("nunique")[lonely] > 1).any())

    kept: list[str] = []
    if not meet(kept):
        return []
    # The fewer values a parameter has, the likelier it is to be a real part of the problem.
    for name in sorted(lineup.roles.per, key=lambda name: len(series[name].cat.categories)):
        if meet([*kept, name]):
            kept.append(name)
    return [name for name in lineup.roles.per if name not in kept]


def _unrelated(lineup: Lineup) -> list[str]:
    catalogue = lineup.catalogue
    rows = np.flatnonzero(catalogue.unrelated)
    if not len(rows):
        return []
    points = count(catalogue.numbers["point"].iloc[rows].nunique(), "point")
    example = catalogue.describe(catalogue.parameters[:-1], rows[0])
    return [
        f"Left out of the ranking: {points} with no {', '.join(lineup.roles.among)}, such as "
        f"{example}. To have them compete, give them a value with `tags` or `derive`."
    ]


def _without_metric(lineup: Lineup) -> list[str]:
    points = lineup.catalogue.numbers["point"][~lineup.catalogue.unrelated]
    absent = points[~points.isin(lineup.entrants["point"])].nunique()
    if not absent:
        return []
    return [
        f"Left out of the ranking: {count(absent, 'point')} with no {lineup.metric}. "
        "To compare another metric, name it under compare."
    ]
