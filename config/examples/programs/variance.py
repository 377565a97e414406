"""Two ways to compute a variance, which are equal on paper."""

import operator
import random
from collections.abc import Callable


def two_pass(numbers: list[float]) -> float:
    mean = sum(numbers) / len(numbers)
    return sum((number - mean) ** 2 for number in numbers) / len(numbers)


def shortcut(numbers: list[float]) -> float:
    """Far from zero, the two terms are so alike that their difference is lost in rounding."""
    mean = sum(numbers) / len(numbers)
    return sum(map(operator.mul, numbers, numbers)) / len(numbers) - mean**2


def prepare(method: str, centre: float) -> Callable[[], float]:
    """Only the callable that this returns is timed."""
    # Seeded, since each point runs in a process of its own and all need the same input.
    generator = random.Random(0)
    numbers = [generator.gauss(centre, 1) for _ in range(10_000)]
    variance = {"two_pass": two_pass, "shortcut": shortcut}[method]
    return lambda: variance(numbers)
