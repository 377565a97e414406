"""Finished series that have become one, summarised again from their launches."""

import numpy as np
import pandas as pd
import pyarrow as pa

from benchsweep import columns
from benchsweep.tables.grouping import numbers_within
from benchsweep.tables.labels.series import Series
from benchsweep.tables.measurements.lists import STATISTICS, describe, lists_of
from benchsweep.tables.measurements.statuses import FAILED, FLAKY, levels, series_status
from benchsweep.tables.measurements.summary import printed_columns, typed_columns, unit_column


def pool(
    given: pd.DataFrame, launches: pd.DataFrame, series: Series
) -> tuple[pa.Table, pd.DataFrame]:
    """A summary in which each series is pooled, and `launches` numbered to suit it.

    `given` is the earlier summaries, and `launches` their samples and, with no `phase`, their
    reported values. Both have the new `series`, and the `source` point that they came from.
    """
    launches = _renumbered(launches, series)
    steady = launches[launches["phase"] == "steady"]
    n_samples = np.bincount(steady["series"], minlength=len(series))
    described = describe(lists_of(steady["value"].to_numpy(), n_samples))
    measured = launches[launches["phase"] != "warmup"]
    by_series = measured.groupby(["series", "launch"])["value"].median().groupby("series")
    everyone = range(len(series))

    # The parts of one point failed in the same launches.
    n_failed = given.groupby(["series", "source"])["n_failed"].max().groupby("series").sum()
    n_launches = by_series.size().reindex(everyone, fill_value=0) + n_failed
    stated = levels(given["status"])
    given = given.assign(level=np.where(stated == FLAKY, FAILED, stated))
    worst = given.loc[given.groupby("series")["level"].idxmax()]
    status = series_status(worst["level"].to_numpy(), n_launches.to_numpy(), n_failed.to_numpy())

    counted = (given["n_launches"] > given["n_failed"]).to_numpy()
    own = printed_columns(given.rename(columns={"printed_step": "resolution"}), counted)
    own |= {name: described[name] for name in STATISTICS}
    own |= {
        "unit": unit_column(given, counted, series, lambda row: given["origin"].iloc[row]),
        "status": status,
        "message": worst["message"].to_numpy(object),
        "value": by_series.median()
        .reindex(everyone)
        .where(np.isin(status, columns.USABLE_STATUSES)),
        "n_launches": n_launches,
        "n_failed": n_failed,
        "n_samples": n_samples,
        "origin": given.groupby("series")["origin"].first().to_numpy(object),
    }
    return pa.table(typed_columns(own, len(series))), launches


def _renumbered(launches: pd.DataFrame, series: Series) -> pd.DataFrame:
    sampled = launches["series"][launches["phase"] == "steady"]
    launches = launches[launches["phase"].notna() | ~launches["series"].isin(sampled)]
    keys = [launches[name].to_numpy() for name in ("source", "launch", "sitting")]
    launches = launches.assign(
        launch=numbers_within(series.point[launches["series"]], keys),
        is_steady=launches["phase"] != "warmup",
    ).sort_values(["series", "launch", "is_steady"])
    return launches.assign(iteration=launches.groupby(["series", "launch"]).cumcount())
