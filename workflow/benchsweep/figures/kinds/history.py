"""Each series over its history, with its levels, its steps, and where it is broken."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from benchsweep.config.expressions import Expression
from benchsweep.figures.data.request import Request
from benchsweep.figures.drawing import marks
from benchsweep.figures.drawing.view import Drawing
from benchsweep.figures.layout import scales, text
from benchsweep.figures.layout.axis import value_axes
from benchsweep.figures.layout.categories import CategoryAxis
from benchsweep.figures.layout.legend import Legend, LegendEntry
from benchsweep.figures.layout.page import Page, Panel, PanelSize, lay_out
from benchsweep.figures.layout.sheet import INK, MUTED
from benchsweep.figures.palette import COLORS, style_at
from benchsweep.history.columns import column_names
from benchsweep.history.tracks import Tracks, find_tracks
from benchsweep.tables.model import Tables
from benchsweep.tables.parquet import read_parquet

KEYS = ("y", "log", "top")
_MOST_PANELS = 8
# A panel's SVG gets a picture in place of more dots than this.
_MOST_VECTOR_DOTS = 1000
_BROKEN = "#dfe2e6"
_STEP_LOOKS = {
    "worse": LegendEntry("worse", COLORS[3], dashes="-"),
    "better": LegendEntry("better", COLORS[2], dashes="-"),
    "refuted": LegendEntry("not so side by side", MUTED, dashes=":"),
}


def draw(request: Request) -> Drawing:
    sweep = request.sweep
    if not sweep.info.history:
        raise request.error("kind", "this needs a sweep with `history: {over: NAME}`")
    if request.spec.facet:
        request.warn("history has a panel for each series, and no use for facet. Leave that out.")
    table = read_parquet(sweep.folder / "steps.parquet")
    ignored = [name for name in sweep.info.parameters if name not in table.column_names]
    tracks = find_tracks(Tables.load(sweep.folder, samples=False), ignored)
    steps = _placed(table.to_pylist(), tracks)
    metric = request.sampled_quantity().metric
    chosen = _selected(request, tracks, metric)
    weight = steps[steps["look"] != "refuted"].groupby("track")["weight"].max()
    ranked = weight.reindex(chosen, fill_value=0).sort_values(ascending=False, kind="stable")
    shown = sorted(ranked.index[: request.spec.top or _MOST_PANELS])
    keys, steps = tracks.keys.loc[shown], steps[steps["track"].isin(shown)]
    series = [tracks.series[tracks.series["track"] == track] for track in shown]
    broken = [_broken(tracks, own["position"].to_numpy()) for own in series]

    names = [name for name in keys if tracks.keys.loc[chosen, name].nunique(dropna=False) > 1]
    # A `name` that the others were cut from only repeats them.
    fewer = [name for name in names if name not in sweep.info.cut_from]
    names = fewer if fewer and not keys.duplicated(fewer).any() else names
    refs = {value: it["ref"] for value, it in sweep.info.labels.get(tracks.over, {}).items()}
    x_axis = CategoryAxis([tracks.over], [(refs.get(str(it)) or it,) for it in tracks.values])
    y_scales = [_scale(request, *it) for it in zip(series, keys["unit"], strict=True)]
    entries = [LegendEntry("level", INK, dashes="-")]
    entries += [entry for look, entry in _STEP_LOOKS.items() if look in set(steps["look"])]
    entries += [LegendEntry("no result", _BROKEN, patch=True)] * any(map(len, broken))
    left_out = f"The {len(shown)} of {len(chosen):,} series with the largest steps"
    page = Page(
        request.spec.title or f"{metric[:1].upper()}{metric[1:]} over {tracks.over}",
        left_out if len(shown) < len(chosen) else "",
        [text.assignments(names, key) for key in keys[names].to_numpy()],
        [x_axis] * len(shown),
        value_axes(y_scales, metric),
        PanelSize(narrowest=2.6 if len(shown) > 3 else 5.4, widest=6.4, aspect=0.36),
        [Legend(entries)],
        columns=2,
    )
    sheet, panels = lay_out(page)
    drawn = []
    for panel, track, own, spans in zip(panels, shown, series, broken, strict=True):
        own_steps = steps[steps["track"] == track]
        level = _draw_series(panel.axes, own, own_steps, spans)
        _draw_steps(panel, own_steps, len(tracks.values))
        values = [tracks.values[position] for position in own["position"]]
        columns = {tracks.over: values, "value": own["value"], "value_level": level}
        drawn.append(pd.DataFrame({**keys.loc[track], **columns}))
    caption = (
        f"A dot is the {metric} at one {tracks.over}, oldest first, and a level is the median "
        "between two steps. A step that could not be narrowed to one place is a band."
    )
    return Drawing(sheet.figure, page.title, caption, pd.concat(drawn))


def _placed(rows: list[dict], tracks: Tracks) -> pd.DataFrame:
    own = column_names(tracks.parameters)
    numbers = {tuple(key): track for track, key in enumerate(tracks.keys.to_numpy())}
    positions = {value: position for position, value in enumerate(tracks.values)}
    steps = []
    for row in rows:
        change, is_refuted = row[own["change"]], row[own["side_by_side"]] == "refuted"
        steps.append(
            (
                numbers[tuple(row[name] for name in tracks.keys)],
                *(positions[row[own[side]]] for side in ("before", "after")),
                "refuted" if is_refuted else row[own["outcome"]],
                np.inf if change is None else abs(np.log1p(change)),
                f"{'' if change is None else f'{change:+.0%} '}at {text.label(row[own['after']])}",
            )
        )
    return pd.DataFrame(steps, columns=["track", "before", "after", "look", "weight", "label"])


def _selected(request: Request, tracks: Tracks, metric: str) -> list[int]:
    keys = tracks.keys[tracks.keys["metric"] == metric]
    if request.spec.part is not None:
        keys = keys[keys["part"] == request.spec.part]
    if request.spec.where is not None:
        keeps = Expression(request.spec.where, request.key("where"))
        keeps.require(keys.columns)
        keys = keys.loc[[bool(keeps(key)) for key in keys.to_dict("records")]]
    if keys.empty:
        field = "where" if request.spec.where else "part" if request.spec.part else "y"
        raise request.error(field, f"this leaves no series of {metric} to draw")
    return keys.index.tolist()


def _scale(request: Request, series: pd.DataFrame, unit: str | None) -> scales.Scale:
    values = series["value"].to_numpy()
    log = request.is_log("y", values)
    log = scales.spans_decades(values) if log is None else log
    # Wide enough that a steady series looks steady.
    with_room = np.append(values, np.median(values) * np.array([0.95, 1.05]))
    return scales.fitted(with_room, log, unit or "", padding=(0.08, 0.25))


def _broken(tracks: Tracks, usable: np.ndarray) -> np.ndarray:
    """The first and last position of each run of values that were tried, and gave no result."""
    tried = np.array(tracks.tried)
    edges = np.flatnonzero(np.diff(~np.isin(tried, usable), prepend=False, append=False))
    return np.column_stack([tried[edges[::2]], tried[edges[1::2] - 1]])


def _draw_series(
    axes: Axes, series: pd.DataFrame, steps: pd.DataFrame, broken: np.ndarray
) -> pd.Series:
    """Gives each value's level."""
    _bands(axes, broken[:, 0] - 0.5, broken[:, 1] + 0.5, facecolor=_BROKEN, zorder=0)
    x, y = series["position"], series["value"]
    size, is_dense = marks.dot_size(4 * len(series)), len(series) > _MOST_VECTOR_DOTS
    marks.dots(axes, x, y, style_at(0), size, rasterized=is_dense)
    stretches = series.groupby(np.searchsorted(steps["after"].sort_values(), x, side="right"))
    levels, places = stretches["value"].median(), stretches["position"]
    marks.strokes(axes, places.min() - 0.5, levels, places.max() + 0.5, levels, color=INK, lw=1)
    return stretches["value"].transform("median")


def _draw_steps(panel: Panel, steps: pd.DataFrame, length: int) -> None:
    axes, pitch = panel.axes, panel.box.width / length
    upright = {"transform": axes.get_xaxis_transform(), "zorder": 1}
    for name, own in steps.groupby("look"):
        entry, x = _STEP_LOOKS[name], own["after"].to_numpy() - 0.5
        look = {"color": entry.color, "linestyle": entry.dashes, "linewidth": 0.9}
        marks.strokes(axes, x, 0 * x, x, 0 * x + 1, **look, **upright)
        _bands(axes, own["before"].to_numpy() + 0.5, x, facecolor=entry.color, alpha=0.15)
    taken: list[tuple[float, float]] = []
    for step in steps[steps["look"] != "refuted"].sort_values("weight")[::-1].itertuples():
        width = (text.width(step.label, text.SMALL) + 0.08) / pitch
        left = step.after - 0.5 - (width if step.after + width > length else 0)
        if all(left >= end or left + width <= start for start, end in taken):
            taken.append((left, left + width))
            color = _STEP_LOOKS[step.look].color
            marks.write(axes, left + width / 2, 0.93, step.label, color=color, **upright)


def _bands(axes: Axes, left: np.ndarray, right: np.ndarray, **look: object) -> None:
    marks.boxes(
        axes, left, 0 * left, right, 0 * left + 1, transform=axes.get_xaxis_transform(), **look
    )
