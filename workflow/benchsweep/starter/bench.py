"""Three ways to drop a list's duplicates and keep its order."""

import random
from collections.abc import Callable


def with_dict(items: list[int]) -> list[int]:
    return list(dict.fromkeys(items))


def with_set(items: list[int]) -> list[int]:
    seen, kept = set(), []
    for item in items:
        if item not in seen:
            seen.add(item)
            kept.append(item)
    return kept


def with_scan(items: list[int]) -> list[int]:
    return [item for index, item in enumerate(items) if items.index(item) == index]


def unique(method: str, size: int) -> Callable[[], list[int]]:
    """Gets a point's parameters and does its set-up. Only the callable that it returns is timed."""
    items = random.Random(0).choices(range(size), k=size)
    work = {"dict": with_dict, "set": with_set, "scan": with_scan}[method]
    return lambda: work(items)
