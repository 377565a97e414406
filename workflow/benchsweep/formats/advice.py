"""A command to try on a log in no known format, made from its own header or lines."""

import re
import shlex
from collections import Counter
from itertools import islice

from benchsweep.formats.parsing.delimited import find_delimiter, split_rows
from benchsweep.formats.parsing.quantities import is_measure, split_cell, split_header
from benchsweep.formats.reader import Log
from benchsweep.formats.readers.table.cells import read_typed
from benchsweep.formats.results import Results
from benchsweep.formats.units import base_unit, default_metric
from benchsweep.formats.values import snake_case

_LINES = 200
_NUMBER = re.compile(r"[-+]?[0-9][0-9.,]*(?:[eE][-+]?[0-9]+)?")
_MEASURED_NAME = re.compile(r"median|mean|avg|time|latency|elapsed|duration|score|value|result")
_STATISTIC = re.compile(r"^(?:(?:min|max|sd|total|real|wall|user|sys)(?![a-z])|std|err|p[0-9]|$)")
_COUNT_NAME = re.compile(r"(?:n|num)?_?(?:iters|iterations|count|calls|ops|reps|loops|runs)")
_WORD = re.compile(r"[^\s=:,;|()\[\]\"]+(?<!\.)")
# A unit in brackets belongs to the word before it.
_HEADING = re.compile(r"[^\s#|]+(?: [(\[][^)\]]+[)\]])?")
_FIRST_WORD = re.compile(r"\W*[^\W\d]+\W+")
_ANY_UNIT = "ms"
_ASK_UNIT = " Check the unit, which the file does not state beside its numbers."
_GROUPS = ("value", "unit", "part", "metric", "phase")

_Words = list[re.Match[str]]


def advice(log: Log) -> str:
    options = _for_table(_rows(log)) or _for_lines(log.text.split("\n"))
    if not options:
        return (
            "Name the format: `table` with `value` for CSV, TSV or Parquet, or `pattern` with "
            "`result` for any other text"
        )
    failed = ["--option", "failed=FAILED"] if "FAILED" in log.head else []
    command = shlex.join(["benchsweep", "read", log.path, "--format", *options, *failed])
    is_guess = " ".join(options).endswith(f"--unit {_ANY_UNIT}")
    return f"In a config, these options go under `format`.{_ASK_UNIT * is_guess} Try:\n  {command}"


def _rows(log: Log) -> list[list[str]]:
    if cells := read_typed(log, Results()):
        return [cells.names, *map(cells.row, range(min(len(cells.line), _LINES)))]
    return [row for _, row in islice(split_rows(log.head, find_delimiter(log.head)), _LINES)]


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(split_cell(cell)[0]))


def _is_speed(unit: str | None) -> bool:
    return default_metric(unit or "") in ("time", "rate")


def _for_table(rows: list[list[str]]) -> list[str] | None:
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    rows = [row for row in rows if len(row) == width]
    start = next((at for at, row in enumerate(rows) if any(map(_is_number, row))), 0)
    if not start or (width == 1 and (start > 1 or "  " in rows[0][0])):
        return None
    columns = dict(zip(rows[start - 1], zip(*rows[start:], strict=True), strict=True))
    numeric = [
        k for k, cells in columns.items() if k and 2 * sum(map(_is_number, cells)) > len(cells)
    ]
    if not numeric:
        return None
    units = {name: split_cell(columns[name][0])[1] or split_header(name)[1] for name in numeric}
    timed = [name for name in numeric if _is_speed(units[name])]
    named = [name for name in numeric if _MEASURED_NAME.search(name.lower())]
    fractions = [
        name for name in numeric if re.search(r"[.,][0-9]*[1-9]", "\n".join(columns[name]))
    ]
    value = ([name for name in named if name in timed] or timed or named or numeric[::-1])[0]
    unit = [] if units[value] else ["--unit", _ANY_UNIT]
    if stating := [
        name for name, cells in columns.items() if name and all(map(default_metric, cells))
    ]:
        unit = ["--option", f"unit_column={stating[0]}"]
    kind = base_unit(units[value] or "").name
    rivals = [
        name
        for name in timed or fractions
        if base_unit(units[name] or "").name == kind
        and not _STATISTIC.search(split_header(name)[0].lower())
    ]
    if not named and len(rivals) > 1:
        used, options = rivals, ["--option", f"candidates={','.join(map(_spelt, rivals))}"]
    else:
        used, options = [value], ["--value", value]
        counts = [name for name in numeric if _COUNT_NAME.fullmatch(snake_case(name))]
        if counts and "total" in value.lower():
            used, options = [value, counts[0]], [*options, "--option", f"divide_by={counts[0]}"]
    measured = [it for it in numeric if it in named + fractions or is_measure(it, units[it])]
    if others := [_spelt(name) for name in measured if name not in used]:
        options += ["--option", f"ignore={','.join(others)}"]
    return ["table", *options, *unit]


def _spelt(name: str) -> str:
    """For a list with commas."""
    return snake_case(name) if "," in name else name


def _for_lines(lines: list[str]) -> list[str] | None:
    """From the commonest shape of line that has a number with a unit, or else just a number."""
    shapes: dict[tuple[bool, int, int], dict[int, _Words]] = {}
    #: By their number of words, the lines that may head a table.
    headings: dict[int, list[str]] = {}
    # A word that the first lines share may change further down.
    every = range(len(lines))
    for number in sorted({*every[:_LINES], *every[:: len(lines) // 1000 + 1]}):
        words = list(_WORD.finditer(line := lines[number][:300].strip()))
        texts = [*(word[0] for word in words), ""]
        if not (numbers := [at for at, text in enumerate(texts) if _is_number(text)]):
            heading = _HEADING.findall(line)
            headings[len(heading)] = heading
            continue
        units = {at: split_cell(texts[at])[1] or texts[at + 1] for at in numbers}
        timed = [at for at in numbers if _is_speed(units[at])] or [
            at for at in numbers if units[at] == "%" or default_metric(units[at])
        ]
        at = timed[0] if timed else numbers[-1]
        shapes.setdefault((bool(timed), at, len(words)), {})[number] = words
    if not shapes:
        return None
    (has_unit, at, size), found = max(shapes.items(), key=lambda item: (item[0][0], len(item[1])))
    alike, heading = list(found.values()), [] if has_unit else headings.get(size, [])
    first, expression = alike[0], _before_value(alike, at, heading)
    if split_cell(first[at][0])[1]:
        expression += rf"(?P<value>[\d.,]+)(?P<unit>{_any_word(first[at])})"
    elif has_unit:
        expression += rf"(?P<value>{_any_word(first[at])})\s+(?P<unit>{_any_word(first[at + 1])})"
    else:
        expression += rf"(?=[-\d])(?P<value>{_any_word(first[at])})"
    unit = [] if has_unit else ["--unit", (heading and split_header(heading[at])[1]) or _ANY_UNIT]
    above = [lines[at - 1] for at in found if at and not re.match(expression, lines[at - 1])]
    return ["pattern", "--option", f"result={expression}", *_context(above), *unit]


def _context(above: list[str]) -> list[str]:
    """Lines above results that start alike and end differently tell those results apart."""
    starts = {found and found[0] for found in map(_FIRST_WORD.match, above)}
    if len({*above}) < 2 or len(starts) > 1 or not (start := starts.pop()):
        return []
    return ["--option", f"context=^{_literal(start)}(?P<section>.+)"]


def _literal(text: str) -> str:
    return r"\s+".join(map(re.escape, re.split(r"\s+", text)))


def _any_word(word: re.Match[str]) -> str:
    """An expression that ends where this word does."""
    following = word.string[word.end() :][:1].strip()
    if following == ".":
        return r"\S*[^\s.]"
    return rf"[^\s{re.escape(following)}]+" if following else r"\S+"


def _before_value(alike: list[_Words], value: int, heading: list[str]) -> str:
    """The words that differ between lines become groups, named by a heading or the word before."""
    names, expression, end, label = set(_GROUPS), r"^\s*", 0, ""
    for at, word in enumerate(alike[0][: value + 1]):
        expression += _literal(word.string[end : word.start()])
        end, texts = word.end(), {words[at][0] for words in alike}
        if at == value:
            break
        if len(texts) == 1 and not (heading and _is_number(word[0])):
            expression, label = expression + re.escape(word[0]), word[0]
            continue
        is_amount = all(_is_number(text) and "." in text for text in texts)
        if is_amount or default_metric(label) == "rate":
            expression, label = expression + _any_word(word), ""  # Measured too: no parameter.
            continue
        choices = (snake_case(heading[at] if heading else label), "name", f"arg{at}", f"_{at}")
        name = next(each for each in choices if each.isidentifier() and each not in names)
        expression, label = f"{expression}(?P<{name}>{_any_word(word)})", ""
        names.add(name)
    return expression
