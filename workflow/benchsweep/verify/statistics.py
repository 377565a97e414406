"""The names of the twelve tensor statistics. The Snakefile imports this, so it stays light."""

from collections.abc import Sequence

from benchsweep.errors import UserError

#: Each statistic's name, and its column in MindSpore's statistic.csv.
COLUMNS = {
    "max": "Max Value",
    "min": "Min Value",
    "avg": "Avg Value",
    "count": "Count",
    "negative zero count": "Negative Zero Count",
    "positive zero count": "Positive Zero Count",
    "nan count": "NaN Count",
    "negative inf count": "Negative Inf Count",
    "positive inf count": "Positive Inf Count",
    "zero count": "Zero Count",
    "md5": "MD5",
    "l2norm": "L2Norm Value",
}
DEFAULT = ("max", "min", "l2norm")
#: The statistics that are real numbers. The others are counts, and a digest.
REAL = ("max", "min", "avg", "l2norm")

#: By name. None is a statistic that has no value, such as the maximum of an empty tensor.
Statistics = dict[str, float | int | str | None]


def canonical_names(names: Sequence[str]) -> list[str]:
    """`names` in their order, each once. Capitals, and underscores for spaces, are allowed."""
    canonical = [" ".join(name.lower().replace("_", " ").split()) for name in names]
    for name, spelling in zip(canonical, names, strict=True):
        if name not in COLUMNS:
            raise UserError(
                f"'{spelling}' is not a statistic. Choose from: {', '.join(COLUMNS)}.",
                ("verify", "statistics"),
            )
    return list(dict.fromkeys(canonical))


def check_names(names: Sequence[str]) -> None:
    canonical_names(names)
