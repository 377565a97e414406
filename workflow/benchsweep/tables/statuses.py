"""The status of each launch from its entries, and of each series from its launches."""

from dataclasses import dataclass

import numpy as np

from benchsweep.formats.arrays import Coded, Ints, Mask, group
from benchsweep.formats.block import Block
from benchsweep.tables.arrange import Arranged

# Where statuses meet, the later one here prevails.
STATUSES = ("skipped", "ok", "invalid", "failed", "timeout", "wrong", "flaky")
SKIPPED, OK, INVALID, FAILED, TIMEOUT, WRONG, FLAKY = range(len(STATUSES))
_UNEXPLAINED = {status: f"the log marks it as {status}, with no reason" for status in STATUSES}
_UNEXPLAINED["ok"] = "the log gives no usable number"


@dataclass
class Outcomes:
    #: For each run: whether its numbers count.
    usable: Mask
    #: For each series.
    status: Coded
    message: Coded
    n_launches: Ints
    n_failed: Ints


def judge(rows: Arranged) -> Outcomes:
    entries, run, series_of_run = rows.records.entries, rows.run, rows.series[rows.run_start]
    runs, size = len(rows.run_start), len(rows.series_start)
    stated = entries.status.array(STATUSES.index, np.int64)
    sampled = _any(entries.steady.counts > 0, run, runs)
    has_number = _any(entries.has_number, run, runs)
    # An unreadable line beside readable ones is a reject, and does not spoil its launch.
    level = _worst(np.where(stated == INVALID, OK, stated), run, runs)
    level[(level == OK) & ~has_number] = INVALID

    # A log's summary of several launches is not one more launch.
    log = group([series_of_run, rows.records.log[rows.run_start]], runs)[0]
    only_summary = (level == OK) & ~sampled
    counted = ~(only_summary & _any(sampled, log, runs)[log]) & (level != SKIPPED)
    n_launches = np.bincount(series_of_run[counted], minlength=size)
    n_failed = np.bincount(series_of_run[level > OK], minlength=size)

    worst = _worst(level, series_of_run, size)
    status = np.where((worst > OK) & (worst != WRONG) & (2 * n_failed < n_launches), FLAKY, worst)
    culprit = (level == worst[series_of_run])[run] & (level != OK)[run]
    message = _messages(entries, culprit, rows.series, size)
    return Outcomes(level == OK, Coded(status, list(STATUSES)), message, n_launches, n_failed)


def _any(flags: Mask, groups: Ints, size: int) -> Mask:
    return np.bincount(groups[flags], minlength=size) > 0


def _worst(levels: Ints, groups: Ints, size: int) -> Ints:
    worst = np.zeros(size, np.int64)
    np.maximum.at(worst, groups, levels)
    return worst


def _messages(entries: Block, culprit: Mask, series: Ints, size: int) -> Coded:
    """For each series, the first word on why its worst launches are what they are."""
    message = Coded.repeat(None, size)
    explained = culprit & ~entries.message.equals("")
    fallback = entries.status.map(lambda status: _UNEXPLAINED[status])
    fallback = fallback.where(
        entries.status.equals("ok") & (entries.warmup.counts > 0),
        Coded.repeat("the log has only warm-up iterations", len(entries)),
    )
    for rows, texts in ((culprit, fallback), (explained, entries.message)):
        chosen, first = np.unique(series[rows], return_index=True)
        entry = np.zeros(size, np.int64)
        entry[chosen] = np.flatnonzero(rows)[first]
        message = message.where(_any(np.ones(len(chosen), bool), chosen, size), texts.take(entry))
    return message
