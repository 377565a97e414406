"""The look of each group of series, the same in every figure of a sweep."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex

from benchsweep.figures.data import dims
from benchsweep.figures.data.dims import Values
from benchsweep.figures.data.tables import SweepTables
from benchsweep.figures.layout import text
from benchsweep.figures.layout.legend import Legend, LegendEntry
from benchsweep.figures.palette import COLORS, Style, style_at

_PLAIN = Style("#4d5b6b", "o", "-", "")


class Coloring:
    """The candidates' colours mean candidates. Other parameters get steps along one ramp."""

    def __init__(self, sweep: SweepTables, names: Sequence[str]) -> None:
        self.sweep = sweep
        self.by_candidate = bool(sweep.among) and set(sweep.among) <= set(names)
        self._others = [name for name in names if not self.by_candidate or name not in sweep.among]
        self.names = [*(sweep.among if self.by_candidate else []), *self._others]

    @cached_property
    def _order(self) -> dict[Values, int]:
        summary = self.sweep.summary
        rows = dims.stacked(summary, dims.with_values(summary, "part", "total"))
        return {key: index for index, key in enumerate(dims.keys(rows, self._others))}

    def style(self, key: Values) -> Style:
        split = len(key) - len(self._others)
        index, count = (self._order.get(key[split:], 0), len(self._order)) if key else (0, 1)
        if self.by_candidate:
            style = self.sweep.styles[self.sweep.label(key[:split])]
            variant = style_at(index * len(COLORS))
            return style._replace(dashes=variant.dashes, hatch=variant.hatch) if index else style
        if count == 1:
            return _PLAIN if self.sweep.among else style_at(0)
        if not self.sweep.among and not dims.is_numeric(self.sweep.summary, self.names[0]):
            return style_at(index)
        color = to_hex(colormaps["magma"](0.15 + 0.65 * index / (count - 1)))
        return Style(color, style_at(index).marker, "-", "")

    def label(self, key: Values) -> str:
        split = len(key) - len(self._others)
        words = [text.printable(self.sweep.label(key[:split]))] if split else []
        for name, value in zip(self._others, key[split:], strict=True):
            is_clear = isinstance(value, str) or len(key) == 1
            words.append(text.label(value) if is_clear else f"{name}={text.label(value)}")
        return ", ".join(words)

    def groups(self, rows: pd.DataFrame) -> list[tuple[Style, pd.DataFrame]]:
        return [(self.style(key), group) for key, group in dims.groups(rows, self.names)]

    def failures(self, rows: pd.DataFrame, along: str = "") -> list[tuple[str, np.ndarray | None]]:
        """What `marks.failure_strip` takes. `along` is the column that places a cross."""
        groups = self.groups(rows[~rows["usable"]])
        return [(style.color, group[along] if along else None) for style, group in groups]

    def legend(
        self, rows: pd.DataFrame, line: bool = False, patch: bool = False, marker: bool = True
    ) -> Legend:
        entries = []
        for key in dims.keys(rows, self.names) if self.names else []:
            style = self.style(key)
            look = (style.marker if marker else "", style.dashes if line else "", patch)
            entries.append(
                LegendEntry(self.label(key), style.color, *look, "" if marker else style.hatch)
            )
        return Legend(entries, ", ".join(self.names))
