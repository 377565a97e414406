import json
import statistics

from tests.formats.support import LOGS, by, near, read_text, sample
from tests.tables.sweeps import read


def test_a_run_is_a_launch():
    rows = by(read(LOGS / "pyperf.json"), "name")
    for benchmark in json.loads(sample("pyperf.json"))["benchmarks"]:
        medians = [statistics.median(run["values"]) for run in benchmark["runs"]]
        row = rows[benchmark["metadata"]["name"]]
        assert (row["value"], row["n_launches"]) == (near(statistics.median(medians)), 2)


def test_a_lone_benchmark_has_its_name_at_the_top_and_may_measure_memory(tmp_path):
    runs = [{"warmups": [[1, 9]]}, {"values": [4096]}]
    text = json.dumps({"benchmarks": [{"runs": runs}], "metadata": {"name": "a", "unit": "byte"}})
    row = by(read_text(tmp_path, text), "name", metric="peak_memory")["a"]
    assert (row["value"], row["unit"], row["n_launches"]) == (4096, "B", 1)
