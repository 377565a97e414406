"""The names that logs give to warm-up and steady iterations."""

from collections.abc import Iterable

from benchsweep.formats.results import Results


def is_warmup(phase: str) -> bool:
    return phase.lower().startswith("warm")


def mind_phases(phases: Iterable[str], results: Results) -> None:
    """Any one name may mean steady. Of two, one is probably something else, such as `setup`."""
    steady = sorted({phase.lower() for phase in phases if phase and not is_warmup(phase)})
    if len(steady) > 1:
        results.warn(
            f"The phases '{steady[0]}' and '{steady[1]}' both count as steady iterations, as all "
            "do that do not start with 'warm'. To keep them apart, read them as `part`."
        )
