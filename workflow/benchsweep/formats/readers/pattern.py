"""Any text, through regular expressions that the user writes."""

import re
from functools import cache
from typing import Any

from benchsweep.errors import UserError
from benchsweep.formats.options import UNIT_KEY, check_decimal, check_unit_and_metric, metric_of
from benchsweep.formats.parsing.delimited import plain_number
from benchsweep.formats.phases import is_warmup, mind_phases
from benchsweep.formats.reader import UNENDED, Log, Options, Reader
from benchsweep.formats.results import Entry, Results
from benchsweep.formats.values import printed_step

_EXAMPLE = r"'took (?P<value>\S+) ms'"
_compile = cache(re.compile)


def read(log: Log, results: Results) -> None:
    options = log.options
    result = _compile(options["result"])
    context = _compile(options["context"]) if "context" in options else None
    inherited: dict[str, Any] = {}
    unended, phases = log.unended_line, set()
    for number, raw in log.lines():
        line = raw.replace("\N{NO-BREAK SPACE}", " ")
        if context and (match := context.search(line)):
            inherited = _groups(match)
        for match in result.finditer(line):
            if match.end() > match.start():
                groups = inherited | _groups(match)
                phases.add(groups.get("phase", ""))
                _add(groups, options, number, line, results)
                if number == unended and match.end("value") == len(line):
                    results.warn(UNENDED, number)
    mind_phases(phases, results)


def _groups(match: re.Match[str]) -> dict[str, Any]:
    return {name: text.strip() for name, text in match.groupdict().items() if text is not None}


def _add(
    groups: dict[str, Any], options: Options, number: int, line: str, results: Results
) -> None:
    """`groups` loses those with a meaning, and is left with the parameters."""
    text, phase = groups.pop("value", ""), groups.pop("phase", "")
    unit = groups.pop("unit", None) or options.get("unit", "")
    metric = groups.pop("metric", None) or options.get("metric")
    entry = Entry(groups, (), unit, number, part=groups.pop("part", None) or "total")
    try:
        entry.metric = metric_of(unit, metric)
        text = plain_number(text, options.get("decimal"))
    except ValueError as error:
        results.reject(number, line, str(error))
        entry.status, entry.message = "invalid", str(error)
    else:
        entry.resolution = printed_step(text)
        if phase and is_warmup(phase):
            entry.warmup = (float(text),)
        else:
            entry.steady = (float(text),)
    results.add(entry)


def group_names(options: Options, option: str) -> set[str]:
    try:
        return set(_compile(options[option]).groupindex) if option in options else set()
    except (re.error, OverflowError, RecursionError) as error:
        raise UserError(f"this is not a regular expression: {error}", ("format", option)) from None


def check(options: Options) -> None:
    in_result = group_names(options, "result")
    if "value" not in in_result:
        raise UserError(
            f"pattern needs `result`, a regular expression with the group value, as in {_EXAMPLE}",
            ("format", "result"),
        )
    groups = in_result | group_names(options, "context")
    if "unit" not in options and "unit" not in groups:
        raise UserError(
            "pattern never guesses a unit. Add `unit: ms` (or ns, us, s), or a group (?P<unit>...)",
            UNIT_KEY,
        )
    if "unit" in options and "metric" not in groups:
        check_unit_and_metric(options)
    check_decimal(options)


READER = Reader(
    read,
    recognises=lambda log: "result" in log.options,
    options=dict.fromkeys(("result", "context", "unit", "metric", "decimal"), str),
    check=check,
)
