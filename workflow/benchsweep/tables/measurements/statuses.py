"""The status of each launch from its entries, and of each series from its launches."""

import numpy as np
import pandas as pd

from benchsweep.tables.grouping import group_numbers, largest
from benchsweep.tables.measurements.lists import lengths, lists_in

# Where statuses meet, the later one here prevails.
STATUSES = ("skipped", "ok", "invalid", "failed", "timeout", "wrong", "flaky")
SKIPPED, OK, INVALID, FAILED, TIMEOUT, WRONG, FLAKY = range(len(STATUSES))
_LEVELS = pd.Index(STATUSES)


def levels(statuses: pd.Series) -> np.ndarray:
    return _LEVELS.get_indexer(statuses)


def judge_runs(entries: pd.DataFrame) -> pd.DataFrame:
    """A row for each run, with its status as `level`, and whether it is `counted` as a launch."""
    run, stated = entries["run"].to_numpy(), levels(entries["status"])
    series, log, launch = (largest(entries[n].to_numpy(), run) for n in ("series", "log", "launch"))
    sampled = largest(entries["n_samples"].to_numpy(), run) > 0
    has_number = sampled | largest(entries["printed"].notna().to_numpy(), run)
    # An unreadable line beside readable ones is a reject, and does not spoil its launch.
    level = largest(np.where(stated == INVALID, OK, stated), run)
    level[(level == OK) & ~has_number] = INVALID
    # A log's summary of several launches is not one more launch.
    in_log = group_numbers([series, log], len(series))
    sums_up = (level == OK) & ~sampled & largest(sampled, in_log)[in_log]
    counted = ~sums_up & (level != SKIPPED)
    runs = {"series": series, "log": log, "launch": launch, "level": level, "counted": counted}
    return pd.DataFrame(runs)


def judge_series(entries: pd.DataFrame, runs: pd.DataFrame) -> dict[str, np.ndarray]:
    """The summary's columns that tell how each series fared."""
    series, level = runs["series"].to_numpy(), runs["level"].to_numpy()
    worst = largest(level, series)
    n_launches = np.bincount(series, runs["counted"]).astype(int)
    n_failed = np.bincount(series, level > OK).astype(int)
    to_blame = (level == worst[series]) & (level != OK)
    message = np.full(len(worst), None)
    if to_blame.any():
        reasons = _reasons(entries[to_blame[entries["run"]]])
        message[reasons.index] = reasons
    status = series_status(worst, n_launches, n_failed)
    return {"status": status, "message": message, "n_launches": n_launches, "n_failed": n_failed}


def series_status(worst: np.ndarray, n_launches: np.ndarray, n_failed: np.ndarray) -> np.ndarray:
    is_flaky = (worst > OK) & (worst != WRONG) & (2 * n_failed < n_launches)
    return np.array(STATUSES, object)[np.where(is_flaky, FLAKY, worst)]


def _reasons(culprits: pd.DataFrame) -> pd.Series:
    """For each series, the first word on why its worst launches are what they are."""
    status, message = culprits["status"].astype(str), culprits["message"].astype(str)
    only_warmup = lengths(lists_in(culprits["warmup"])) > 0
    unexplained = ("the log marks it as " + status + ", with no reason").where(
        status != "ok",
        np.where(
            only_warmup, "the log has only warm-up iterations", "the log gives no usable number"
        ),
    )
    given = message.where(message != "").groupby(culprits["series"]).first()
    return given.fillna(unexplained.groupby(culprits["series"]).first())
