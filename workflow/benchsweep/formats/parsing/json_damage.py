"""JSON that the `json` module cannot read as it is."""

import re

# A string ends with its line at the latest, so that one lost quote does not spoil what follows.
STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_NEXT_BRACKET = re.compile(rf'(?:[^"\[\]{{}}]++|{STRING})*+([\[\]{{}}])')
_SCALAR = re.compile(rf"{STRING}|[^\s,\]}}]++")
STRAY_LINE = re.compile(
    r"^[ \t]*+(?!(?:true|false|null|NaN|Infinity)\b)(?:[A-Za-z*#/=<]|\[[A-Za-z]).*", re.MULTILINE
)
# As C's printf spells them, on Windows too.
_C_NON_FINITE = re.compile(r'(":[ \t]*+)(-?)(?:(inf)|nan(?:\(ind\))?)(?=\s*+[,}])')
# JSON can spell half of a surrogate pair, which UTF-8 and so Parquet cannot hold.
_ESCAPE = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)


def mended(text: str) -> str:
    """With the same lines."""
    text = _C_NON_FINITE.sub(lambda m: m[1] + (f"{m[2]}Infinity" if m[3] else "NaN"), text)
    return _ESCAPE.sub(lambda found: found[1] or "?", text)


def end_of_value(text: str, start: int) -> int | None:
    """By its brackets alone. None if the text ends first."""
    if text[start] not in "[{":
        end = found.end() if (found := _SCALAR.match(text, start)) else start
        return end if end < len(text) else None
    depth, end = 0, start
    while bracket := _NEXT_BRACKET.match(text, end):
        end = bracket.end()
        depth += 1 if bracket[1] in "[{" else -1
        if depth == 0:
            return end
    return None
