"""The parameters of a gridbench row, and how a benchmark's name spells some of them."""

import re

STENCILS = ("hdiff", "laplap", "fastwaves")
VARIANTS = ("naive", "idxvar-kloop-sliced", "idxvar-kloop", "idxvar-shared", "idxvar")
#: Each flag, and the text in a name that sets it.
FLAGS = {"unstructured": "unstr", "z_curves": "z-curves", "comp": "comp", "no_chase": "no-chase"}
SIZES, BLOCKS, THREADS = (
    tuple(f"{n}_{axis}" for axis in "xyz") for n in ("size", "blocks", "threads")
)

_KNOWN_WORDS = re.compile("|".join([*STENCILS, "regular", r"unstr[a-z]*", *FLAGS.values()]))


def first_in(name: str, choices: tuple[str, ...]) -> str | None:
    return next((choice for choice in choices if choice in name), None)


def variant_of(name: str) -> str | None:
    """An unknown variant is what remains of the name, so that two of them stay apart."""
    rest = filter(None, _KNOWN_WORDS.sub("", name).split("-"))
    return first_in(name, VARIANTS) or "-".join(rest) or None
