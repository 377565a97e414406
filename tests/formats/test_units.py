import pytest

from benchsweep.formats.units import base_unit
from benchsweep.formats.values import natural, printed_step, snake_case
from tests.formats.support import read_text
from tests.tables.sweeps import measure, point, read, rows


@pytest.mark.parametrize(
    ("spelling", "name", "factor"),
    [
        ("µs", "s", 1e-6),
        ("Milliseconds", "s", 1e-3),
        ("ns/op", "s", 1e-9),
        ("min", "s", 60),
        ("ops/ms", "ops/s", 1000),
        ("MB/s", "B/s", 1e6),
        ("KiB", "B", 1024),
        ("allocs/op", "allocs/op", 1),
        *[(spelt, "GFLOP/s", 1) for spelt in ("Gflops", "GFLOP/s", "GFlop/sec")],
        ("TFLOPS", "GFLOP/s", 1000),
        ("Mbps", "bit/s", 1e6),
        ("Gbits/sec", "bit/s", 1e9),
        ("Gb/s", "bit/s", 1e9),
        ("MBps", "B/s", 1e6),
        ("gb/s", "gb/s", 1),
        ("kIOPS", "IO/s", 1000),
        ("fps", "frames/s", 1),
        ("QPS", "queries/s", 1),
    ],
)
def test_units(spelling, name, factor):
    unit = base_unit(spelling)
    assert (unit.name, unit.times / unit.over) == (name, factor)


@pytest.mark.parametrize(
    ("text", "value"),
    [("8", 8), ("0.010", 0.01), ("1e3", 1000.0), ("TRUE", True), ("", None)]
    + [(text, text) for text in ("007", "nan", "1e999", "1_000", "on", "1:30", "٣")],
)
def test_natural_types(text, value):
    assert (natural(text), type(natural(text))) == (value, type(value))


def test_names():
    names = ["Block Size (X)", "blockSizeX", "block-size-x", "BLOCK_SIZE_X"]
    assert {snake_case(name) for name in names} == {"block_size_x"}


@pytest.mark.parametrize(("text", "step"), [("91", 1), ("32.65", 0.01), ("1.5E3", 100)])
def test_printed_step(text, step):
    assert printed_step(text) == step


def rates(tmp_path, text, **options):
    fmt = {"name": "pattern", "result": r"(?P<name>\S+) (?P<value>\S+) (?P<unit>\S+)", **options}
    return rows(read_text(tmp_path, text, fmt), "value", "unit")


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("a 1.5 TFLOP/s\nb 2 TFLOP/s\n", {}, [(1.5, "TFLOP/s"), (2, "TFLOP/s")]),
        ("a 3 Mops/ms\n", {}, [(3000, "Mops/s")]),
        ("a 1.5 TFLOPS\n", {"metric": "speed"}, [(1.5, "TFLOPS")]),
        ("a 1.5 TFLOPS\n", {}, [(1500, "GFLOP/s")]),
        ("a 1.5 TFLOP/s\nb 900 GFLOP/s\n", {}, [(1500, "GFLOP/s"), (900, "GFLOP/s")]),
        ("a 940 Mbits/sec\na 1.02 Gbits/sec\na 980 Mbps\n", {}, [(980e6, "bit/s")]),
        ("a 12.5k IOPS\nb 980 IOPS\n", {}, [(12500, "IO/s"), (980, "IO/s")]),
        ("a 2 kbytes\n", {"metric": "rss"}, [(2, "kbytes")]),
        ("a 2 Mpps\n", {}, [(2e6, "packets/s")]),
    ],
)
def test_a_rate_keeps_its_unit_unless_its_metric_has_several(tmp_path, text, options, expected):
    assert rates(tmp_path, text, **options) == expected


def test_a_stray_byte_costs_no_microseconds(tmp_path):
    fmt = {"name": "pattern", "result": r"took (?P<value>[\d.]+) ?(?P<unit>\S+)"}
    (tmp_path / "log").write_bytes("took 2 µs\ntook 2 μs\n".encode() + b"\xff\n")
    assert rows(read(tmp_path / "log", fmt), "value", "n_samples") == [(2e-6, 2)]
    printed = measure([point({}, "took 2 µs".encode("latin-1"))], fmt)
    assert rows(printed, "value") == [(2e-6,)]
