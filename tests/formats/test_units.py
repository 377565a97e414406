import pytest

from benchsweep.formats.units import base_unit
from benchsweep.formats.values import natural, printed_step, snake_case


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
