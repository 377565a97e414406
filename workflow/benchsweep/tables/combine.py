"""Several sweeps as one, told apart by the parameter `sweep`."""

from collections.abc import Mapping

from benchsweep.config.sections import Reading
from benchsweep.formats.arrays import Coded
from benchsweep.tables.finished import stacked_records
from benchsweep.tables.model import Tables
from benchsweep.tables.normalise import normalise


def combine(sweeps: Mapping[str, Tables], reading: Reading) -> Tables:
    """Each series keeps its machine, status, launches and sittings."""
    names = sorted(sweeps)
    records = stacked_records([sweeps[name] for name in names], {"sweep": Coded.of(names)})
    return normalise(records, reading, "default")
