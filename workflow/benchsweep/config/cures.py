"""Cures for the mistakes that come from other tools' habits, and not from spelling."""

from benchsweep.config.loader import Document
from benchsweep.config.models import ORIGINS, Config, SweepConfig
from benchsweep.config.sections import Compare, Section, Verify
from benchsweep.errors import Key

_MEANT = {
    **dict.fromkeys(("runs", "repeat", "repeats", "repetitions", "trials"), "launches"),
    **dict.fromkeys(("matrix", "grid", "args", "variables"), "params"),
    **dict.fromkeys(("benchmarks", "experiments"), "sweeps"),
    "prepare": "before",
    "cleanup": "after",
    "cmd": "command",
    "plots": "figures",
}
_PLACES: dict[type[Section], str] = {
    SweepConfig: "in a sweep: under `sweeps`, and then under the sweep's name",
    Compare: "under a sweep's `compare`",
    Verify: "under a sweep's `verify`",
    Config: "at the top level",
}
_METRICS = (
    "A command's time and peak_memory are always measured. For more, have it print them, as in "
    "format: {name: wall, result: 'size (?P<value>\\d+)', unit: B, metric: size}."
)
#: For a list where one value belongs, by the key within its sweep.
ONLY_ONE: dict[Key, str] = {
    ("command",): 'List the commands under params, as `line`, and write command: "{line:words}".',
    ("function",): "Write one function that takes a parameter, such as `method`, and returns the "
    "callable that it chooses.",
    ("compare", "metric"): "The others are shown beside it. To rank by one of them too, `combine` "
    "this sweep into another.",
}


def check_sweeps_have_names(document: Document) -> None:
    """Without a name, each key of the sweep would be reported as a faulty sweep of its own."""
    sweeps = document.data.get("sweeps")
    is_unnamed = isinstance(sweeps, dict) and any(
        isinstance(sweeps.get(key), str | list) for key in ORIGINS
    )
    if is_unnamed or isinstance(sweeps, list):
        cure = (
            "Put a line such as `my-sweep:` below this one, and indent the sweep's keys under it."
        )
        raise document.error(("sweeps",), f"each sweep goes under a name. {cure}")


def cure_for_key(name: str, allowed: list[str]) -> str | None:
    if _MEANT.get(name) in allowed:
        return f"Did you mean '{_MEANT[name]}'?"
    if name == "metrics" and "format" in allowed:
        return _METRICS
    places = (place for model, place in _PLACES.items() if name in model.model_fields)
    # A figure or a tag has keys of its own, and a sweep's would be no likelier there than a typo.
    if {"sweeps", "command", "among"} & set(allowed) and (place := next(places, None)):
        return f"It belongs {place}."
    return None
