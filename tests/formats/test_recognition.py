"""Known logs among other output, and what is said of unknown ones."""

import shlex

import pytest

from benchsweep.errors import UserError
from benchsweep.formats.reader import HEAD
from tests.formats.support import LOGS, by, column, near, read_text, sample
from tests.tables.sweeps import read


@pytest.mark.parametrize(
    ("file", "prefix"),
    [
        ("gbench.txt", "12: "),
        ("gbench.json", "2026-03-01T10:00:00.1234567Z 3: "),
        ("go.txt", "bench\tRun tests\t2026-03-01T10:00:00.1234567Z "),
        ("hyperfine.csv", "bench-1  | "),
        ("jmh.txt", "[info] "),
        ("criterion.txt", "10:00:01  "),
        ("gridbench.csv", " 0: "),
        ("gbench.txt", "Jan 12 10:00:01 node7 bench[4711]: "),
        ("pyperf.json", "2026/03/01 10:00:00 "),
        ("hyperfine.json", "2026-03-01 10:00:00,123 - runner - INFO - "),
        ("go.txt", "remote: "),
        ("cargo_bench.txt", "==> default: "),
        ("jmh.txt", "INFO:root:"),
    ],
)
@pytest.mark.slow
def test_a_log_behind_a_prefix_reads_like_a_clean_one(tmp_path, file, prefix):
    fmt = {"name": "auto", "unit": "us"}
    text = "".join(prefix + line for line in sample(file).splitlines(keepends=True))
    found = read_text(tmp_path, f"Start 1: bench\n{text}100% tests passed\n", fmt)
    assert found.summary.drop("origin") == read(LOGS / file, fmt).summary.drop("origin")


def test_programs_that_take_turns_keep_their_own_lines(tmp_path):
    text = "1: pkg: a\n2: pkg: b\n1: BenchmarkX 1 10 ns/op\n2: BenchmarkX 1 20 ns/op\n"
    assert column(by(read_text(tmp_path, text, "go"), "pkg"), "value") == {"a": 1e-8, "b": 2e-8}


def test_a_command_that_looks_like_a_prefix_is_left_alone(tmp_path):
    text = "command,mean,stddev,median,min,max\nls | wc,1,0,1,1,1\nid | wc,2,0,2,2,2\n"
    assert set(by(read_text(tmp_path, text), "name")) == {"ls | wc", "id | wc"}


def test_results_are_found_after_a_long_build(tmp_path):
    text = "compiling a file\n" * (HEAD // 8) + "BenchmarkX 1 10 ns/op\n"
    assert column(by(read_text(tmp_path, text), "name"), "value") == {"BenchmarkX": 1e-8}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("impl,n,Time (us),stddev\na,8,1.5,0.11\nb,8,2.5,0.12\n", [1.5e-6, 2.5e-6]),
        ("M;Vendor;Mine\n256;1,5;2,5\n", [1.5e-3, 2.5e-3]),
        ("Results\nn=8, impl=a: took 3 ms.\nn=16, impl=b: took 2 s.\n", [3e-3, 2]),
        ("n,Ours (GB/s),Theirs (GB/s)\n8,2,3\n", [2e9, 3e9]),
        ("impl,iters,total_s\na,1000,2\nb,10,1\n", [2e-3, 0.1]),
        ("| impl | Mean [us] |\n|:--|--:|\n| `a` | 3 ± 1 |\n| **b** | 4 ± 1 |\n", [3e-6, 4e-6]),
        (
            '{"n": 8, "runs": [{"impl": "a", "time_ms": 2}, {"impl": "b", "time_ms": 3}]}',
            [2e-3, 3e-3],
        ),
        ("# A test v7\n# Size    Latency (us)\n1     0.25\n2     0.5\n", [0.25e-6, 0.5e-6]),
        ("Case one\ntook 1 s\nCase two\ntook 3 s\n", [1, 3]),
        ("a took 1 s\n" * 300 + "b took 3 s\n", [1, 3]),
        ("a: 12ms\nb: 1.5s\n", [12e-3, 1.5]),
        ("T  NB  Time  Gflops\nW  64  1.25  40.5\nW  128  1.00  50.5\n", [40.5, 50.5]),
    ],
)
def test_an_unknown_log_gets_a_command_that_reads_it(tmp_path, text, values):
    with pytest.raises(UserError, match="Try:") as caught:
        read_text(tmp_path, text)
    words = shlex.split(str(caught.value).rpartition("\n")[2])[3:]
    pairs = zip(words[::2], words[1::2], strict=True)
    options = dict(v.split("=", 1) if k == "--option" else (k[2:], v) for k, v in pairs)
    tables = read(tmp_path / "log", {"name": options.pop("format"), **options})
    assert sorted(tables.summary["value"].to_pylist()) == near(values)
    assert not tables.info.warnings
