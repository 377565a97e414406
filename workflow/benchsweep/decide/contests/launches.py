"""From the samples' table to one observation a launch."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.decide.contests.lineup import Lineup
from benchsweep.decide.frames import Floats, Ints
from benchsweep.decide.inference import statistics
from benchsweep.tables.grouping import first_rows, group_numbers
from benchsweep.tables.model import Tables


@dataclass
class SeriesLaunches:
    """Each series' launches, sorted by series and then oldest first."""

    #: The series, as a row of the summary.
    row: Ints
    number: Ints
    #: An index into `sitting_names`.
    sitting: Ints
    sitting_names: list[str]
    #: Equal for launches that took turns, and -1 where that is unknown.
    round: Ints
    #: Each launch's list of steady iterations.
    steady: pa.LargeListArray

    @cached_property
    def lengths(self) -> Ints:
        return self.steady.value_lengths().to_numpy()

    @cached_property
    def median(self) -> Floats:
        return statistics.medians(self.steady.flatten().to_numpy(), self.lengths)


def read_launches(tables: Tables) -> SeriesLaunches:
    """A launch that printed only a summary counts as a launch of one iteration."""
    samples = tables.samples
    if not pc.all(is_steady := pc.equal(samples["phase"], "steady")).as_py():
        samples = samples.filter(is_steady)
    both = pa.concat_tables([samples.select(tables.reported.column_names), tables.reported])
    series, number = both["series"], both["launch"].to_numpy()
    # A series' rows are adjacent, and so are a launch's. So text needs looking up only once.
    opens_series = np.ones(len(number), bool)
    opens_series[1:] = pc.not_equal(series[1:], series[:-1]).to_numpy()
    found = pc.index_in(series.filter(opens_series), tables.summary["series"].combine_chunks())
    opens = opens_series | (np.diff(number, prepend=0) != 0)
    row = found.fill_null(-1).to_numpy().astype(np.int64)[np.cumsum(opens_series[opens]) - 1]

    offsets = np.append(np.flatnonzero(opens), len(number))
    steady = pa.LargeListArray.from_arrays(offsets, both["value"].combine_chunks())
    heads = (
        both.select(["launch", "sitting", "round"]).filter(opens).append_column("steady", steady)
    )
    if (np.diff(row, prepend=0) < 0).any():
        order = row.argsort(kind="stable")[np.sum(row < 0) :]
        row, heads = row[order], heads.take(order)
    sittings = heads["sitting"].fill_null("").combine_chunks().dictionary_encode()
    sitting, turn = sittings.indices.to_numpy().astype(np.int64), heads["round"].fill_null(-1)
    rounds, known = turn.to_numpy().copy(), turn.to_numpy() >= 0
    rounds[known] = pd.factorize(rounds[known] * len(sittings.dictionary) + sitting[known])[0]
    return SeriesLaunches(
        *(row, heads["launch"].to_numpy(), sitting, sittings.dictionary.to_pylist()),
        *(rounds, heads["steady"].combine_chunks()),
    )


@dataclass
class EntrantObservations:
    """What each entrant was measured at. A total is summed within each launch."""

    #: The launches: sorted by entrant, and then oldest first.
    entrant: Ints
    sitting: Ints
    round: Ints
    median: Floats
    #: The steady iterations of the entrants that have one launch only, sorted by entrant.
    iteration_entrant: Ints
    iteration: Floats
    #: For each entrant: the summary's value and resolution, and its launches with the failed ones.
    value: Floats
    resolution: Floats
    failed: Ints
    attempted: Ints


def observe(lineup: Lineup, launches: SeriesLaunches) -> EntrantObservations:
    summary, owner, rows = lineup.catalogue.summary, lineup.member_entrant, lineup.member_row
    members = np.bincount(owner, minlength=lineup.size)
    member, launch = statistics.matches(rows, launches.row)
    process = [launches.number[launch], launches.sitting[launch]]
    whole, medians, counted = _summed(owner[member], process, launches.median[launch], members)
    entrant = owner[member[whole]]

    only = counted & (np.bincount(entrant, minlength=lineup.size) == 1)[owner[member]]
    passes = launches.steady.take(launch[only])
    which = pc.list_parent_indices(passes).to_numpy()
    pass_owner = owner[member[only]][which]
    steady = passes.flatten().to_numpy()
    whole_pass, iterations, _ = _summed(pass_owner, [statistics.places(which)], steady, members)

    def gathered(name: str, combine: np.ufunc) -> np.ndarray:
        values = summary[name].fill_null(0).to_numpy()[rows]
        result = np.zeros(lineup.size, values.dtype)
        combine.at(result, owner, values)
        return result

    resolution = gathered("printed_step", np.add)
    if not lineup.is_timed:
        # Whole bytes and allocations are counted, not rounded: 2 is twice 1.
        resolution[resolution == 1] = 0
    return EntrantObservations(
        *(entrant, launches.sitting[launch[whole]], launches.round[launch[whole]], medians),
        *(pass_owner[whole_pass], iterations),
        value=np.where(lineup.usable, gathered("value", np.add), np.nan),
        resolution=resolution,
        failed=gathered("n_failed", np.maximum),
        attempted=gathered("n_launches", np.maximum),
    )


def _summed(
    entrant: Ints, keys: list[Ints], values: Floats, members: Ints
) -> tuple[Ints, Floats, np.ndarray]:
    """Adds up an entrant's values that agree in `keys`, where all its members have one.

    Gives each sum's first row, the sums, and which rows went into them.
    """
    if members.max(initial=0) <= 1:
        return np.arange(len(values)), values, np.ones(len(values), bool)
    group = group_numbers([entrant, *keys], len(values), sort=True)
    counted = np.bincount(group)[group] == members[entrant]
    first = first_rows(group)
    return first[counted[first]], np.bincount(group, values)[counted[first]], counted
