"""Finds a function whose later calls do far less than its first, as after sorting in place."""

import pandas as pd
import pyarrow.compute as pc

from benchsweep import wording
from benchsweep.columns import USABLE_STATUSES
from benchsweep.decide.frames import group_numbers, series_frame
from benchsweep.tables.model import Tables
from benchsweep.verify.later_calls import USE_PREPARE

_FAR_SLOWER = 4
# Cold caches and code that runs for the first time can cost this much by themselves.
_COLD_START_SECONDS = 3e-4


def first_call_warnings(tables: Tables, per: list[str]) -> list[str]:
    """For a function's sweep, in which the parameters `per` make a problem."""
    summary, labels = tables.summary, series_frame(tables)
    firsts = tables.samples.filter(pc.equal(tables.samples["iteration"], 0))
    # The quickest, since a busy machine can hold up any one call.
    quickest = firsts.select(["series", "value"]).to_pandas().groupby("series")["value"].min()
    times = pd.DataFrame({"later": summary["value"].to_numpy()})
    times["first"] = quickest.reindex(summary["series"].to_pylist()).to_numpy()
    times["contest"] = group_numbers(labels, [*per, "part"])
    is_timed = (labels["metric"] == "time") & labels["status"].isin(USABLE_STATUSES)
    times = times[is_timed & (times["later"] > 0)]
    ratio = times["first"] / times["later"]
    steadiest = ratio.groupby(times["contest"]).transform("min").clip(lower=1)
    stands_out = ratio > _FAR_SLOWER * steadiest
    found = ratio[stands_out & (times["first"] - times["later"] > _COLD_START_SECONDS)]
    if found.empty:
        return []
    row = found.idxmax()
    named = {name: summary[name][row].as_py() for name in (*tables.info.parameters, "part")}
    return [
        f"The first call is far slower than the later ones, and a rival's is not: "
        f"{wording.count(len(found), 'series')}. In "
        f"{wording.point(named).removesuffix(' part=total')}, it takes {found[row]:,.0f} times as "
        "long. That is harmless if it compiles or loads something, but not if it sorts its input "
        f"or remembers its result. {USE_PREPARE}"
    ]
