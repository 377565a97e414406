"""The names of the columns in steps.parquet."""

from collections.abc import Collection

OWN_COLUMNS = (
    *("before", "after", "change", "change_low", "change_high", "confirmed", "side_by_side"),
    *("outcome", "value_before", "value_after", "broken", "unmeasured"),
)


def column_names(parameters: Collection[str]) -> dict[str, str]:
    """Each own column's name in the table, where it gives way to a parameter of that name."""
    return {name: f"step_{name}" if name in parameters else name for name in OWN_COLUMNS}
