"""Results with one name, which are one series only if the log shows that they repeat."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

from benchsweep.formats.results import Results

_TWICE = (
    "One run of the tool reports two results under one name, and nothing shows that they repeat "
    "one measurement. They are kept apart: the later has '#2' after its name."
)
_OTHER_SETUP = (
    "Results with one name come from runs that differ in {}. They are kept apart: the later has "
    "'#2' after its name. To compare the runs, give each a file of its own."
)


class Namesakes:
    """`setup` names what, beside the parameters, a log may show to differ between runs."""

    def __init__(self, results: Results, setup: str = "") -> None:
        self._results, self._setup = results, setup
        self._in_run: Counter[Hashable] = Counter()
        self._known: dict[str, dict[tuple[int, str], int]] = {}

    def apart(
        self, params: dict[str, Any], run: Hashable, line: int, setup: object = None
    ) -> dict[str, Any]:
        """`params` for one more result of `run`, with a number in its name if need be."""
        key = repr(params)
        earlier = self._in_run[run, key]
        self._in_run[run, key] += 1
        known = self._known.setdefault(key, {})
        number = known.setdefault((earlier, repr(setup)), len(known) + 1)
        if number == 1:
            return params
        self._results.warn(_TWICE if earlier else _OTHER_SETUP.format(self._setup), line)
        labels = [label for label in ("name", "benchmark", "method") if label in params]
        return params | {label: f"{params[label]} #{number}" for label in labels}
