"""From the samples' table to one observation a launch."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.decide import groups
from benchsweep.decide.entries import Entries
from benchsweep.formats.arrays import Floats, Ints, group_count, group_ids, spans, starts_of
from benchsweep.tables.keys import value_codes
from benchsweep.tables.model import Tables


@dataclass
class Launches:
    """Each series' launches, sorted by series and then oldest first."""

    #: The series, as a row of the summary.
    row: Ints
    number: Ints
    #: An index into `sitting_names`.
    sitting: Ints
    sitting_names: list[str]
    #: How many of `steady`, which holds the launches end to end, are each launch's.
    lengths: Ints
    steady: Floats


def read_launches(tables: Tables) -> Launches:
    """A launch that printed only a summary counts as a launch of one iteration."""
    samples = tables.samples
    if not pc.all(is_steady := pc.equal(samples["phase"], "steady")).as_py():
        samples = samples.filter(is_steady)
    both = pa.concat_tables([samples.select(tables.reported.column_names), tables.reported])
    series, number = both["series"], both["launch"].to_numpy()
    # A launch's rows are adjacent, so its text needs looking up only once.
    opens = np.ones(len(number), bool)
    opens[1:] = (number[1:] != number[:-1]) | pc.not_equal(series[1:], series[:-1]).to_numpy()
    starts = np.flatnonzero(opens)
    lengths = np.diff(starts, append=len(number))
    heads = both.select(["series", "sitting"]).filter(opens)

    row = pc.index_in(heads["series"], tables.summary["series"].combine_chunks())
    row = row.fill_null(-1).to_numpy().astype(np.int64)
    order = row.argsort(kind="stable")[np.sum(row < 0) :]
    starts, lengths, sittings = starts[order], lengths[order], heads["sitting"].fill_null("")
    return Launches(
        *(row[order], number[starts], value_codes(sittings)[order] - 1),
        sitting_names=sorted(sittings.unique().to_pylist()),
        lengths=lengths,
        steady=both["value"].to_numpy()[spans(starts, lengths)],
    )


@dataclass
class Observations:
    """What each entry was measured at. A total is summed within each launch."""

    #: The launches: sorted by entry, and then oldest first.
    entry: Ints
    sitting: Ints
    median: Floats
    #: The steady iterations of the entries that have one launch only, sorted by entry.
    iteration_entry: Ints
    iteration: Floats
    #: For each entry: the summary's value and resolution, and its launches with the failed ones.
    value: Floats
    resolution: Floats
    failed: Ints
    attempted: Ints


def observe(entries: Entries, launches: Launches) -> Observations:
    owner, size = entries.member_entry, entries.size
    members = groups.sizes(owner, size)
    member, launch = groups.join(entries.member_row, launches.row)
    number, sitting = launches.number[launch], launches.sitting[launch]
    process = group_ids([owner[member], number - number.min(initial=0), sitting], len(launch))
    medians = groups.medians(launches.steady, launches.lengths)[launch]
    heads, sums = _complete_sums(process, medians, members[owner[member]])
    entry = owner[member[heads]]
    counts = groups.sizes(entry, size)

    is_only = np.zeros(group_count(process), bool)
    is_only[process[heads[counts[entry] == 1]]] = True
    only = np.flatnonzero(is_only[process])
    lengths = launches.lengths[launch[only]]
    starts = starts_of(launches.lengths)[launch[only]]
    pass_owner = np.repeat(owner[member[only]], lengths)
    passes = group_ids([pass_owner, spans(0 * starts, lengths)], len(pass_owner))
    steady = launches.steady[spans(starts, lengths)]
    pass_heads, pass_sums = _complete_sums(passes, steady, members[pass_owner])

    failed, attempted = (
        groups.largest(owner, entries.column(name), size) for name in ("n_failed", "n_launches")
    )
    value, resolution = (
        np.bincount(owner, entries.column(name), size).astype(float)
        for name in ("value", "printed_step")
    )
    return Observations(
        *(entry, sitting[heads], sums, pass_owner[pass_heads], pass_sums),
        *(np.where(entries.usable, value, np.nan), resolution, failed, attempted),
    )


def _complete_sums(group: Ints, values: Floats, needed: Ints) -> tuple[Ints, Floats]:
    """A row, and the sum, of each group that has the number of rows that it needs."""
    heads = groups.first(group)
    complete = np.bincount(group) == needed[heads]
    return heads[complete], np.bincount(group, values).astype(float)[complete]
