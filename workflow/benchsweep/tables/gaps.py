"""Failure as data: entries for what a log should have held, and did not."""

from dataclasses import replace

import numpy as np

from benchsweep.formats.arrays import Ints, Mask, group, spans, starts_of
from benchsweep.formats.block import Block
from benchsweep.tables.records import Records


def fill_gaps(records: Records) -> tuple[Records, Mask]:
    """Also tells which entries stand for a source that gave no series at all."""
    owing = np.flatnonzero(~records.logs.status.equals(None))
    like, lacking = _missing(records, owing)
    source = records.logs.source
    silent = owing[~np.isin(source[owing], source[records.log])]
    if not len(lacking) + len(silent):
        return records, np.zeros(len(records.log), bool)

    def failures(logs: Ints, **labels: object) -> Block:
        status, message = records.logs.status.take(logs), records.logs.message.take(logs)
        return Block.build(len(logs), {}, status=status.used(), message=message, **labels)

    model = records.entries.take(like)
    missing = failures(lacking, part=model.part, metric=model.metric, unit=model.unit)
    missing.params = model.params
    entries = Block.join([records.entries, missing, failures(silent)])
    log = np.concatenate([records.log, lacking, silent])
    return replace(records, entries=entries, log=log), np.arange(len(log)) >= len(log) - len(silent)


def _missing(records: Records, owing: Ints) -> tuple[Ints, Ints]:
    """Pairs of an entry and a log among `owing`, of its source, that lacks the entry's series."""
    if not len(owing):
        return owing, owing
    entries, logs = records.entries, records.logs
    source = logs.source[records.log]
    labels = [*entries.params.values(), entries.part, entries.metric]
    series, first = group([source, *labels], len(entries))
    per_source = np.bincount(logs.source[owing], minlength=len(records.sources.machine))
    counts = per_source[source[first]]
    expected_log = owing[spans(starts_of(per_source)[source[first]], counts)]
    expected_series = np.repeat(np.arange(len(first)), counts)
    width = len(logs.source)
    absent = ~np.isin(expected_series * width + expected_log, series * width + records.log)
    return first[expected_series[absent]], expected_log[absent]
