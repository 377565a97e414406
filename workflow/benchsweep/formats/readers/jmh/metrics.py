"""The metric and unit of each of JMH's scores."""

from benchsweep.formats.parsing.json_fields import Damaged
from benchsweep.formats.units import default_metric


def primary(unit: str) -> tuple[str, str]:
    if (metric := default_metric(unit)) not in ("time", "rate"):
        raise Damaged(f"'{unit[:40]}' is neither a time nor a rate")
    return str(metric), unit


def secondary(label: str, unit: str) -> tuple[str, str]:
    name = label.strip("·").replace("·", ".")
    # The GC profiler's megabyte is 1024 × 1024 bytes.
    unit = "MiB/s" if unit == "MB/sec" and name.startswith("gc.") else unit
    return f"secondary_{name}" if name in ("time", "rate", "") else name, unit
