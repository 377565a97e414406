import pyarrow.parquet as pq

from benchsweep.cli.main import main
from tests.tables.gridlogs import header, row


def test_the_terminal_gets_what_varies_and_what_is_shared(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("method,size,t,note\na,8,1.5,x\nb\a,8,,y\n")
    options = ["--value", "t", "--unit", "ms", "--option", "ignore=note"]
    assert main(["read", str(tmp_path / "t.csv"), *options]) == 0
    out, err = capsys.readouterr()
    assert out.splitlines() == [
        "size=8 metric=time",
        "method    value  launches  samples  status",
        "a       1.50 ms         1        1  ok",
        "b\\x07                   1        0  invalid: the number is missing",
        "2 series: 1 ok, 1 invalid",
    ]
    assert "t.csv:3" in err
    assert main(["read", str(tmp_path / "t.csv"), *options, "--strict"]) != 0


def test_nothing_usable_is_a_failure(tmp_path, capsys):
    (tmp_path / "log").write_text("WARMUP,3\n")
    assert main(["read", str(tmp_path / "log")]) != 0
    assert "only warm-up" in capsys.readouterr().err


def test_a_large_log_is_written_whole(tmp_path):
    (tmp_path / "log").write_text(header() + "".join(row(threads=n) for n in range(1000)) + "x\n")
    assert main(["read", str(tmp_path / "log"), "--unit", "us", "-o", str(tmp_path / "out")]) == 0
    samples = pq.read_table(tmp_path / "out/samples.parquet")
    assert samples["value"].to_pylist() == [30e-6, 10e-6, 20e-6] * 1000
