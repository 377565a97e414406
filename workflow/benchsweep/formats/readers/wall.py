"""A process's own time and peak memory, and beside them any other metric that it prints."""

from benchsweep.errors import UserError
from benchsweep.formats.reader import Log, Options, Reader
from benchsweep.formats.readers import pattern, perf_stat
from benchsweep.formats.results import Entry, Results
from benchsweep.store.records import Launch

_OWN_METRICS = ("time", "peak_memory")
_GROUPS = {"value", "unit", "metric"}
_BULKY_BYTES = 2**18
_BULKY = (
    "A command prints over 256 kB, which is timed with it and kept in the store at every launch. "
    "Have it write to a file in {out}."
)
_DELEGATED = "it is not measured, since {} has the work done by processes that cannot be seen"
_UNSURE = (
    "it is not known, since several processes held memory too briefly for it to be added up. "
    "Time a longer run"
)
_NOT_STORED = "an earlier benchsweep did not store it. `benchsweep forget` measures the point again"


def read(launch: Launch, results: Results) -> None:
    if launch.seconds is not None:
        results.add(Entry({}, (launch.seconds,)))
    read_memory(launch, results)
    if len(launch.stdout) > _BULKY_BYTES:
        results.warn(_BULKY)


def read_memory(launch: Launch, results: Results) -> None:
    if launch.max_rss is None:
        return
    entry = Entry({}, (), "B", metric="peak_memory")
    if launch.launcher:
        entry.status, entry.message = "skipped", _DELEGATED.format(launch.launcher)
    elif launch.tree_unsure:
        entry.status, entry.message = "skipped", _UNSURE
    else:
        entry.steady = (max(launch.max_rss, launch.tree_rss or 0),)
    results.add(entry)


def read_further(launch: Launch, options: Options, results: Results) -> None:
    """The metrics that the options ask for, or else perf's counters."""
    log = Log(launch.stdout if launch.log is None else launch.log, options, is_launch=True)
    if "result" in options:
        _read_printed(log, results)
    elif launch.log and perf_stat.recognises(log):
        perf_stat.read(log, results)
    if options.get("cpu_time") and all(entry.metric != "cpu_time" for entry in results.entries):
        entry = Entry({}, (), metric="cpu_time")
        if launch.launcher:
            entry.status, entry.message = "skipped", _DELEGATED.format(launch.launcher)
        elif launch.cpu_seconds is None:
            entry.status, entry.message = "skipped", _NOT_STORED
        else:
            entry.steady = (launch.cpu_seconds,)
        results.add(entry)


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
    if set(options) == {"cpu_time"}:
        return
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


#: The options of `wall`.
PRINTED = Reader(
    _read_printed,
    options={**dict.fromkeys(("result", "unit", "metric", "decimal"), str), "cpu_time": bool},
    check=_check,
)
