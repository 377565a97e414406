"""A machine's rates, as `calibrate` measured them or as someone wrote them down."""

import json
import math
from dataclasses import asdict, dataclass, fields
from pathlib import Path

import yaml

from benchsweep.columns import is_number
from benchsweep.config.loader import load_yaml
from benchsweep.errors import suggest
from benchsweep.files import write_atomically
from benchsweep.wording import scalar

MIB = 2**20

ROOFLINE_FIELDS = ("gflops", "memory_bandwidth_mib_s")
PLAN_FIELDS = (*ROOFLINE_FIELDS, "cores", "heap_mib", "disk_read_mib_s", "disk_write_mib_s")
_REMARKS = ("name", "description")


@dataclass(frozen=True)
class Profile:
    """Rates are those of the whole machine. `gflops` is in double precision."""

    gflops: float
    memory_bandwidth_mib_s: float
    # Only plans need the next four, and `load_profile` makes sure that they get them.
    cores: float = math.nan
    heap_mib: float = math.nan
    disk_read_mib_s: float = math.nan
    disk_write_mib_s: float = math.nan
    gflops_single: float | None = None
    cache_mib: float | None = None
    cache_bandwidth_mib_s: float | None = None
    #: The fraction of the cores' time that calibration got. Other programs took the rest.
    cpu_share: float | None = None

    @property
    def bytes_per_second(self) -> float:
        return self.memory_bandwidth_mib_s * MIB

    def flops_per_second(self, precision: str) -> float:
        single = self.gflops_single if precision == "single" else None
        return (single or self.gflops) * 1e9

    @property
    def disturbance(self) -> str | None:
        """A sentence, if other programs held the calibration back."""
        if self.cpu_share is None or self.cpu_share >= 0.75:
            return None
        return (
            f"Other programs left the calibration only {self.cpu_share:.0%} of the cores, "
            "so its memory bandwidth is probably too low."
        )


def load_profile(path: Path, required: tuple[str, ...] = ROOFLINE_FIELDS) -> Profile:
    """Reads JSON or YAML. Errors name the file, the line and the key."""
    document = load_yaml(path)
    if not isinstance(document.data, dict):
        example = "{gflops: 7000, memory_bandwidth_mib_s: 850000}"
        raise document.error((), f"a profile is a mapping, such as {example}.")
    # A device that has no disk or heap may say so with 0 or null.
    given = {
        key: value
        for key, value in document.data.items()
        if key not in _REMARKS and (value or key in required)
    }
    known = [field.name for field in fields(Profile)]
    for key, value in given.items():
        if key not in known:
            raise document.error((key,), f"a profile has no such key. {suggest(key, known)}")
        if not is_number(value) or value <= 0:
            cure = "Give a finite number above 0, with no unit and no quotes."
            raise document.error((key,), f"'{scalar(value)}' is not allowed. {cure}")
    if missing := [key for key in required if key not in given]:
        cure = "Add what is missing, or write a whole profile with `benchsweep calibrate`."
        raise document.error((), f"the profile lacks {', '.join(missing)}. {cure}")
    return Profile(**{key: float(value) for key, value in given.items()})


def profile_text(profile: Profile, as_yaml: bool = False) -> str:
    known = {key: value for key, value in asdict(profile).items() if value and value > 0}
    return yaml.safe_dump(known, sort_keys=False) if as_yaml else json.dumps(known, indent=2) + "\n"


def save_profile(profile: Profile, path: Path) -> None:
    write_atomically(path, profile_text(profile, as_yaml=path.suffix in (".yaml", ".yml")))
