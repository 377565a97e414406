"""The same number of launches for every point."""

from benchsweep.measure.strategies.base import Fill, Observations, Outcome, Steps, Task


def steps(task: Task, seen: Observations) -> Steps:
    yield [Fill(problem, task.sweep.launches.max) for problem in task.problems]
    return Outcome()
