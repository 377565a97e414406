"""The rules that span several keys of a sweep. All are checked before anything runs."""

import re
from collections.abc import Iterator

from benchsweep import columns
from benchsweep.config import grid
from benchsweep.config.cures import ONLY_ONE
from benchsweep.config.expressions import Expression
from benchsweep.config.models import ORIGINS, Config, SweepConfig
from benchsweep.config.templates import LATE_NAMES
from benchsweep.errors import Key, UserError, suggest

NAME_PATTERN = r"\w[\w.+-]*"

_LAUNCHING = {
    *("params", "shell", "build", "env", "setup", "before", "after", "sources", "fingerprint"),
    *("launches", "budget", "timeout", "recheck", "pin", "stdout", "parallel_builds"),
}
_TIMER = {"python", "warmup", "iterations", "interleave", "imports"}
_MEANINGLESS_WITH = {
    "command": _TIMER,
    "function": {"format", "stdout"},
    "files": _LAUNCHING | _TIMER,
    "combine": _LAUNCHING | _TIMER | {"format", "resources", "exclusive", "machine"},
}
_ASCII_NAME = r"[A-Za-z_][A-Za-z0-9_]*"


def check_name(name: str, key: Key) -> None:
    if not re.fullmatch(NAME_PATTERN, name) or len(name.encode()) > 100:
        cure = "Use up to 100 letters, digits and the signs _ - . +, starting with no sign."
        raise UserError(f"this name becomes a file's name. {cure}", key)


def check_sweep(name: str, config: Config) -> None:
    sweep = config.sweeps[name]
    if sweep.search and not (sweep.command or sweep.function):
        cause = "a search chooses what to measure, so it needs `command` or `function`."
        raise UserError(f"{cause} Remove it.", ("search",))
    _check_origin(sweep)
    _check_parameter_names(sweep)
    _check_search(sweep)
    _check_history(sweep)
    if (size := grid.size(sweep.params)) > grid.MAX_POINTS and not sweep.search:
        cause = f"this has {size:,} points, and the limit is {grid.MAX_POINTS:,} (a million)."
        cure = "Use fewer values or a list of smaller grids, or try only some with `search`."
        raise UserError(f"{cause} {cure}", ("params",))
    for section in ("env", "resources"):
        for variable in getattr(sweep, section):
            if not re.fullmatch(_ASCII_NAME, variable):
                raise UserError(
                    "this name may have only letters, digits and _.", (section, variable)
                )
    for figure in sweep.figures or {}:
        check_name(figure, ("figures", figure))
    _check_combined(name, config, ())
    list(expressions(sweep))


def expressions(sweep: SweepConfig) -> Iterator[Expression]:
    texts: dict[Key, str | None] = {("where",): sweep.where}
    texts |= {("derive", name): text for name, text in sweep.derive.items()}
    texts |= {("figures", name, "where"): it.where for name, it in (sweep.figures or {}).items()}
    if sweep.cost:
        texts |= {("cost", "flops"): sweep.cost.flops, ("cost", "bytes"): sweep.cost.bytes}
    return (Expression(text, key) for key, text in texts.items() if text is not None)


def _check_origin(sweep: SweepConfig) -> None:
    given = [key for key in ORIGINS if getattr(sweep, key) is not None]
    if len(given) != 1:
        found = f"This one has {' and '.join(given) or 'none'}."
        raise UserError(
            f"a sweep needs exactly one of {', '.join(ORIGINS)}. {found}", (*given[1:2],)
        )
    for key in sorted(sweep.model_fields_set & _MEANINGLESS_WITH[sweep.origin]):
        cure = "Remove it."
        if key == "warmup" and sweep.command:
            cure += " To warm the caches, run the command in `setup` or `before` too."
        if key == "interleave" and sweep.command:
            cure += " Commands take turns launch by launch as it is."
        raise UserError(f"this has no effect in a sweep with `{sweep.origin}`. {cure}", (key,))
    reads_output = sweep.format and (
        sweep.format.name != "wall" or "result" in sweep.format.options
    )
    lines = [sweep.command or "", *sweep.after, *sweep.env.values()]
    if sweep.stdout == "discard" and reads_output and not any("{log}" in it for it in lines):
        cure = "Remove it, or have the command write its results to {log}."
        raise UserError(f"this leaves `format` nothing to read. {cure}", ("stdout",))
    if sweep.budget is not None and sweep.launches.race != "auto":
        raise UserError(
            "only `launches: auto` has a budget. Add that, or remove this.", ("budget",)
        )
    if sweep.function and not re.fullmatch(
        r"[\w-]+(\.[\w-]+)*(?<!\.py):\w+(\.\w+)*", sweep.function
    ):
        cure = "Write module:name, such as bench.kernels:make for `make` in bench/kernels.py."
        if "{" in sweep.function:
            cure = f"It is no template. {ONLY_ONE['function',]}"
        raise UserError(f"'{sweep.function}' names no function. {cure}", ("function",))


def _check_parameter_names(sweep: SweepConfig) -> None:
    keys: list[Key] = [("tags", name) for name in sweep.tags]
    keys += [("derive", name) for name in sweep.derive]
    for index, one_grid in enumerate(sweep.params):
        place = ("params", index) if len(sweep.params) > 1 else ("params",)
        keys += [(*place, name) for name in one_grid]
    for key in keys:
        name = str(key[-1])
        if name in columns.RESERVED or (key[0] == "params" and name in LATE_NAMES):
            raise UserError(f"'{name}' is a reserved name. Call it, say, '{name}_param'.", key)
        if not name.isidentifier():
            raise UserError("a parameter's name may have only letters, digits and _.", key)


def _check_search(sweep: SweepConfig) -> None:
    if sweep.parallel_builds > 1 and not any("{exe}" in line for line in sweep.build):
        cause = "only builds that write {exe} can run side by side."
        raise UserError(f"{cause} Remove this.", ("parallel_builds",))
    if not sweep.search:
        return
    if not (sweep.compare and sweep.compare.among):
        cure = (
            "Name them, as in compare: {among: [variant], tune: [tile, unroll]}. "
            "With only one kernel, write among: [tile, unroll] and no `tune`."
        )
        raise UserError(f"it searches the parameters in `among` and `tune`. {cure}", ("search",))
    refusals: dict[Key, tuple[object, str]] = {
        ("launches",): (
            sweep.launches.race == "auto",
            "in a search this is for the finalists. Give a number, or {min: 5, max: 40}.",
        ),
        ("recheck",): (sweep.recheck, "a search's finalists always take turns. Remove this."),
        ("history",): (sweep.history, "a sweep is either a history or a search. Remove one."),
        ("compare", "fail_if_slower"): (
            sweep.compare.fail_if_slower is not None,
            "a search tries slow configurations on purpose. Check its winner in another sweep.",
        ),
    }
    for key, (is_given, message) in refusals.items():
        if is_given:
            raise UserError(message, key)


def _check_history(sweep: SweepConfig) -> None:
    if sweep.imports is not None and not grid.git_parameters(sweep.params):
        cure = "Other folders go in PYTHONPATH, under `env`."
        raise UserError(f"this is for a sweep with git revisions. {cure}", ("imports",))
    if not (history := sweep.history):
        return
    if not sweep.is_measured:
        if history.budget:
            cause = f"a sweep with `{sweep.origin}` measures nothing, so it needs no budget."
            raise UserError(f"{cause} Remove it.", ("history", "budget"))
        return
    names = grid.parameter_names(sweep.params)
    if history.over not in names:
        cause = f"'{history.over}' is not under `params`."
        raise UserError(f"{cause} {suggest(history.over, names)}", ("history", "over"))
    if any(None in one.get(history.over, [None]) for one in sweep.params):
        raise UserError(f"every point needs a value of {history.over}.", ("history", "over"))
    cause = "a history measures again by itself where it sees a step."
    if sweep.launches.race:
        raise UserError(f"{cause} Give a number.", ("launches",))
    if sweep.recheck:
        raise UserError(f"{cause} Remove this.", ("recheck",))


def _check_combined(name: str, config: Config, path: tuple[str, ...]) -> None:
    others = config.sweeps[name].combine or []
    for other in others:
        if other not in config.sweeps:
            raise UserError(
                f"no sweep is called '{other}'. {suggest(other, config.sweeps)}", ("combine",)
            )
        if others.count(other) > 1:
            raise UserError(f"'{other}' is listed twice.", ("combine",))
        if other in (*path, name):
            circle = " -> ".join((*path, name, other))
            raise UserError(
                f"sweeps cannot combine each other in a circle: {circle}.", ("combine",)
            )
        _check_combined(other, config, (*path, name))
