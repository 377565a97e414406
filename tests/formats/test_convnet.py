import pytest

from tests.formats.support import LOGS, by, compare, entries_of, read_text, sample, warns
from tests.tables.sweeps import measure, point, read

CONFIG = "CONFIG: input = 3x64x32 * ker = 3x8x5x3 (bs = 16, stride = 1)\n"


def totals(selection, *keys):
    rows = [row for row in selection.ranking.to_pylist() if row["part"] == "total"]
    return {tuple(row[key] for key in keys): row["value"] for row in rows}


@pytest.mark.parametrize(
    ("line", "method", "part", "seconds", "step"),
    [
        ("(a b) c.D   ==> bprop inputs  ==>   91", "(a b) c.D", "bprop inputs", 0.091, 1e-3),
        ("c(partial_sum=1) ==> fprop ==> 91.0", "c(partial_sum=1)", "fprop", 0.091, 1e-3),
        ("a ==> fprop ==>  269.0Error allocating 83 bytes", "a", "fprop", 0.269, 1e-3),
        ("a ==> fprop ==> 0", "a", "fprop", 0.0, 1e-3),
        ("(x, y) a fprop: 0.0 GFLOP/s ( tm = 0.1386 )", "(x, y) a", "fprop", 0.1386, 1e-4),
        ("nn.MM      :updateOutput():      32.65\t", "nn.MM", "updateOutput", 0.03265, 1e-5),
        ("nn.MM :UPDATEOUTPUT(): 32,65", "nn.MM", "updateOutput", 0.03265, 1e-5),
        ("ccn-2:accGradParameters():   (tm = 0.1312)", "ccn-2", "accGradParameters", 0.1312, 1e-4),
        ("DHWB:updateOutput(): 92.5 GFLOP/s (tm = 2e-05)", "DHWB", "updateOutput", 2e-5, 1e-5),
        ("Caffe/nn.MM: 929.1 GFLOP/s (tm = 0.1336)", "Caffe/nn.MM", "total", 0.1336, 1e-4),
    ],
)  # fmt: skip
def test_each_dialect(tmp_path, line, method, part, seconds, step):
    (row,) = read_text(tmp_path, f"{CONFIG}{line}\n").summary.to_pylist()
    assert (row["method"], row["part"], row["status"]) == (method, part, "ok")
    assert (row["value"], row["printed_step"]) == pytest.approx((seconds, step))


def test_width_comes_before_height_and_scale_is_read():
    row = read(LOGS / "convnet.log").summary.to_pylist()[0]
    expected = {"channels_in": 3, "width": 64, "height": 32, "channels_out": 8, "batch": 16}
    expected |= {"kernel_width": 5, "kernel_height": 3, "stride": 1, "scale": 2}
    assert {key: row[key] for key in expected} == expected


def test_a_method_with_a_failed_pass_has_no_total():
    # The two passes that IM2COL finished add up to less than any rival's three.
    selection = compare(read(LOGS / "convnet.log"))
    found = totals(selection, "method")
    assert found.pop(("IM2COL DCD",), None) is None
    assert found == pytest.approx({("Subpixel DCD",): 0.057, ("Normal DCD",): 0.185})
    winners = {row["part"]: row["method"] for row in selection.winners.to_pylist()}
    assert (winners["total"], winners["fprop"]) == ("Subpixel DCD", "IM2COL DCD")


def test_logs_compare_side_by_side_through_a_wildcard(tmp_path):
    (tmp_path / "old.log").write_text(sample("convnet.log"))
    (tmp_path / "new.log").write_text(sample("convnet.log").replace("    140", "      1"))
    winners = compare(read(tmp_path / "{gpu}.log")).winners.to_pylist()
    found = {row["gpu"]: row["method"] for row in winners if row["part"] == "total"}
    assert found == {"old": "Subpixel DCD", "new": "Normal DCD"}


def test_torch_meets_theano_once_its_passes_are_renamed(tmp_path):
    (tmp_path / "theano.log").write_text(f"{CONFIG}a ==> fprop ==> 9\na ==> bprop inputs ==> 9\n")
    (tmp_path / "torch.log").write_text(f"{CONFIG}b :updateOutput(): 5\nb :updateGradInput(): 6\n")
    names = {"updateOutput": "fprop", "updateGradInput": "bprop inputs"}
    tables = read(tmp_path / "{library}.log", rename={"part": names})
    found = totals(compare(tables, among=["library", "method"]), "library")
    assert found == pytest.approx({("theano",): 0.018, ("torch",): 0.011})


def test_printed_sums_of_a_whole_network_are_no_passes(tmp_path):
    log = (
        "ModelType: VGG Model-A\tKernels: nn\tInput shape: 32x3x224x200\t\n"
        "nn  :updateOutput():  2.50\nnn  :updateGradInput():  FAILED!\n"
        "nn  :Forward:  2.50\nnn  :Backward:  0.00\nnn  :TOTAL:  2.50\n"
    )
    tables = read_text(tmp_path, log)
    rows = by(tables, "model", "batch", "part")
    assert {key: row["status"] for key, row in rows.items()} == {
        ("VGG Model-A", 32, "updateOutput"): "ok",
        ("VGG Model-A", 32, "updateGradInput"): "failed",
    }
    assert tables.rejects.num_rows == 0


def test_results_under_a_damaged_config_do_not_join_the_one_before():
    damaged = CONFIG.replace("64x32", "64x")
    results = entries_of("convnet", f"{CONFIG}a ==> fprop ==> 1\n{damaged}a ==> fprop ==> 2\n")
    assert [entry.steady for entry in results.entries] == [[1]]
    assert [reject.line for reject in results.rejects] == [3, 4]


@pytest.mark.parametrize(
    "line",
    ["a ==> fprop ==> 1,234", "a ==> fprop ==> 9x1", "a ==> fprop", "a fprop: 895.7 GFLOP/s ( tm"],
)
def test_a_damaged_result_is_rejected(line):
    results = entries_of("convnet", f"{CONFIG}{line}\n")
    assert (results.entries, [reject.text for reject in results.rejects]) == ([], [line])


def test_a_last_number_that_lost_digits_is_told_from_a_lost_line_end():
    whole = entries_of("convnet", sample("convnet.log")[:-1])
    assert (whole.entries[-1].steady, whole.warnings) == ([140], [])
    cut = entries_of("convnet", sample("convnet.log")[:-2])
    assert (cut.entries[-1].steady, len(cut.rejects)) == ([25], 1)


def test_a_skipped_stanza_is_reported(tmp_path):
    tables = read_text(tmp_path, f"{CONFIG}SKIPPING config\nMemoryError\n{sample('convnet.log')}")
    assert warns(tables, "holds no result")


def test_appended_runs_are_launches(tmp_path):
    row = by(read_text(tmp_path, sample("convnet.log") * 3), "method", "part")[
        "Normal DCD", "fprop"
    ]
    assert (row["n_launches"], row["value"]) == (3, 0.02)


def test_a_command_need_not_print_a_stanza():
    tables = measure([point({"size": 8}, "a ==> fprop ==> 4\n", "a ==> fprop ==> 6")], "convnet")
    assert by(tables, "size", "method")[8, "a"]["value"] == 0.005


def test_passes_keep_the_logs_order_and_a_zero_asks_for_no_other_problems(tmp_path):
    lines = [
        f"{method} ==> {part} ==> {ms}\n"
        for method, ms in (("a", 0), ("b", 5))
        for part in ("fprop", "bprop inputs")
    ]
    stanza = "CONFIG: input = 3x8x8 * ker = 3x4x3x3 (bs = 2, stride = 1)\n"
    selection = compare(read_text(tmp_path, stanza + "".join(lines)))
    assert selection.winners["part"].to_pylist() == ["fprop", "bprop inputs", "total"]
    assert [warning[:11] for warning in selection.warnings] == ["A time of 0"]
