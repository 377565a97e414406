"""What a command prints, together with what it writes to {log}."""

import pytest

from tests.tables.sweeps import measure, point, rows

ANY = {"name": "pattern", "result": r"(?P<metric>\w+) = (?P<value>[^;]+);(?P<unit>\w+)"}
TIME = b"time = 2;ms\n"
PERF = {
    "plain": """# started on Mon Jan  1 10:00:00 2024

 Performance counter stats for './a':

          1,250.00 msec task-clock                       #    0.738 CPUs utilized
   <not supported>      cycles
         1,234,567      page-faults:u                    #   40.980 K/sec   (50.00%)

       0.001619177 seconds time elapsed

       0.001780000 seconds user
""",
    "German": """ Performance counter stats for './a':
          1.250,00 msec task-clock
     <not counted>      cycles
         1.234.567      page-faults
""",
    "-x": """1250.00,msec,task-clock,1357761,100.00,0.553,CPUs utilized
<not supported>,,cycles,0,100.00,,
1234567,,page-faults,3.71%,1357761,100.00,36.089,K/sec
""",
    "-j": """{"counter-value" : "1250.000000", "unit" : "msec", "event" : "task-clock", "x" : 1}
{"counter-value" : "<not supported>", "unit" : "", "event" : "cycles", "x" : 0}
{"counter-value" : "1234567.000000", "unit" : "", "event" : "page-faults", "x" : 1}
""",
}


def read(fmt, **launch):
    tables = measure([point({}, launch)], fmt)
    values = {
        metric: status if it is None else it
        for metric, status, it in rows(tables, "metric", "status", "value")
    }
    return values, tables


def test_a_log_without_times_adds_its_metrics_to_the_printed_ones():
    values, _ = read(ANY, stdout=TIME + b"size = 1;B\n", log=b"size = 7;B\nerror = 1;ulp\n")
    assert values == {"time": 0.002, "size": 7, "error": 1}


def test_a_log_with_times_stands_in_for_the_output():
    values, _ = read(ANY, stdout=TIME + b"size = 1;B\n", log=b"time = 3;ms\n")
    assert values == {"time": 0.003}
    assert read(ANY, stdout=b"size = 1;B\n", log=b"size = 7;B\n")[0] == {"size": 7}


@pytest.mark.parametrize("form", PERF)
@pytest.mark.parametrize("fmt", [ANY, "go", "wall"], ids=["pattern", "go", "wall"])
def test_perfs_counters_stand_beside_any_times(form, fmt):
    stdout = b"BenchmarkA 1 2000000 ns/op\n" if fmt == "go" else TIME
    values, tables = read(fmt, stdout=stdout, log=PERF[form].encode(), seconds=0.002)
    assert values == {
        "time": 0.002,
        "task_clock": 1.25,
        "cycles": "skipped",
        "page_faults": 1234567,
    }
    assert not tables.rejects.num_rows


@pytest.mark.parametrize(
    "fmt, stdout",
    [
        ("go", b"BenchmarkA 1 5 ns/op\nBenchmarkB 1 6 ns/op\n"),
        ({"name": "table", "value": "ns", "unit": "ns"}, b"name,ns\nBenchmarkA,5\nBenchmarkB,6\n"),
    ],
    ids=["go", "table"],
)
def test_counters_make_no_candidate_of_their_own(fmt, stdout):
    tables = measure([point({}, {"stdout": stdout, "log": PERF["-x"].encode()})], fmt)
    faults = [name for name, metric in rows(tables, "name", "metric") if metric == "page_faults"]
    assert faults == ["BenchmarkA", "BenchmarkB"]
    assert "those of a whole launch" in tables.info.warnings[0]


def test_a_counter_that_a_pattern_finds_unsupported_is_skipped():
    values, tables = read(ANY, stdout=TIME, log=b"cycles = <not supported>;x\n")
    assert (values, tables.rejects.num_rows) == ({"time": 0.002, "cycles": "skipped"}, 0)


def test_a_log_that_gives_nothing_is_not_passed_over_in_silence():
    values, tables = read(ANY, stdout=TIME, log=b"something else\n")
    assert values == {"time": 0.002}
    assert "nothing from {log}" in tables.info.warnings[0]


def test_the_memory_of_a_launch_is_its_trees_or_is_not_given():
    def memory(**launch):
        return read("wall", seconds=1, max_rss=50, **launch)[0]["peak_memory"]

    assert (memory(), memory(tree_rss=200), memory(tree_rss=20)) == (50, 200, 50)
    assert memory(tree_rss=200, tree_unsure=True) == memory(launcher="srun") == "skipped"


def test_cpu_time_is_a_metric_when_it_is_asked_for():
    launch = {"seconds": 1, "cpu_seconds": 3}
    assert read("wall", **launch)[0] == {"time": 1}
    assert read({"name": "wall", "cpu_time": True}, **launch)[0] == {"time": 1, "cpu_time": 3}
