"""JMH's JSON, CSV and console table. Throughput stays a rate."""

from benchsweep.errors import UserError
from benchsweep.formats.parsing.json_records import has_keys
from benchsweep.formats.reader import Log, Reader
from benchsweep.formats.readers.jmh import from_json, scores
from benchsweep.formats.results import Results

_CONSOLE = "# Benchmark mode: "


def read(log: Log, results: Results) -> None:
    is_json = '"primaryMetric"' in log.text
    if not is_json and scores.CSV.find(log.text):
        scores.read_csv(log, results)
    elif not is_json and scores.HEADER.search(log.text):
        scores.read_console(log, results)
    elif not is_json and _CONSOLE in log.text:
        raise UserError("JMH's output ends before its table of scores. Run it to its end")
    else:
        from_json.read(log, results)


def _recognises(log: Log) -> bool:
    is_table = scores.CSV.find(log.head) or scores.HEADER.search(log.head)
    return bool(is_table) or _CONSOLE in log.head or has_keys(log, "benchmark", "primaryMetric")


READER = Reader(read, recognises=_recognises)
