"""The sweep that the options of `benchsweep compare` stand for."""

import argparse
import itertools
import re
import shlex
import shutil
from collections import Counter
from typing import Any

from benchsweep import columns
from benchsweep.columns import Value
from benchsweep.config.grid import MAX_POINTS, Range
from benchsweep.config.loader import plain_value
from benchsweep.config.templates import LATE_NAMES
from benchsweep.config.values import written
from benchsweep.errors import UserError

_DEFAULT_BUDGET = "30s"
_FEWEST_RUNS, _MOST_RUNS = 5, 200
_TAKEN = {*columns.RESERVED, *LATE_NAMES, "name", "command", "setup", "prepare", "conclude"}
_BUILT_IN = {":", ".", "source", "cd", "eval", "exec", "exit", "export", "type", "command", "time"}

Row = dict[str, Any]


def sweep_for(args: argparse.Namespace) -> dict[str, Any]:
    axes = _axes(args)
    rows = _rows(args, axes)
    lines = [row["command"] for row in rows]
    wants_shell = any([*map(_needs_shell, lines), args.ignore_failure])
    if args.shell == "none" and args.ignore_failure:
        raise UserError("-i needs a shell. Leave out -N.")
    sweep: dict[str, Any] = {"command": "{command:words}"}
    if args.shell != "none" and (wants_shell or args.shell):
        # A status of 126 or more is a program that is missing, or that a signal ended.
        accepting = " || [ $? -lt 126 ]" if args.ignore_failure else ""
        sweep = {"command": f"eval {{command}}{accepting}", "shell": True}
    sweep["stdout"] = "discard"
    if len(set(lines)) < len(lines):
        # Two points that ran exactly the same would share their launches.
        sweep["env"] = {"BENCHSWEEP_CANDIDATE": " ".join(f"{{{it}}}" for it in ("name", *axes))}
    # The commands take turns, so one set-up may undo another, in places that nobody watches.
    setup = "setup" if len({row.get("setup") for row in rows}) == 1 else "before"
    for key, option in ((setup, "setup"), ("before", "prepare"), ("after", "conclude")):
        if line := _step(rows, option):
            sweep.setdefault(key, []).append(line)
    if args.warmup > 0:
        once = "; ".join([*sweep.get("before", ()), "eval {command}", *sweep.get("after", ())])
        warm_up = f"for _ in $(seq {args.warmup}); do ({once}) >/dev/null || true; done"
        sweep["setup"] = [*sweep.get("setup", ()), warm_up]
    if len(args.commands) == 1 and axes and not args.command_name:
        among = list(axes)
    else:
        among = ["name" if "name" in rows[0] else "command"]
    per = [name for name in axes if name not in among and len(args.commands) > 1]
    sweep["params"] = {"command": lines} if rows[0].keys() == {"command"} else rows
    sweep["compare"] = {"among": among, "per": per}
    sweep["compare"] |= {"margin": args.margin} if args.margin else {}
    given = {"timeout": args.timeout, "pin": args.pin}
    return sweep | _launches(args) | {key: value for key, value in given.items() if value}


def cleanups(args: argparse.Namespace) -> list[str]:
    """The line of --cleanup, filled in each distinct way."""
    axes = _axes(args)
    rows = (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))
    return list(dict.fromkeys(_filled(args.cleanup, row) for row in rows)) if args.cleanup else []


def _needs_shell(line: str) -> bool:
    """Whether a shell would do more with it than split it into words and start the first."""
    try:
        program = next(iter(shlex.split(line)), "")
    except ValueError as error:
        raise UserError(f"cannot read the command {line}: {error}.") from None
    if not program:
        raise UserError("a command is empty.")
    if program.startswith("-"):
        cure = "Put each whole command in quotes, as in 'gzip -1 -c data'."
        raise UserError(f"'{line}' is no command. {cure}")
    bare = re.sub(r"""\\.|'[^']*'|"(?:\\.|[^"\\$`])*\"""", "_", line, flags=re.DOTALL)
    has_syntax = re.search(r"[|&;<>()$`*?[{\n]|(?<![^\s=])[~#!]|^\s*\w+=", bare)
    return bool(has_syntax) or (program in _BUILT_IN and not shutil.which(program))


def _value(text: str) -> Value:
    value = plain_value(text)
    return text if value is None else value


def _axes(args: argparse.Namespace) -> dict[str, list[Value]]:
    axes = {
        name: [_value(it.replace("\\,", ",")) for it in re.split(r"(?<!\\),", values)]
        for name, values in args.parameter_list
    }
    for name, *bounds in args.parameter_scan:
        numbers = map(plain_value, [*bounds, args.parameter_step_size])
        try:
            axes[name] = list(Range(dict(zip(("from", "to", "step"), numbers, strict=True))))
        except ValueError as error:
            raise UserError(f"-P {name}: {error}.") from None
    size = len(args.commands)
    for name, values in axes.items():
        if name in _TAKEN or not name.isidentifier():
            raise UserError(f"a parameter cannot be called '{name}'. Give it another name.")
        if not any(
            f"{{{name}}}" in text for text in [*args.commands, *args.prepare, args.setup or ""]
        ):
            raise UserError(f"no command has {{{name}}} in it. Use the parameter, or leave it out.")
        if (size := size * len(values)) > MAX_POINTS:
            raise UserError(f"these make more than {MAX_POINTS:,} commands. Use fewer values.")
    return axes


def _rows(args: argparse.Namespace, axes: dict[str, list[Value]]) -> list[Row]:
    """A point for each command and combination of values, with its texts filled in."""
    count = len(args.commands)
    texts = {"command": args.commands}
    if len(args.command_name) > count:
        raise UserError(f"there are more names than the {count} commands. Give -n once for each.")
    names = [*args.command_name, *args.commands[len(args.command_name) :]]
    repeats = Counter(names)
    names = [f"{it} ({n})" if repeats[it] > 1 else it for n, it in enumerate(names, 1)]
    if names != args.commands or axes:
        texts["name"] = names
    for option in ("prepare", "conclude"):
        if len(given := getattr(args, option)) not in (0, 1, count):
            raise UserError(f"give --{option} once, or once for each of the {count} commands.")
        texts |= {option: given * (count // len(given))} if given else {}
    texts |= {"setup": [args.setup] * count} if args.setup else {}
    rows = []
    for number, values in itertools.product(range(count), itertools.product(*axes.values())):
        row: Row = dict(zip(axes, values, strict=True))
        filled = {key: _filled(each[number], row) for key, each in texts.items()}
        # Where each value is a problem, a candidate keeps one name in all of them.
        rows.append(row | filled | ({"name": names[number]} if axes and count > 1 else {}))
    if count == 1 and args.command_name and len({row["name"] for row in rows}) < len(rows):
        raise UserError(f"-n gives the values one name. Put {{{min(axes)}}} in it.")
    return rows


def _filled(text: str, values: Row) -> str:
    return re.sub(
        r"\{(\w+)\}", lambda slot: written(values[slot[1]]) if slot[1] in values else slot[0], text
    )


def _step(rows: list[Row], option: str) -> str:
    """The shell line for an option. It stays a parameter only if a template could not hold it."""
    lines = {row.get(option, "") for row in rows}
    if len(lines) > 1 or "{" in min(lines):
        return f"(eval {{{option}}})"
    for row in rows:
        row.pop(option, None)
    return lines.pop()


def _launches(args: argparse.Namespace) -> dict[str, Any]:
    is_race = args.min_runs is not None or args.max_runs is not None
    if sum([args.runs is not None, is_race, args.budget is not None]) > 1:
        raise UserError("give only one of --launches, --budget, and --min-runs with --max-runs.")
    if args.runs is not None:
        return {"launches": args.runs}
    if is_race:
        most = args.max_runs or max(_MOST_RUNS, args.min_runs or 0)
        return {"launches": {"min": args.min_runs or min(_FEWEST_RUNS, most), "max": most}}
    return {"launches": "auto", "budget": args.budget or _DEFAULT_BUDGET}
