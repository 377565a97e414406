"""A process's own time and peak memory, and beside them any other metric that it prints."""

from benchsweep.errors import UserError
from benchsweep.formats.reader import Log, Options, Reader
from benchsweep.formats.readers import pattern
from benchsweep.formats.results import Entry, Results
from benchsweep.store.records import Launch

_OWN_METRICS = ("time", "peak_memory")
_GROUPS = {"value", "unit", "metric"}
_BULKY_BYTES = 2**18
_BULKY = (
    "A command prints over 256 kB, which is timed with it and kept in the store at every launch. "
    "Have it write to a file in {out}."
)


def read(launch: Launch, results: Results) -> None:
    if launch.seconds is not None:
        results.add(Entry({}, (launch.seconds,)))
    if launch.max_rss is not None:
        results.add(Entry({}, (launch.max_rss,), "B", metric="peak_memory"))
    if len(launch.stdout) > _BULKY_BYTES:
        results.warn(_BULKY)


def _read_printed(log: Log, results: Results) -> None:
    printed = Results()
    pattern.read(log, printed)
    results.rejects += printed.rejects
    for entry in printed.entries:
        if entry.metric not in _OWN_METRICS:
            results.add(entry)
        elif entry.status == "ok":
            results.reject(entry.line, log.text.split("\n")[entry.line - 1], _taken(entry.metric))
    if not printed.entries:
        results.warn("No line matches format.result, so only time and peak memory were read.")


def _taken(metric: str) -> str:
    return f"the metric '{metric}' is the process's own. Give the printed one another name"


def _check(options: Options) -> None:
    pattern.check(options)
    groups = pattern.group_names(options, "result")
    if others := sorted(groups - _GROUPS):
        raise UserError(
            f"wall has one series for each metric, so the group '{others[0]}' has no meaning. "
            "Remove its name, or use the format pattern",
            ("format", "result"),
        )
    if "metric" not in options and "metric" not in groups:
        raise UserError("name what `result` matches, as in `metric: size`", ("format",))
    if options.get("metric") in _OWN_METRICS:
        raise UserError(_taken(options["metric"]), ("format", "metric"))


#: Reads the log of a `wall` that has options.
PRINTED = Reader(
    _read_printed, options=dict.fromkeys(("result", "unit", "metric", "decimal"), str), check=_check
)
