import pytest

from tests.formats.support import LOGS, by, column, near, read_text
from tests.tables.sweeps import read

WIDE = '"ID","Kernel Name","Grid Size","gpu__time_duration.sum","dram__bytes.sum"\n'


def test_invocations_are_iterations_whatever_their_units():
    tables = read(LOGS / "ncu.csv")
    rows = by(tables, "kernel")
    assert column(rows, "value") == {"add(float *, int)": near(13e-6), "scale": 1.25e-3}
    assert set(column(rows, "n_launches").values()) == {1}
    assert tables.info.parameters == ["kernel"]
    for metric, value in (("memory_throughput", 400.5e9), ("memory_throughput_percent", 61.25)):
        assert list(column(by(tables, "kernel", metric=metric), "value").values()) == [value]


@pytest.mark.parametrize(
    ("unit", "printed"), [("us", "2.50"), ("usecond", "2,50"), ("ns", "2,500"), ("ns", "2.500")]
)
def test_the_wide_form_takes_units_from_its_second_row(tmp_path, unit, printed):
    text = WIDE + f'"","","","{unit}","Kbyte"\n"0","k","(1, 1, 1)","{printed}","2"\n'
    tables = read_text(tmp_path, text)
    assert by(tables, "kernel")["k"]["value"] == near(2.5e-6)
    assert by(tables, "kernel", metric="dram__bytes.sum")["k"]["value"] == 2000


def test_one_kernel_on_two_grids_is_two_series(tmp_path):
    text = WIDE + '"","","","us","byte"\n"0","k","(1, 1, 1)","1","2"\n"1","k","(8, 1, 1)","8","2"\n'
    values = column(by(read_text(tmp_path, text), "grid_size"), "value")
    assert values == {"(1, 1, 1)": 1e-6, "(8, 1, 1)": 8e-6}


def test_a_summary_for_each_kernel(tmp_path):
    header = '"Kernel Name","Metric Name","Metric Unit","Minimum","Maximum","Average"\n'
    row = by(read_text(tmp_path, header + '"k","Duration","us","1.0","4.0","2.0"\n'), "kernel")["k"]
    assert (row["value"], row["reported_max"], row["n_samples"]) == (2e-6, 4e-6, 0)


def test_one_kernel_in_two_nvtx_ranges_stays_apart(tmp_path):
    text = (
        "ID,thread Domain:Push/Pop_Range:PL_Type,Kernel Name,Metric Name,Metric Unit,Metric Value\n"
    )
    text += "0,small,gemm,Duration,us,2\n1,large,gemm,Duration,us,90\n"
    found = by(read_text(tmp_path, text), "nvtx_range")
    assert column(found, "value") == {"small": 2e-6, "large": 90e-6}
