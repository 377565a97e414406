"""Any text, through regular expressions that the user writes."""

import re
from functools import cache
from typing import Any

from benchsweep.errors import UserError
from benchsweep.formats.options import UNIT_KEY, check_decimal, check_expression, metric_of
from benchsweep.formats.parsing import quantities
from benchsweep.formats.parsing.delimited import plain_number
from benchsweep.formats.parsing.quantities import MeasuredField, split_cell, split_header
from benchsweep.formats.phases import is_warmup, mind_phases
from benchsweep.formats.reader import UNENDED, Log, Options, Reader
from benchsweep.formats.readers.perf_stat import UNCOUNTED, uncounted
from benchsweep.formats.results import Entry, Results
from benchsweep.formats.values import printed_step

_EXAMPLE = r"'took (?P<value>\S+) ms'"
_UNHEEDED = (
    "A line after a result says FAILED, and the result counts all the same. If it should not, "
    "add `failed: FAILED` to the format."
)
_compile = cache(re.compile)

_Groups = dict[str, Any]


def read(log: Log, results: Results) -> None:
    options = log.options
    result = _compile(options["result"])
    context, failed = (
        _compile(options[k]) if k in options else None for k in ("context", "failed")
    )
    measured = _measured(options)
    inherited: _Groups = {}
    #: The entries since the last context line.
    recent: list[Entry] = []
    unended, phases = log.unended_line, set()
    for number, raw in log.lines():
        line = raw.replace("\N{NO-BREAK SPACE}", " ")
        if context and (match := context.search(line)):
            inherited, recent = _groups(match), []
        for match in result.finditer(line):
            if match.end() > match.start():
                groups = inherited | _groups(match)
                phases.add(groups.get("phase", ""))
                recent += _add(groups, measured, options, number, line, results)
                if number == unended and match.end() == len(line) and line[-1].isdigit():
                    results.warn(UNENDED, number)
        if failed and (match := failed.search(line)):
            _fail(recent, _groups(match), inherited, number, line, results)
        elif not failed and recent and "FAILED" in line:
            results.warn(_UNHEEDED, number)
    mind_phases(phases, results)
    if "candidates" in options:
        results.compare = quantities.BY_CANDIDATE


def _measured(options: Options) -> list[MeasuredField]:
    has_value = "value" in _compile(options["result"]).groupindex
    return quantities.measured(options, "value" if has_value else None)


def _groups(match: re.Match[str]) -> _Groups:
    return {name: text.strip() for name, text in match.groupdict().items() if text is not None}


def _add(
    groups: _Groups,
    measured: list[MeasuredField],
    options: Options,
    number: int,
    line: str,
    results: Results,
) -> list[Entry]:
    """`groups` loses those with a meaning, and is left with the parameters."""
    cells = [groups.pop(each.name, "") for each in measured]
    phase, part, unit, metric = (groups.pop(k, "") for k in ("phase", "part", "unit", "metric"))
    count = groups.pop(options["divide_by"], "") if "divide_by" in options else None
    decimal, entries = options.get("decimal"), []
    for each, cell in zip(measured, cells, strict=True):
        is_own = each.option == "metrics"
        stated = (not is_own and unit) or each.unit or split_header(each.name)[1] or ""
        text, in_cell = split_cell(cell, stated)
        params = groups | each.candidate(each.name, groups)
        entry = Entry(params, (), in_cell or stated, number, part=part or "total")
        try:
            named = (not is_own and metric) or each.metric(options, each.name)
            entry.metric = metric_of(entry.unit, named)
            text = plain_number(text, decimal)
            divisor = 1.0 if count is None else float(plain_number(count, decimal))
            if not divisor > 0:
                raise ValueError(f"the count '{count}' is not above zero")
        except ValueError as error:
            if mark := UNCOUNTED.search(line):
                entry.status, entry.message = "skipped", uncounted(mark[0])
            else:
                results.reject(number, line, str(error))
                entry.status, entry.message = "invalid", str(error)
        else:
            entry.resolution = printed_step(text) / divisor
            if phase and is_warmup(phase):
                entry.warmup = (float(text) / divisor,)
            else:
                entry.steady = (float(text) / divisor,)
        results.add(entry)
        entries.append(entry)
    return entries


def _fail(
    recent: list[Entry], named: _Groups, context: _Groups, number: int, line: str, results: Results
) -> None:
    """Fails the results on the last line that agree with the groups `named`."""
    fitting = [
        entry
        for entry in recent
        if all({"part": entry.part, **entry.params}.get(k) == v for k, v in named.items())
    ]
    if not fitting:
        params = {
            k: v for k, v in (context | named).items() if k not in ("unit", "metric", "phase")
        }
        fitting = [Entry(params, line=number, part=params.pop("part", "total"))]
        results.add(fitting[0])
    for entry in fitting:
        if entry.line == fitting[-1].line:
            entry.status, entry.message = "failed", line.strip()[:200]


def group_names(options: Options, option: str) -> set[str]:
    return set(check_expression(options, option).groupindex) if option in options else set()


def check(options: Options) -> None:
    in_result = group_names(options, "result")
    if not in_result or not (measured := _measured(options)):
        raise UserError(
            f"pattern needs `result`, a regular expression with the group value, as in {_EXAMPLE}",
            ("format", "result"),
        )
    groups = in_result | group_names(options, "context")
    wanted = {each.name: each.option for each in measured}
    wanted |= {options["divide_by"]: "divide_by"} if "divide_by" in options else {}
    wanted |= dict.fromkeys(group_names(options, "failed"), "failed")
    for name, option in wanted.items():
        if name not in groups:
            raise UserError(f"`result` and `context` have no group '{name}'", ("format", option))
    bare = [each.name for each in measured if each.option != "metrics" and each.unit is None]
    if "unit" not in groups and not all(split_header(name)[1] for name in bare):
        raise UserError(
            "pattern never guesses a unit. Add `unit: ms` (or ns, us, s), or a group (?P<unit>...)",
            UNIT_KEY,
        )
    if "metric" not in groups:
        quantities.check_unit(options, measured)
    check_decimal(options)


READER = Reader(
    read,
    recognises=lambda log: "result" in log.options,
    options={"result": str, "context": str, **quantities.OPTIONS},
    check=check,
)
