"""A study of scaling as a table: each number of workers against the fewest."""

import numpy as np
import pandas as pd
import pyarrow as pa

from benchsweep.decide import metrics, scaling
from benchsweep.decide.frames import group_numbers
from benchsweep.decide.inference.standings import Standings
from benchsweep.decide.output.columns import parameters_of, table_of, take
from benchsweep.errors import UserError


def scaling_table(standings: Standings, warnings: list[str]) -> pa.Table | None:
    """None unless the sweep is such a study. With no telling which kind, it asks."""
    lineup, kind = standings.lineup, standings.compare.scaling
    catalogue, roles = lineup.catalogue, lineup.roles
    entrants = standings.ranked[lineup.usable[standings.ranked]]
    if not len(entrants) or (name := workers_of(standings)) is None:
        return None
    is_rate = metrics.is_rate(lineup.metric, lineup.units)
    if not (is_rate or lineup.units == {"s"} or kind):
        return None

    series = catalogue.series.iloc[lineup.row[entrants]]
    workers = series[name].to_numpy(float)
    sizes = [it for it in catalogue.parameters if it not in [name, *roles.tune]]
    numbers = {it: series[it].to_numpy(float) for it in sizes if _is_positive(series[it])}
    growing = scaling.growing_with(workers, numbers)
    if not growing or is_rate:
        kind = kind or "strong"
    elif not kind:
        warnings.append(
            f"{growing[0]} grows with {name}, so speedup and efficiency depend on the kind of "
            f"study. Under compare, write `scaling: weak` if the work grows with {name}, or "
            "`scaling: strong` if it stays the same."
        )
    # What has one value for each number of workers, such as nodes beside ranks, splits no line.
    others = [it for it in roles.per + roles.among if it not in [name, *growing]]
    spread = series.groupby(workers)[others].nunique(dropna=False).max()
    line = group_numbers(series, [it for it in others if spread[it] > 1])
    line = line << 32 | lineup.part[entrants]
    if growing and pd.MultiIndex.from_arrays([line, workers]).has_duplicates:
        # Several problems grow side by side. Each keeps its size for one worker.
        shares = (numbers[growing[0]] / workers).round(9)
        line = pd.MultiIndex.from_arrays([line, shares]).factorize(sort=True)[0]
    order = np.lexsort((workers, line))
    entrants, workers, line = entrants[order], workers[order], line[order]
    value, first = standings.value[entrants], np.searchsorted(line, line)
    speedup, efficiency = scaling.speedup_and_efficiency(
        value, value[first], workers / workers[first], is_rate=is_rate, weak=kind == "weak"
    )
    # Alone on its line, a result would be 100% efficient against itself.
    known = bool(kind) & (pd.Index(line).duplicated(keep=False) | (workers == workers.min()))
    own = {
        "value": value,
        "unit": take(catalogue.summary["unit"], lineup.row[entrants]),
        "speedup": np.where(known, speedup, np.nan),
        "efficiency": np.where(known, efficiency, np.nan),
        "kind": np.full(len(entrants), kind, object),
    }
    return table_of("scaling", parameters_of(lineup, entrants), own)


def workers_of(standings: Standings) -> str | None:
    """The one parameter in `among`, if it counts workers. With `scaling`, one in `per` will do."""
    roles, series = standings.lineup.roles, standings.lineup.catalogue.series
    asked, alone = standings.compare.scaling, roles.among if len(roles.among) == 1 else []
    names = [*filter(scaling.counts_workers, roles.among + roles.per if asked else alone)]
    names += alone if asked else []
    found = next((name for name in names if _is_positive(series[name])), None)
    if asked and found is None:
        raise UserError(
            "scaling needs a parameter that counts the workers, with several positive values. "
            "Name it alone in among, as in among: [ranks]",
            ("compare", "scaling"),
        )
    return found


def _is_positive(column: pd.Series) -> bool:
    values = column.cat.categories
    numeric = all(type(value) in (int, float) and value > 0 for value in values)
    return numeric and len(values) > 1 and not column.isna().any()
