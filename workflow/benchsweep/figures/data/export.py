"""The numbers behind a figure, for its CSV."""

import pandas as pd

from benchsweep.figures.data import dims
from benchsweep.figures.data.quantities import Quantity
from benchsweep.figures.data.tables import SweepTables


def table(sweep: SweepTables, rows: pd.DataFrame, **columns: object) -> pd.DataFrame:
    """The rows' parameters and part, and then `columns`, which give way to a parameter's name."""
    names = [*sweep.info.parameters, "machine", "part"]
    known = {name: dims.values(rows, name) for name in names if dims.column(name) in rows}
    own = {f"figure_{name}" if name in known else name: it for name, it in columns.items()}
    order = dims.ids(rows, list(known)).argsort(kind="stable")
    return pd.DataFrame(known | own, index=rows.index).take(order)


def of_series(
    sweep: SweepTables, rows: pd.DataFrame, quantity: Quantity, **more: object
) -> pd.DataFrame:
    """A row for each series, with the interval that is drawn."""
    return table(
        sweep,
        rows,
        **more,
        metric=quantity.name,
        unit=quantity.plain_unit,
        value=rows["value"],
        value_low=rows["low"],
        value_high=rows["high"],
        status=dims.values(rows, "status"),
    )


def of_samples(
    sweep: SweepTables, rows: pd.DataFrame, quantity: Quantity, seen: pd.DataFrame, **more: object
) -> pd.DataFrame:
    """A row for each of the launches or iterations `seen`, which belong to the series `rows`."""
    owners = rows.drop_duplicates("id").set_index("id").loc[seen["id"]].set_axis(seen.index)
    facts = {"metric": quantity.name, "unit": quantity.plain_unit}
    return table(sweep, owners, **more, **facts, value=seen["value"])
