import pytest
from snakemake.benchmark import BenchmarkRecord, write_benchmark_records

from tests.formats.support import LOGS, by, column
from tests.tables.sweeps import read, rows


def test_a_row_is_a_launch_and_usage_that_was_not_seen_is_no_zero():
    found = {
        row[0]: row[1:]
        for row in rows(read(LOGS / "snakemake.tsv"), "metric", "value", "n_launches")
    }
    assert (found["time"], found["peak_memory"]) == ((2.75, 3), (10 * 2**20, 1))


@pytest.mark.parametrize("file", ["b.tsv", "b.jsonl"])
def test_what_snakemake_writes_with_its_wildcards(tmp_path, file):
    records = []
    for size, seconds in (("8", 1.5), ("64", 4.25)):
        record = BenchmarkRecord(running_time=seconds, max_rss=2.0, input=[])
        record.rule_name, record.threads, record.jobid = "sort", 2, 1
        record.wildcards, record.params, record.resources = {"size": size}, {}, {}
        record.data_collected = True
        records.append(record)
    write_benchmark_records(records, str(tmp_path / file), extended_fmt=True)
    values = column(by(read(tmp_path / file), "rule", "size"), "value")
    assert values == {("sort", 8): 1.5, ("sort", 64): 4.25}
