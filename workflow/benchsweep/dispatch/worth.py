"""Fits a selector, and finds what it is worth on problems that it has not seen."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from benchsweep import wording
from benchsweep.config.sections import Dispatch
from benchsweep.decide.frames import Floats, Ints
from benchsweep.decide.labels import candidate_label
from benchsweep.dispatch.exports import picker
from benchsweep.dispatch.fitting import fit
from benchsweep.dispatch.permits import Permits
from benchsweep.dispatch.selector import Selector
from benchsweep.dispatch.slowdowns import Slowdowns
from benchsweep.errors import UserError

_FOLDS, _LEAVE_ONE_OUT_UP_TO = 10, 30


def judged_selector(
    data: Slowdowns, wanted: Dispatch, margin: float, permits: Permits
) -> tuple[Selector, pa.Table]:
    """With a row for each problem: its winner, the pick, and how much slower that is."""
    if not data.candidates:
        raise UserError(
            "no candidate is usable and right, so nothing can be picked.", ("dispatch",)
        )

    def fitted(part: Slowdowns) -> Selector:
        return fit(part, margin, wanted.max_candidates, permits)

    selector = fitted(data)
    selector.name = wanted.name
    is_solved = ~np.isnan(data.logs).all(axis=1)
    logs, own = data.logs[is_solved], _picked(selector, data)
    left_out = _cross_validated(data, fitted) if len(logs) > 1 else own * np.nan
    if len(unserved := np.flatnonzero(is_solved & np.isnan(own))):
        raise UserError(
            f"no {wording.count(len(selector.candidates), 'candidate')} were found that between "
            f"them work in every problem: {_problem(data, unserved[0])} is left. "
            "Raise max_candidates.",
            ("dispatch", "max_candidates"),
        )
    selector.problems, selector.fitted_slowdown = len(logs), _mean(own[is_solved])
    if not np.isnan(totals := logs.sum(axis=0)).all():
        single = int(np.nanargmin(totals))
        selector.single_candidate = data.candidates[single]
        selector.single_slowdown = _mean(logs[:, single])
    if len(logs) > 1:
        unseen = left_out[is_solved]
        selector.unusable_picks = int(np.isnan(unseen).sum())
        # Leaving those out would flatter, so each counts as its problem's slowest candidate.
        unseen = np.where(np.isnan(unseen), np.nanmax(logs, axis=1), unseen)
        selector.slowdown, selector.worst_slowdown = _mean(unseen), float(np.exp(unseen.max()))
    if len(hopeless := np.flatnonzero(~is_solved)):
        selector.warnings.append(
            f"The selector picks nothing around {wording.count(len(hopeless), 'problem')} where "
            f"no candidate is usable, such as {_problem(data, hopeless[0])}."
        )
    selector.warnings += [
        f"The selector cannot test `{clause}`, so check that yourself in a problem that was "
        "not measured."
        for clause in sorted(permits.guards.left_out)
    ]
    return selector, _picks_table(selector, data, own, left_out)


def _picks_table(selector: Selector, data: Slowdowns, own: Floats, left_out: Floats) -> pa.Table:
    labels = list(map(candidate_label, data.candidates))
    is_solved = ~np.isnan(data.logs).all(axis=1)
    winners = np.nan_to_num(data.logs, nan=np.inf).argmin(axis=1)
    picks = _columns(selector, data)
    columns = {
        "winner": pa.array(labels).take(pa.array(winners, mask=~is_solved)),
        "pick": pa.array(labels).take(pa.array(picks, mask=picks < 0)),
        "slowdown": pa.array(np.exp(own), from_pandas=True),
        "unseen_slowdown": pa.array(np.exp(left_out), from_pandas=True),
    }
    params = {name: data.problems[name] for name in data.problems.column_names}
    return pa.table(params | {f"picks_{k}" if k in params else k: it for k, it in columns.items()})


def _cross_validated(data: Slowdowns, fitted: Callable[[Slowdowns], Selector]) -> Floats:
    size = len(data.logs)
    fold = np.random.default_rng(0).permutation(size)
    fold %= size if size <= _LEAVE_ONE_OUT_UP_TO else _FOLDS
    logs = np.empty(size)
    for number in range(fold.max() + 1):
        selector = fitted(data.only(np.flatnonzero(fold != number)))
        logs[fold == number] = _picked(selector, data.only(np.flatnonzero(fold == number)))
    return logs


def _columns(selector: Selector, data: Slowdowns) -> Ints:
    """Its pick in each problem, as a column of `data`; -1 for none."""
    pick = picker(selector)
    columns = [*map(data.candidates.index, selector.candidates), -1]
    return np.array([columns[pick(problem)] for problem in data.problems.to_pylist() or [{}]])


def _picked(selector: Selector, data: Slowdowns) -> Floats:
    """The logarithm of its slowdown in each problem; NaN where its pick is not usable."""
    picks = _columns(selector, data)
    return np.where(picks >= 0, data.logs[np.arange(len(picks)), picks], np.nan)


def _mean(logs: Floats) -> float:
    return float(np.exp(logs.mean()))


def _problem(data: Slowdowns, row: int) -> str:
    return wording.point(data.problems.slice(row, 1).to_pylist()[0])
