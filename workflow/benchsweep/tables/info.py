"""What is known about a sweep beside its rows: the content of sweep.json."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from benchsweep.files import read_json, write_json


@dataclass
class SweepInfo:
    #: The parameter columns of the summary, in its order.
    parameters: list[str] = field(default_factory=list)
    #: Parameters, such as `name`, that others were cut from.
    cut_from: list[str] = field(default_factory=list)
    #: Each computed parameter, and those that it was computed from.
    derived: dict[str, list[str]] = field(default_factory=dict)
    #: All values of each parameter that has an order of its own, whether measured or not.
    order: dict[str, list[Any]] = field(default_factory=dict)
    #: For each parameter of revisions, and each of its values: `ref`, `date` and `subject`.
    labels: dict[str, dict[str, dict[str, str]]] = field(default_factory=dict)
    #: The parameter that the sweep is a history over. Its values do not compete.
    history: str | None = None
    #: The format's own `compare`, spelt as in a config.
    default_compare: dict[str, Any] | None = None
    warnings: list[str] = field(default_factory=list)
    #: Those of the warnings that name candidates which were meant to load different code, and
    #: loaded the same. Nothing was compared there.
    same_code: list[str] = field(default_factory=list)
    #: The fields of each `store.records.Sitting`.
    sittings: list[dict[str, Any]] = field(default_factory=list)
    #: The shell line that repeats a launch, for series that are not `ok` and for rejects' files.
    commands: dict[str, str] = field(default_factory=dict)
    #: For the measured series that are not `ok`: the words that pick their point for
    #: `benchsweep log`, and how the output of their last launch without a result ends.
    selectors: dict[str, str] = field(default_factory=dict)
    outputs: dict[str, str] = field(default_factory=dict)
    #: The roofline of each machine label, in a sweep that has `cost`.
    profiles: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: The rows that the sweep's strategy kept, by name, such as the steps of a search.
    records: dict[str, list[dict[str, Any]]] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        write_json(folder / "sweep.json", vars(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**read_json(folder / "sweep.json"))
