"""When a race looks at its results."""


def looks(minimum: int, maximum: int) -> list[int]:
    """The launch counts at which a race decides: `minimum`, then doubling up to `maximum`."""
    counts = [minimum]
    while counts[-1] < maximum:
        counts.append(min(2 * counts[-1], maximum))
    return counts
