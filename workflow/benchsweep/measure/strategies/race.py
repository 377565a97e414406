"""Doubles the launches from look to look, for the points that are still in doubt."""

from benchsweep.decide.inference.looks import looks
from benchsweep.decide.unsettled import still_racing
from benchsweep.errors import UserError
from benchsweep.measure.strategies.base import Fill, Observations, Outcome, Steps, Task


def steps(task: Task, seen: Observations) -> Steps:
    bounds = fewest, most = task.sweep.launches.min, task.sweep.launches.max
    running = {point.identity for point in task.points}
    for look in looks((fewest if task.whole else most, most)):
        yield [
            Fill([point for point in problem if point.identity in running], look)
            for problem in task.problems
        ]
        if look == most:
            break
        try:
            # A point that had stopped runs again if the one that beat it has since failed.
            running = still_racing(seen.tables(), task.compare, bounds)
        except UserError:
            # A fault in how logs are read is for the later stages to report, and costs no launch.
            break
        if not running:
            break
    # Launches that were stored under other rules go on counting.
    return Outcome({point.identity: list(seen.stored(point)[:most]) for point in task.points})
