"""One figure's keys, checked against its sweep, and the series that they select."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from benchsweep import wording
from benchsweep.config.doubts import futile_comparisons
from benchsweep.config.expressions import Expression
from benchsweep.config.sections import Figure
from benchsweep.errors import Key, UserError, suggest
from benchsweep.figures.data import dims, quantities
from benchsweep.figures.data.quantities import Quantity
from benchsweep.figures.data.tables import SweepTables


class NothingUsable(Exception):
    """Every selected series has failed. The figure then lists them."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows


class Unanswered(Exception):
    """The figure would have to guess what the study means. It then shows this question."""


@dataclass
class Request:
    sweep: SweepTables
    name: str
    spec: Figure
    may_slice: bool = False
    """A default figure shows a slice of a sweep that has too many panels, where a user's fails."""
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Sentences for the caption, on what was selected."""
    left_out: str = ""
    """What `top` kept, for the line under the title."""

    def key(self, field: str) -> Key:
        return ("figures", self.name, field)

    def error(self, field: str, message: str) -> UserError:
        return UserError(message, self.key(field))

    def warn(self, message: str) -> None:
        if (sentence := f"Figure {self.name}: {message}") not in self.warnings:
            self.warnings.append(sentence)

    @property
    def dimensions(self) -> list[str]:
        return [*self.sweep.parameters, "part"]

    def parameters(self, field: str, names: Sequence[str] | None = None) -> list[str]:
        """The parameters that the key `field` names."""
        names = getattr(self.spec, field) or [] if names is None else names
        for name in names:
            if name not in self.dimensions:
                hint = suggest(name, self.dimensions)
                raise self.error(field, f"{field} names '{name}', which is not a parameter. {hint}")
        return list(dict.fromkeys(names))

    @property
    def placed(self) -> list[str]:
        """The parameters that need no axis."""
        return [*self.parameters("color"), *self.parameters("facet"), *self.spec.best]

    @property
    def workers(self) -> list[str]:
        """The parameter that a speedup or an efficiency grows along, if the figure shows one."""
        if self.spec.y not in (["speedup"], ["efficiency"]):
            return []
        usual = [self.sweep.workers] if self.sweep.workers else []
        x = self.spec.x or usual
        return x if self.spec.scaling or self.spec.y == ["efficiency"] or x == usual else []

    def free(self, rows: pd.DataFrame) -> list[str]:
        """The parameters that vary, and that an axis could take."""
        unplaced = [name for name in self.sweep.identity if name not in self.placed]
        return [name for name in unplaced if dims.count(rows, [name]) > 1]

    def quantity(self, field: str = "y", default: str | None = None) -> Quantity:
        given = getattr(self.spec, field) or [default]
        names = [given] if isinstance(given, str) else given
        if len(names) > 1:
            raise self.error(field, f"{field} takes one quantity here. Draw a figure for each")
        return quantities.find(self.sweep, names[0], self.key(field))

    def sampled_quantity(self) -> Quantity:
        """`y`, for the kinds that draw samples."""
        if not quantities.has_samples(quantity := self.quantity()):
            cause = f"{self.spec.kind} draws measured values, and they have no {quantity.name}"
            raise self.error("y", f"{cause}. Use kind: lines or bars")
        return quantity

    def names_quantity(self, field: str) -> bool:
        known = {*quantities.names(self.sweep), "value"} - set(self.dimensions)
        return bool(names := getattr(self.spec, field)) and names[0] in known

    def change(self, **keys: Any) -> None:
        self.spec = self.spec.model_copy(update=keys)

    def plane(self) -> tuple[list[str], list[str], Quantity]:
        """The parameters along x and y, and the quantity over them: `z`, or else `y`."""
        x = self.parameters("x")
        if self.names_quantity("y"):
            return x[:1], x[1:], self.quantity("y")
        y = self.parameters("y")
        return (x, y, self.quantity("z")) if y else (x[:1], x[1:], self.quantity("z"))

    def is_log(self, side: str, values: np.ndarray) -> bool | None:
        """What `log` says of an axis, or None. A plain `true` means every numeric axis."""
        if self.spec.log is None:
            return None
        wanted = self.spec.log if isinstance(self.spec.log, bool) else side in self.spec.log
        if wanted and (values <= 0).any():
            self.warn(
                "an axis is linear, because a logarithmic one would lose values of 0 or less."
            )
            return False
        return wanted

    def select(self, rows: pd.DataFrame, every_part: bool = False) -> pd.DataFrame:
        """The rows that `part` and `where` keep. `every_part` is the default in place of total."""
        spec = self.spec
        where = Expression(spec.where, self.key("where")) if spec.where else None
        named = [*(spec.x or []), *(spec.y or []), *(spec.color or []), *(spec.facet or [])]
        named += where.names if where else []
        parts = [part for (part,) in dims.keys(rows, ["part"])]
        if spec.part is not None:
            if spec.part not in parts:
                hint = suggest(spec.part, parts)
                raise self.error("part", f"no series has the part '{spec.part}'. {hint}")
            rows = rows[dims.has(rows, "part", spec.part)]
        elif "total" in parts and not every_part and "part" not in named:
            rows = rows[dims.has(rows, "part", "total")]
        if where:
            where.require(self.dimensions)
            names = sorted(where.names)
            for doubt in futile_comparisons(where, lambda n: [v for (v,) in dims.keys(rows, [n])]):
                self.warn(doubt[0].lower() + doubt[1:])
            rows = rows[
                dims.mapped(
                    rows, names, lambda key: bool(where(dict(zip(names, key, strict=True))))
                )
            ]
            if not len(rows):
                raise self.error("where", self._keeps_nothing(where))
            self.notes.append(f"Only where {spec.where}.")
        return rows

    def _keeps_nothing(self, where: Expression) -> str:
        summary = self.sweep.summary
        levels = {name: [key[0] for key in dims.keys(summary, [name])] for name in where.names}
        found = [
            f"{name} is {', '.join(map(wording.scalar, levels[name][:8]))}"
            + ("..." if len(levels[name]) > 8 else "")
            for name in sorted(where.names)
        ]
        return ". ".join([f'"{where.text}" keeps no series', *found])

    def series(self, quantity: Quantity, measured_parts: bool = False) -> pd.DataFrame:
        """The selected series of the quantity's metric, at every setting.

        With `measured_parts` the default is each part that the log has, and not their total.
        """
        rows = self.sweep.series
        rows = rows[dims.has(rows, "metric", quantity.metric)]
        if not len(rows):
            raise NothingUsable(self.sweep.summary)
        if measured_parts and self.spec.part is None:
            rows = rows[rows["id"] < len(self.sweep.summary)]
            if len(parts := rows[~dims.has(rows, "part", "total")]):
                rows = dims.stacked(rows[rows["usable"] & dims.has(rows, "part", "total")], parts)
        rows = self.select(rows, every_part=measured_parts)
        usable = rows[rows["usable"]]
        if not len(usable):
            raise NothingUsable(rows)
        if len(units := dims.keys(usable, ["unit"])) > 1:
            raise self.error(
                "where",
                f"{quantity.metric} comes in the units {units[0][0]!r} and {units[1][0]!r}, which "
                "cannot share an axis. Keep one kind with `where`",
            )
        return quantities.with_ranking(self.sweep, rows)

    def at_best(self, rows: pd.DataFrame, shown: Sequence[str]) -> pd.DataFrame:
        """Each candidate at its best of the settings not `shown`; then `best` and `top`."""
        sweep, best = self.sweep, self.parameters("best")
        shown = [*shown, *self.parameters("color"), *self.parameters("facet"), "part"]
        hidden = [name for name in sweep.tune if name not in shown and self.spec.tuned]
        if not hidden and not best and not self.spec.top:
            return rows
        rows = self._with_merit(rows)
        kept = [name for name in [*sweep.identity, *shown] if name not in hidden]
        if dims.count(rows, kept) < len(rows):
            self.notes.append(f"Each stands at its best {', '.join(hidden)}.")
            rows = dims.first_of_each(rows, kept, ~rows["usable"], ~rows["chosen"], rows["merit"])
        if best:
            self.notes.append(f"Only the best {', '.join(best)} is drawn.")
            descriptive = [
                name for name in kept if name not in shown and dims.determines(rows, best, name)
            ]
            descriptive += [name for name in sweep.info.cut_from if name not in shown]
            rest = [name for name in kept if name not in [*best, *descriptive]]
            rows = dims.first_of_each(rows, rest, rows["merit"])
        return self._top(rows, self.spec.top) if self.spec.top else rows

    def _top(self, rows: pd.DataFrame, count: int) -> pd.DataFrame:
        among = self.sweep.among
        if not among:
            raise self.error("top", "top counts candidates. Give the sweep a compare")
        if (total := dims.count(rows, among)) > count:
            self.left_out = f"the best {count:,} of {total:,} candidates"
            self.notes.append(f"Only {self.left_out} are drawn.")
        return dims.leading(rows, among, [*self.sweep.per, "part"], rows["merit"], count)

    def _with_merit(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The compared metric picks the best, whichever metric is drawn."""
        sweep, judged = self.sweep, rows
        found = np.arange(len(rows))
        if not dims.has(rows, "metric", sweep.metrics[0]).all():
            judged = sweep.series[dims.has(sweep.series, "metric", sweep.metrics[0])]
            judged = quantities.with_ranking(sweep, judged)
            found = dims.match(rows, judged, self.dimensions)
        merit = dims.pick(judged["value"], found) * (1 if sweep.lower_is_better else -1)
        return rows.assign(merit=merit, chosen=dims.pick(judged["ranked"], found) == 1)

    def compute(self, rows: pd.DataFrame, quantity: Quantity, field: str = "y") -> pd.DataFrame:
        """`value` becomes the quantity, and `measured` keeps the metric. A lack is a warning."""
        computed = quantities.compute(self.sweep, rows, quantity, self.key(field))
        return self.checked(computed.assign(measured=rows["value"]), quantity)

    def checked(self, rows: pd.DataFrame, quantity: Quantity) -> pd.DataFrame:
        lacking = rows["usable"] & np.isnan(rows["value"])
        if lacking.any():
            cause = "the cost gives it none, or its time is 0"
            if quantity.unit == "×" or quantity.name == "efficiency":
                cause = "what it is measured against is missing, has failed or is 0"
            self.warn(
                f"{wording.count(int(lacking.sum()), 'series')} with no {quantity.name} cannot be "
                f"drawn, such as {self.describe(rows[lacking])}: {cause}."
            )
        if np.isnan(rows["value"]).all():
            raise NothingUsable(rows)
        return rows[~lacking]

    def describe(self, rows: pd.DataFrame) -> str:
        """The first row's point."""
        summary = self.sweep.summary
        names = [name for name in self.sweep.identity if dims.count(summary, [name]) > 1]
        (key,) = dims.keys(rows.head(1), names)
        return wording.point(dict(zip(names, key, strict=True))) or "the only point"
