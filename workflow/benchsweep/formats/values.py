"""The names and values in a log, as the tables want them."""

import math
import re
from functools import lru_cache

from benchsweep.columns import Value

# As in the config, a leading zero makes text: `007` is a label.
_INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,38})")
_DECIMAL = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]{0,38})(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_WORDS: dict[str, Value] = {"": None, "true": True, "false": False}
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z]{2})(?=[A-Z])")


def natural(text: str) -> Value:
    """The boolean, number or null that `text` spells, or else `text`."""
    if _INTEGER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text) and math.isfinite(value := float(text)):
        return value
    return _WORDS.get(text.lower(), text)


@lru_cache(maxsize=4096)
def snake_case(name: str) -> str:
    """`Block Size (X)` and `blockSizeX` give `block_size_x`."""
    return re.sub(r"[\W_]+", "_", _CAMEL_HUMP.sub("_", name)).strip("_").lower()


def printed_step(number: str) -> float:
    """The step of the last printed digit: 1 for `91`, 0.01 for `32.65`, 100 for `1.5e3`."""
    digits, _, exponent = number.strip().lower().partition("e")
    decimals = len(digits.partition(".")[2])
    return float(f"1e{int(exponent[:5]) - decimals}") if exponent else 10.0**-decimals
