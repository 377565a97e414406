"""A point's parameters as the tables will show them: after `rename`, with tags and `derive`."""

from collections.abc import Collection, Mapping

from benchsweep.columns import Value
from benchsweep.config import grid
from benchsweep.config.expressions import Expression
from benchsweep.config.mixed_values import with_numbers
from benchsweep.config.models import SweepConfig
from benchsweep.config.needs import in_order_of_need
from benchsweep.config.templates import LATE_NAMES, Template
from benchsweep.config.values import written
from benchsweep.decide.parameters import sources
from benchsweep.errors import UserError
from benchsweep.formats.values import natural


class Derivation:
    """Works out those of the `wanted` parameters, or of all, that need no log."""

    def __init__(self, sweep: SweepConfig, wanted: Collection[str] | None = None) -> None:
        self._tags, given = sweep.tags, grid.parameter_names(sweep.params)
        self._renames = {name: sweep.rename[name] for name in given if name in sweep.rename}
        derive = {name: Expression(text, ("derive", name)) for name, text in sweep.derive.items()}
        untexted = grid.untexted(sweep.params) if derive else {}
        self._expressions = {name: with_numbers(it, untexted) for name, it in derive.items()}
        #: What each computed parameter draws on, whether a log gives that or not.
        self.inputs = {name: [tag.source] for name, tag in sweep.tags.items()}
        self.inputs |= {name: sorted(it.names) for name, it in derive.items()}
        needed = self.inputs.keys() & sources(list(wanted or self.inputs), self.inputs)
        order = in_order_of_need({name: self.inputs[name] for name in needed})
        self._order: list[str] = []
        #: The parameters that it gives.
        self.names = [name for name in given if name not in self.inputs]
        for name in order:
            if set(self.inputs[name]) <= {*self.names, *({name} & set(given))}:
                self._order.append(name)
                self.names.append(name)

    def drawn_from(self, names: Collection[str]) -> set[str]:
        """`names`, and all that they are computed from."""
        return sources(list(names), self.inputs)

    def __call__(self, params: Mapping[str, Value]) -> Mapping[str, Value]:
        if not (self._renames or self._order):
            return params
        values = dict(params)
        for name, changes in self._renames.items():
            values[name] = changes.get(written(values[name]), values[name])
        for name in self._order:
            if name in self._expressions:
                values[name] = self._expressions[name](values)
            else:
                text = self._tags[name].cut(values[self._tags[name].source])
                values[name] = None if text is None else natural(text)
        return values


class DerivedSlots:
    """The tags and derived parameters among the `slots` of templates.

    A name that `params` has too, or `{out}` and its like, keeps that meaning.
    """

    def __init__(self, sweep: SweepConfig, slots: Collection[str]) -> None:
        taken = {*grid.parameter_names(sweep.params), *LATE_NAMES}
        #: All that a template may be meant to name, whether it needs a log or not.
        self.known = {*sweep.tags, *sweep.derive} - taken
        self.used = self.known.intersection(slots)
        self._derivation = Derivation(sweep, self.used) if self.used else None

    def check(self, template: Template) -> None:
        for name in sorted(self.used & template.names):
            assert self._derivation
            if name not in self._derivation.names:
                lacking = self.sources([name]) - {*self._derivation.names, *self.known}
                raise UserError(
                    f"{{{name}}} is computed from {', '.join(sorted(lacking)) or 'itself'}, which "
                    "`params` does not give, so it has no value before the launch.",
                    template.key,
                )

    def sources(self, names: Collection[str]) -> set[str]:
        """`names`, and what the derived slots among them are computed from."""
        derived = self._derivation.drawn_from(self.used & {*names}) if self._derivation else ()
        return {*names, *derived}

    def texts(self, params: Mapping[str, Value]) -> dict[str, str]:
        """A null has no text. `n / 2` gives a program `32`, not `32.0`."""
        if not self._derivation:
            return {}
        values, texts = self._derivation(params), {}
        for name in self.used:
            if (value := values[name]) is not None:
                is_whole = type(value) is float and value.is_integer()
                texts[name] = f"{value:.0f}" if is_whole else written(value)
                if "\0" in texts[name]:
                    raise UserError("a value cannot hold a NUL character.", ("derive", name))
        return texts
