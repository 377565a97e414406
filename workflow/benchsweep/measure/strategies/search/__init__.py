"""Screens the configurations that a model chooses with one launch each, and races the best."""

from benchsweep.measure.strategies.base import Observations, Outcome, Steps, Task
from benchsweep.measure.strategies.search.finals import Finals
from benchsweep.measure.strategies.search.screening import Screening
from benchsweep.measure.strategies.search.trail import Trail
from benchsweep.measure.strategies.search.trials import Judge


def steps(task: Task, seen: Observations) -> Steps:
    assert task.searches and task.sweep.search
    trail, judge = Trail(task.searches), Judge(seen, task)
    screenings = [Screening(problem, task, trail, judge) for problem in task.searches.problems]
    # A problem's reference may lie in one that is searched later.
    for screening in screenings:
        yield from screening.begin()
    for screening in screenings:
        yield from screening.search()
    finals = Finals(screenings, task, judge)
    yield from finals.run()
    records = {
        "searches": [screening.facts() for screening in screenings],
        "trials": [row for screening in screenings for row in screening.rows(finals.launches)],
    }
    warnings = [warning for screening in screenings for warning in screening.warnings]
    return Outcome(judge.launches | finals.launches, warnings, records)
