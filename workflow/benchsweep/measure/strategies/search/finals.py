"""Screening flatters the lucky, so the best of each problem are raced with fresh launches."""

from collections.abc import Sequence
from dataclasses import replace

from benchsweep.decide.inference.looks import looks
from benchsweep.decide.unsettled import still_racing
from benchsweep.errors import UserError
from benchsweep.measure.strategies.base import SideBySide, Task
from benchsweep.measure.strategies.search.screening import Screening
from benchsweep.measure.strategies.search.trials import Judge, Requests, Trial, behind, ranked
from benchsweep.search.axes import Configuration
from benchsweep.search.problems import DELEGATES, FINALISTS, RACED_GUESTS
from benchsweep.search.verdict import only_points, with_roles_fixed
from benchsweep.store.ledger import Ledger

#: Beyond this many times the best, one launch is enough to tell that a configuration has lost.
_FAR = 1.5

Fields = list[list[Trial]]


class Finals:
    def __init__(self, screenings: Sequence[Screening], task: Task, judge: Judge) -> None:
        self._screenings, self._task, self._judge = screenings, task, judge
        launches = task.sweep.launches
        self._looks = looks(launches.race) or [launches.max]
        #: The finalists' launches, which the verdict rests on.
        self.launches: Ledger = {}

    def run(self) -> Requests:
        for screening in self._screenings:
            screening.read_all()
        fields = [_finalists(it, ranked(it.trials)) for it in self._screenings]
        if self._task.sweep.dispatch and len(fields) > 1:
            yield from self._exchange(fields)
        while any(fields):
            yield from self._race(fields, self._looks, self.launches)
            # Where all finalists failed after all, the next best take their place.
            fields = [
                [] if self._by_fresh_launches(field, self.launches) else self._next_best(screening)
                for screening, field in zip(self._screenings, fields, strict=True)
            ]

    def _next_best(self, screening: Screening) -> list[Trial]:
        raced = [it for it in screening.trials if it.point.identity in self.launches]
        if self._by_fresh_launches(raced, self.launches):
            return []
        return _finalists(screening, [it for it in ranked(screening.trials) if it not in raced])

    def _exchange(self, fields: Fields) -> Requests:
        """A selector must know how each problem's best do on the others. They join `fields`."""
        heats: Ledger = {}
        yield from self._race(fields, self._looks[:1], heats)
        best = [self._by_fresh_launches(field, heats) for field in fields]
        every = (trial for screening in self._screenings for trial in screening.trials)
        wrong = {trial.configuration for trial in every if trial.status == "wrong"}
        right = ([it.configuration for it in own if it.configuration not in wrong] for own in best)
        delegates = sorted({it for own in right for it in own[:DELEGATES]})
        for screening, field, own in zip(self._screenings, fields, best, strict=True):
            tried = {trial.configuration: trial for trial in screening.trials}
            allowed = list(filter(screening.problem.space.__contains__, delegates))
            screening.trials += [screening.trial(it, None) for it in allowed if it not in tried]
            guests = [trial for trial in screening.trials if trial.configuration in allowed]
            for guest in guests:
                guest.is_delegate = True
                guest.cutoff = guest.cutoff if guest.status != "skipped" else None
            yield from self._judge.launch([it for it in guests if it.value is None])
            screening.read_all()
            near = ranked(guests)[:RACED_GUESTS]
            near = [it for it in near if behind(it.cost, near[0].cost) <= _FAR]
            in_order = [*own, *(it for it in ranked(screening.trials) if it not in own)]
            field[:] = _with_rivals(screening, [*own[:DELEGATES], *near], in_order)

    def _race(self, fields: Fields, counts: Sequence[int], fresh: Ledger) -> Requests:
        seen, done = self._judge.seen, 0
        points = [trial.point for field in fields for trial in field]
        before = {point.identity: len(seen.launches(point)) for point in points}
        running = set(before)
        for count in counts:
            groups = [
                [it.point for it in field if it.point.identity in running] for field in fields
            ]
            yield [SideBySide(group, count - done) for group in groups if group]
            done = count
            fresh |= {it.identity: seen.launches(it)[before[it.identity] :] for it in points}
            if count < counts[-1] and not (running := running & self._in_doubt(fields, fresh)):
                break

    def _in_doubt(self, fields: Fields, fresh: Ledger) -> set[str]:
        race = self._task.sweep.launches.race
        assert race
        every = [trial.point for it in self._screenings for trial in it.trials]
        try:
            tables = self._judge.tables(every, fresh)
            compare = with_roles_fixed(tables, self._task.compare)
        except UserError:
            return set()
        racing = {trial.point.identity for field in fields for trial in field}
        return still_racing(only_points(tables, racing), compare, race)

    def _by_fresh_launches(self, field: Sequence[Trial], fresh: Ledger) -> list[Trial]:
        """Those that worked, best first. The trials keep their screening values."""
        copies = {replace(trial, cutoff=None): trial for trial in field}
        if copies:
            self._judge.read(list(copies), fresh)
        return [copies[copy] for copy in ranked(copies)]


def _finalists(screening: Screening, trials: Sequence[Trial]) -> list[Trial]:
    """Of `trials`, which are in order: those near the best, with each candidate's best first."""
    near = [trial for trial in trials if behind(trial.cost, trials[0].cost) <= _FAR]
    leaders = {screening.problem.candidate(it.configuration): it for it in reversed(near)}
    chosen = dict.fromkeys([*ranked(leaders.values())[: FINALISTS // 2], *near])
    return _with_rivals(screening, list(chosen)[:FINALISTS], trials)


def _with_rivals(screening: Screening, chosen: list[Trial], trials: Sequence[Trial]) -> list[Trial]:
    """With the baseline and the runner-up of `trials`, which are in order.

    A candidate that races also does so at its best setting, or the lead over it would be too great.
    """
    leaders: dict[Configuration, Trial] = {}
    for trial in trials:
        leaders.setdefault(screening.problem.candidate(trial.configuration), trial)
    baseline = screening.best_in(screening.problem.baseline)
    field = [*chosen, *([baseline] if baseline and baseline in trials else [])]
    field += [leaders.get(screening.problem.candidate(it.configuration), it) for it in field]
    return list(dict.fromkeys([*field, *list(leaders.values())[:2]]))
