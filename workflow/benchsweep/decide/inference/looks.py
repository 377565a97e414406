"""When a race looks at its results, and what its looks cost in certainty."""

from benchsweep.config.models import AUTO_LAUNCHES, Race

# They lie close together, so that a problem is seldom measured long after it settles.
AUTO_LOOKS = (
    AUTO_LAUNCHES[0],
    6,
    8,
    11,
    15,
    20,
    26,
    32,
    39,
    47,
    57,
    69,
    83,
    100,
    125,
    160,
    AUTO_LAUNCHES[1],
)
# Looks this close share most of their launches, and so err together. Between equal candidates,
# all of them err less often than this many independent looks would.
_INDEPENDENT_AUTO_LOOKS = 10


def looks(race: Race | None) -> list[int]:
    """The launch counts at which it decides. A given least count doubles up to the most."""
    if race is None:
        return []
    if race == "auto":
        return list(AUTO_LOOKS)
    counts = [race[0]]
    while counts[-1] < race[1]:
        counts.append(min(2 * counts[-1], race[1]))
    return counts


def chances_to_err(race: Race | None) -> int:
    """The number of looks among which the error rate is shared."""
    return _INDEPENDENT_AUTO_LOOKS if race == "auto" else max(len(looks(race)), 1)
