"""What the config alone shows to be doubtful or far too large, before anything is measured."""

from collections.abc import Iterator, Sequence

from benchsweep.columns import Value
from benchsweep.config import grid
from benchsweep.config.checks import expressions
from benchsweep.config.doubts import futile_comparisons, has_invisible, lookalikes, loses_meaning
from benchsweep.config.expressions import Expression, TooLarge
from benchsweep.config.models import SweepConfig
from benchsweep.config.values import WrittenFloat, unspelt
from benchsweep.errors import UserError
from benchsweep.plan.derived import Derivation


def find_doubts(sweep: SweepConfig, filtered: bool) -> list[str]:
    """`filtered` tells that `where` chooses points. Otherwise the tables look at it themselves."""
    doubts = list(_of_values(sweep))
    if filtered and sweep.where:
        where = Expression(sweep.where, ("where",))
        doubts += futile_comparisons(where, lambda name: _values_of(sweep, name))
    return doubts


def _of_values(sweep: SweepConfig) -> Iterator[str]:
    # The tables hold these as they were written, but a function would still get numbers.
    spelt = set() if sweep.function else grid.textual_parameters(sweep.params)
    for name in grid.parameter_names(sweep.params):
        axes = (each.get(name) for each in sweep.params)
        values = [value for axis in axes if isinstance(axis, list) for value in axis]
        if name not in spelt:
            yield from _misread(f"The value {{}} of {name}", values)
        hidden = [value for value in values if isinstance(value, str) and has_invisible(value)]
        if name not in sweep.rename and (alike := list(lookalikes(name, map(unspelt, values)))):
            yield from alike
        elif hidden:
            yield (
                f"The value {hidden[0]!a} of {name} holds a character that looks like a space or "
                "like nothing, as pasted text often does. Retype it, unless that is meant."
            )
    for name, changes in sweep.rename.items():
        yield from _misread(f"The new name {{}} under rename.{name}", list(changes.values()))


def _misread(subject: str, values: Sequence[Value]) -> Iterator[str]:
    for value in values:
        if isinstance(value, WrittenFloat) and loses_meaning(value.text):
            yield (
                f"{subject.replace('{}', value.text, 1)} is read as the number {value!r}, which is "
                "what tables show and a function gets. If it is a version or a label, put it and "
                f'its fellows in quotes: "{value.text}". If it is a number, write {value!r}.'
            )
            return


def _values_of(sweep: SweepConfig, name: str) -> list[Value]:
    """As `where` sees them. Only the axes that they follow from are expanded."""
    needed = Derivation(sweep, [name]).drawn_from([name])
    grids = [{key: axis for key, axis in each.items() if key in needed} for each in sweep.params]
    if grid.size(grids) > grid.MAX_POINTS:
        return []
    derivation = Derivation(sweep.model_copy(update={"params": grids}), [name])
    return list(dict.fromkeys(derivation(params)[name] for params, _ in grid.expand(grids)))


def refuse_too_large(sweep: SweepConfig) -> None:
    """Tries `derive` and `cost` on the first point. Their other faults may depend on the logs."""
    firsts = [{name: [axis[0]] for name, axis in each.items()} for each in sweep.params]
    params, _ = next(grid.expand(firsts))
    where = Expression(sweep.where or "true", ("where",))
    try:
        if where.names and not where(Derivation(sweep, where.names)(params)):
            return
        values = Derivation(sweep)(params)
        for expression in expressions(sweep):
            if expression.key[0] == "cost" and expression.names <= values.keys():
                expression(values)
    except TooLarge:
        raise
    except UserError:
        return
