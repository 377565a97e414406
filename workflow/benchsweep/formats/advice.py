"""A command to try on a log in no known format, made from its own header or lines."""

import re
import shlex
from collections import Counter
from itertools import islice

from benchsweep.formats.parsing.delimited import Row, find_delimiter, split_rows
from benchsweep.formats.parsing.quantities import split_cell, split_header
from benchsweep.formats.reader import Log
from benchsweep.formats.units import default_metric
from benchsweep.formats.values import snake_case

_LINES = 200
_NUMBER = re.compile(r"[-+]?[0-9][0-9.,]*(?:[eE][-+]?[0-9]+)?")
_MEASURED_NAME = re.compile(r"median|mean|avg|time|latency|elapsed|duration|score|value|result")
_WORD = re.compile(r"[^\s=:,;|()\[\]\"]+(?<!\.)")
_ANY_UNIT = "ms"
_ASK_UNIT = " Check the unit, which the file does not state beside its numbers."
_GROUPS = ("value", "unit", "part", "metric", "phase")

_Words = list[re.Match[str]]


def advice(log: Log) -> str:
    options = _for_table(_rows(log)) or _for_lines(log.head.split("\n")[:_LINES])
    if not options:
        return (
            "Name the format: `table` with `value` for CSV, TSV or Parquet, or `pattern` with "
            "`result` for any other text"
        )
    command = shlex.join(["benchsweep", "read", log.path, "--format", *options])
    return (
        f"In a config, these options go under `format`.{_ASK_UNIT * ('--unit' in options)} "
        f"Try:\n  {command}"
    )


def _rows(log: Log) -> list[Row]:
    if not log.data.startswith(b"PAR1"):
        return list(islice(split_rows(log.head, find_delimiter(log.head)), _LINES))
    from benchsweep.formats.readers.table.cells import read_parquet

    cells = read_parquet(log.data)
    return list(enumerate([cells.names, *map(cells.row, range(min(len(cells.line), _LINES)))]))


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(split_cell(cell)[0]))


def _for_table(numbered: list[Row]) -> list[str] | None:
    width = Counter(len(row) for _, row in numbered).most_common(1)[0][0] if numbered else 0
    rows = [row for _, row in numbered if len(row) == width]
    start = next((at for at, row in enumerate(rows) if any(map(_is_number, row))), 0)
    if not start or (width == 1 and start > 1):
        return None
    columns = dict(zip(rows[start - 1], zip(*rows[start:], strict=True), strict=True))
    numeric = [
        k for k, cells in columns.items() if k and 2 * sum(map(_is_number, cells)) > len(cells)
    ]
    if not numeric:
        return None
    units = {name: split_cell(columns[name][0])[1] or split_header(name)[1] for name in numeric}
    timed = [name for name in numeric if default_metric(units[name] or "") in ("time", "rate")]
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
    if not timed and not named and len(fractions) > 1:
        return ["table", "--option", f"candidates={','.join(fractions)}", *unit]
    others = [name for name in numeric if name != value and name in timed + named + fractions]
    ignore = ["--option", f"ignore={','.join(map(snake_case, others))}"] if others else []
    return ["table", "--value", value, *unit, *ignore]


def _for_lines(lines: list[str]) -> list[str] | None:
    """From the commonest shape of line that has a number with a unit, or else just a number."""
    shapes: dict[tuple[bool, int, int], list[_Words]] = {}
    #: By their number of words, the lines that may head a table.
    headings: dict[int, list[str]] = {}
    for line in lines:
        words = list(_WORD.finditer(line[:300].strip()))
        texts = [*(word[0] for word in words), ""]
        if not (numbers := [at for at, text in enumerate(texts) if _is_number(text)]):
            headings[len(words)] = texts if len(words) > 2 else []
            continue
        timed = [at for at in numbers if split_cell(texts[at])[1] or default_metric(texts[at + 1])]
        at = timed[0] if timed else numbers[-1]
        shapes.setdefault((bool(timed), at, len(words)), []).append(words)
    if not shapes:
        return None
    (has_unit, at, size), alike = max(shapes.items(), key=lambda item: (item[0][0], len(item[1])))
    first, heading = alike[0], [] if has_unit else headings.get(size, [])
    expression = _before_value(alike, at, heading)
    if split_cell(first[at][0])[1]:
        expression += rf"(?P<value>[\d.,]+)(?P<unit>{_any_word(first[at])})"
    else:
        expression += f"(?P<value>{_any_word(first[at])})"
        expression += rf"\s+(?P<unit>{_any_word(first[at + 1])})" if has_unit else ""
    unit = [] if has_unit else ["--unit", (heading and split_header(heading[at])[1]) or _ANY_UNIT]
    return ["pattern", "--option", f"result={expression}", *unit]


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
        gap, end = word.string[end : word.start()], word.end()
        expression += r"\s+".join(map(re.escape, re.split(r"\s+", gap)))
        if at == value:
            break
        if len({words[at][0] for words in alike}) == 1:
            expression, label = expression + re.escape(word[0]), word[0]
            continue
        if all(_is_number(words[at][0]) and "." in words[at][0] for words in alike):
            expression += _any_word(word)  # Measured too, and so no parameter.
            continue
        choices = (snake_case(heading[at] if heading else label), "name", f"arg{at}", f"_{at}")
        name = next(each for each in choices if each.isidentifier() and each not in names)
        expression, label = f"{expression}(?P<{name}>{_any_word(word)})", ""
        names.add(name)
    return expression
