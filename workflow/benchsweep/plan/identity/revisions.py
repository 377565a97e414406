"""Puts revisions in the place of a sweep's refs."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from benchsweep.config.git_axis import GitAxis
from benchsweep.config.grid import Grid, git_parameters
from benchsweep.config.models import SweepConfig
from benchsweep.config.sections import Compare
from benchsweep.config.templates import tree_name
from benchsweep.config.values import written
from benchsweep.errors import UserError
from benchsweep.history.revisions import Revisions, resolve
from benchsweep.measure.preparing.workshops import MOST_WORKSHOPS


@dataclass
class SweepRevisions:
    by_parameter: dict[str, Revisions] = field(default_factory=dict)

    @property
    def order(self) -> dict[str, list[Any]]:
        return {name: list(each.by_value) for name, each in self.by_parameter.items()}

    @property
    def labels(self) -> dict[str, dict[str, dict[str, str]]]:
        return {
            name: {
                it.value: {"ref": it.ref, "date": it.date, "subject": it.subject}
                for it in each.ordered
            }
            for name, each in self.by_parameter.items()
        }

    @property
    def warnings(self) -> list[str]:
        return [warning for each in self.by_parameter.values() for warning in each.warnings]

    def usual_imports(self) -> list[str]:
        """Each checkout's top and its `src`, after the place that the project has in it."""
        folders = []
        for name, each in self.by_parameter.items():
            place = os.path.relpath(os.curdir, each.repository.folder)
            places = [] if place.split(os.sep)[0] in (os.curdir, os.pardir) else [f"/{place}"]
            tops = [f"{{{tree_name(name)}}}{it}" for it in (*places, "")]
            folders += [f"{top}{inner}" for top in tops for inner in ("", "/src")]
        return folders

    def of_point(self, texts: Mapping[str, str]) -> dict[str, dict[str, str]]:
        """A recipe's `revisions`."""
        return {
            name: {
                "value": value,
                "commit": each.by_value[value].commit,
                "repo": each.repository.folder,
            }
            for name, each in self.by_parameter.items()
            if (value := texts.get(name))
        }


def resolve_revisions(sweep: SweepConfig) -> tuple[SweepConfig, SweepRevisions]:
    """The sweep with plain values under `params`, `baseline` and `reference`."""
    found = SweepRevisions()
    grids: list[Grid] = [dict(grid) for grid in sweep.params]
    for name in git_parameters(sweep.params):
        try:
            found.by_parameter[name] = _resolve_parameter(name, grids)
        except UserError as error:
            raise UserError(str(error), ("params", name)) from None
    if not found.by_parameter:
        return sweep, found
    for each in found.by_parameter.values():
        if len(each.ordered) > MOST_WORKSHOPS and not sweep.history:
            each.warnings.append(
                f"Only {MOST_WORKSHOPS} revisions take turns at a time, so a drifting machine may "
                "set the others apart. `history` checks each difference side by side."
            )
    update: dict[str, Any] = {"params": grids}
    if sweep.function and sweep.imports is None:
        update["imports"] = found.usual_imports()
    for key, inner in (("compare", "baseline"), ("verify", "reference")):
        if (section := getattr(sweep, key)) and (values := getattr(section, inner)):
            plain = {name: _value(found, name, it, (key, inner)) for name, it in values.items()}
            update[key] = section.model_copy(update={inner: plain})
    if (compare := update.get("compare")) and compare.among is None:
        update["compare"] = _among_revisions(compare, found)
    return sweep.model_copy(update=update), found


def _among_revisions(compare: Compare, found: SweepRevisions) -> Compare:
    """Against a revision each benchmark meets itself, whatever competes in the log's format."""
    named = list(compare.baseline or ())
    free = found.by_parameter.keys() - {
        *(compare.tune or ()),
        *(compare.per or ()),
        *compare.ignore,
    }
    return compare.model_copy(update={"among": named}) if free >= set(named) else compare


def _resolve_parameter(name: str, grids: list[Grid]) -> Revisions:
    """Replaces its axis in each grid."""
    axes = [grid[name] for grid in grids if name in grid]
    if not all(isinstance(axis, GitAxis) and axis.repo == axes[0].repo for axis in axes):
        raise UserError("in every grid this must have revisions, and of one repository.")
    refs = list(dict.fromkeys(ref for axis in axes for ref in axis))
    every = resolve(GitAxis({"git": refs, "repo": axes[0].repo}))
    for grid in grids:
        if name in grid:
            grid[name] = list((every if grid[name].refs == refs else resolve(grid[name])).by_value)
    return every


def _value(found: SweepRevisions, name: str, given: Any, key: tuple[str, str]) -> Any:
    if name not in found.by_parameter or given is None:
        return given
    if value := found.by_parameter[name].value_of(written(given)):
        return value
    cure = f"List it too, as in {name}: {{git: [{written(given)}, ...]}}."
    raise UserError(f"'{written(given)}' is none of the revisions of {name}. {cure}", key)
