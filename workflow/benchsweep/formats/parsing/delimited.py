"""CSV, TSV and Markdown tables as programs and spreadsheets write them."""

import csv
import re
from collections.abc import Iterable, Iterator

DELIMITERS = ",;\t"
_SNIFFED_CHARACTERS = 1 << 16
_EXCEL_HINT = re.compile(r"sep=([,;\t|])\n")
_RULE = re.compile(r"[-+:| ]++")
_PLAIN = re.compile(
    r"[-+]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e[-+]?[0-9]++)?|nan|inf|infinity)",
    re.IGNORECASE | re.ASCII,
)
_EITHER = re.compile(r"[-+]?[1-9][0-9]{0,2}[,.][0-9]{3}")
_SPACES = str.maketrans({"−": "-"} | dict.fromkeys("\u00a0\u202f\u2009’'", " "))


def _written_with(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9][0-9]{{0,2}}(?:[{thousands} ][0-9]{{3}})++|[0-9]++)"
    return re.compile(rf"[-+]?{whole}(?:[{decimal}][0-9]++)?(?:[eE][-+]?[0-9]++)?")


_WRITTEN = {".": _written_with(".", ","), ",": _written_with(",", ".")}

Row = tuple[int, list[str]]


class AmbiguousNumber(ValueError):
    """`1,234`, where nothing else in the file tells a decimal comma from a thousands mark."""


def split_rows(text: str, delimiter: str) -> Iterator[Row]:
    lines = text.split("\n")
    index = 1 if _EXCEL_HINT.match(text) else 0
    while index < len(lines):
        cells, used = _split_at(lines, index, delimiter)
        if delimiter == "|":
            cells = [] if _RULE.fullmatch(lines[index]) else list(map(_unstyled, cells))
        if any(cells):
            yield index + 1, cells
        index += used


def _unstyled(cell: str) -> str:
    return cell.removeprefix("**").removesuffix("**").strip("`")


def split_line(line: str, delimiter: str) -> list[str]:
    return _split_at([line], 0, delimiter)[0]


def _split_at(lines: list[str], index: int, delimiter: str) -> tuple[list[str], int]:
    """The cells of the row that starts at `index`, and how many lines it takes."""
    cells, used = lines[index].split(delimiter), 1
    if '"' in lines[index]:
        # A stray quote must not swallow the file, so a cell gets few lines, and strict rules.
        for span, strict in ((20, True), (1, False)):
            source = (f"{line}\n" for line in lines[index : index + span])
            reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=strict)
            try:
                cells, used = next(reader), reader.line_num
                break
            except csv.Error:
                continue
    return [cell.strip() for cell in cells], used


def find_delimiter(text: str) -> str:
    """The delimiter that splits most of the first lines into one number of cells."""
    if hint := _EXCEL_HINT.match(text):
        return hint[1]
    lines = [line for line in text[:_SNIFFED_CHARACTERS].split("\n")[:200] if line.strip()]

    def agreeing_lines(delimiter: str) -> int:
        widths = [len(split_line(line, delimiter)) for line in lines if delimiter in line]
        return max((widths.count(width) for width in set(widths) - {1}), default=0)

    # Commas come last: they are also decimal marks, and then split every row evenly too.
    scores = {delimiter: agreeing_lines(delimiter) for delimiter in DELIMITERS[::-1] + "|"}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","


def find_decimal(cells: Iterable[str]) -> str | None:
    """The mark shown by cells that can be read in only one way; `.,` if they show both."""
    shown = set()
    for cell in cells:
        if "," in cell or ("." in cell and "." not in shown):
            spelt = cell.translate(_SPACES)
            fitting = [mark for mark, pattern in _WRITTEN.items() if pattern.fullmatch(spelt)]
            if len(fitting) == 1:
                shown.update(fitting)
    return "".join(sorted(shown, reverse=True)) or None


def plain_number(cell: str, decimal: str | None) -> str:
    """`cell` as `float` reads it. Raises ValueError with the reason."""
    if _PLAIN.fullmatch(cell) and not (decimal and "," in decimal and _EITHER.fullmatch(cell)):
        return cell
    spelt = cell.translate(_SPACES).strip()
    if decimal not in _WRITTEN and _EITHER.fullmatch(spelt):
        whole, rest = spelt[:-4], spelt[-3:]
        raise AmbiguousNumber(f"'{cell}' could be {whole}{rest} or {whole}.{rest}")
    for mark in decimal or ".,":
        if _WRITTEN[mark].fullmatch(spelt):
            thousands = "," if mark == "." else "."
            return spelt.replace(" ", "").replace(thousands, "").replace(",", ".")
    raise ValueError(f"'{cell[:40]}' is not a number" if cell else "the number is missing")
