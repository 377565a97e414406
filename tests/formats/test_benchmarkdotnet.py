import pytest

from tests.formats.support import LOGS, by, column, near, read_text
from tests.tables.sweeps import read


def test_the_csv_keeps_only_the_settings_that_differ():
    tables = read(LOGS / "benchmarkdotnet.csv")
    assert set(tables.info.parameters) == {"method", "n", "job", "runtime"}
    assert column(by(tables, "method", "runtime"), "value") == {
        ("Loop", ".NET 8.0"): near(2250.5e-6),
        ("Loop", ".NET 9.0"): near(410.2e-6),
        ("With Linq", ".NET 8.0"): None,
    }
    assert column(by(tables, "job", metric="allocated"), "value") == {"Net8": 1536, "Net9": 0}


@pytest.mark.parametrize(
    "text",
    [
        'Method,Mean,Error\nLoop,"1,250 ns",3 ns\n',
        "Method;Mean;Error\nLoop;1,250 μs;0,003 μs\n",
        'Method,Mean [ns],Error [ns]\nLoop,"1,250.0",3.1\n',
        "| Method | Mean | Error |\n|--- |---:|---:|\n| **Loop** | **1.250 us** | 0.003 us |\n",
    ],
)
def test_a_summary_in_any_culture_and_style(tmp_path, text):
    tables = read_text(tmp_path, text)
    assert column(by(tables, "method"), "value") == {"Loop": near(1.25e-6)}
    assert not tables.info.warnings


def test_the_json_gives_each_launchs_results():
    tables = read(LOGS / "benchmarkdotnet.json")
    rows = by(tables, "method", "n", "text")
    loop = rows["Loop", 100, "a&b"]
    assert (loop["value"], loop["n_launches"], loop["n_samples"]) == (near(15.5e-9), 2, 3)
    assert rows["Linq", 100, "a&b"]["status"] == "failed"


def test_the_csv_of_measurements_gives_only_the_results(tmp_path):
    columns = "LaunchIndex", "IterationMode", "IterationStage", "Value"
    text = "Target_Method,Params," + ",".join(f"Measurement_{name}" for name in columns) + "\n"
    for launch, stage, value in ((1, "Warmup", 90), (1, "Result", 10.5), (2, "Result", 11.5)):
        text += f"Loop,N=8,{launch},Workload,{stage},{value}\n"
    row = by(read_text(tmp_path, text), "method", "n")["Loop", 8]
    assert (row["value"], row["n_launches"]) == (near(11e-9), 2)


def test_one_method_in_two_classes_of_a_console_stays_apart(tmp_path):
    text = "".join(
        f"// Benchmark: {name}.Run: DefaultJob\n| Method | Mean | Error |\n|---|---|---|\n"
        f"| Run | {mean} ns | 1 ns |\n"
        for name, mean in (("Lists", 10), ("Maps", 900))
    )
    assert column(by(read_text(tmp_path, text), "type"), "value") == {"Lists": 1e-8, "Maps": 9e-7}


def test_a_jobs_random_name_is_no_parameter(tmp_path):
    text = "Method,Job,Runtime,Mean\nRun,Job-ABCDEF,.NET 6,2 ns\nRun,Job-UVWXYZ,.NET 8,1 ns\n"
    assert read_text(tmp_path, text).info.parameters == ["method", "runtime"]
