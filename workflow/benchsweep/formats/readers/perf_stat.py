"""The counters that `perf stat -o {log}` leaves beside a launch's times: plain, `-x` or `-j`."""

import re
from collections import Counter

from benchsweep.formats.reader import Log
from benchsweep.formats.results import Entry, Results

#: What perf prints in place of a number.
UNCOUNTED = re.compile(r"<not (?:supported|counted)>")

_VALUE = rf"(?P<value>{UNCOUNTED.pattern}|\d(?:[\d.,'\u202f]*\d)?)"
_EVENT = r"(?P<event>[A-Za-z][\w:./=-]*)"
_LINES = [
    re.compile(line, re.MULTILINE)
    for line in (
        rf"^{_VALUE}(?P<mark>[,;|\t])(?P<unit>[A-Za-z]*)(?P=mark){_EVENT}(?P=mark)\d",
        rf'^{{"counter-value" : "{_VALUE}", "unit" : "(?P<unit>\w*)", "event" : "{_EVENT}"',
        rf"^ *{_VALUE} +(?:(?!seconds)(?P<unit>[A-Za-z]+) +)?(?!seconds){_EVENT} *(?:[#(].*)?$",
    )
]
_SIGNATURE = re.compile(r"^# started on |^ Performance counter stats for ", re.MULTILINE)


def recognises(log: Log) -> bool:
    """Written to standard error, `-x` and `-j` have no heading."""
    return bool(_SIGNATURE.search(log.head) or any(it.match(log.head) for it in _LINES[:2]))


def read(log: Log, results: Results) -> None:
    lines = next(filter(None, (list(form.finditer(log.text)) for form in _LINES)), [])
    # perf adds `:u` by itself for a user who may not count in the kernel.
    events = Counter(line["event"].partition(":")[0] for line in lines)
    for line in lines:
        event = line["event"]
        if events[event.removesuffix(":u")] == 1:
            event = event.removesuffix(":u")
        metric = re.sub(r"\W+", "_", event).strip("_").lower()
        entry = Entry({}, (), line["unit"] or "", metric=metric)
        if UNCOUNTED.match(line["value"]):
            entry.status, entry.message = "skipped", uncounted(line["value"])
        else:
            entry.steady = (_number(line["value"]),)
        results.add(entry)


def uncounted(mark: str) -> str:
    return f"perf gives it as {mark.strip('<>')} on this machine"


def _number(text: str) -> float:
    """perf follows the locale, but never prints three decimals."""
    whole, decimals = re.fullmatch(r"(.*?)(?:[.,](\d{1,2}|\d{4,}))?", text).groups()  # type: ignore[union-attr]
    return float(f"{re.sub(r'[^0-9]', '', whole)}.{decimals or 0}")
