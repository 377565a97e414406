"""The CPU build: its answers, its log and its refusals."""

import sys

import numpy as np
import pyarrow.parquet as pq
import pytest

from tests.suites.stencil import program, reference
from tests.suites.stencil.program import check_answers, combinations, run

pytestmark = program.needs("g++")


@pytest.mark.parametrize("stencil", reference.STENCILS)
@pytest.mark.parametrize(("kind", "precision"), [("stencil", "double"), ("sanitized", "single")])
def test_every_combination_matches_numpy(build, kind, stencil, precision):
    command = [build(kind, stencil, precision)]
    check_answers(command, stencil, precision, combinations(stencil))
    if kind == "stencil":
        # One tile beyond the whole grid gives rows that are long enough for the vector loops.
        oversized = combinations(stencil, threads=(1000, 1000, 1000))
        check_answers(command, stencil, precision, oversized)
        one_cell = tuple(2 * width + 1 for width in reference.HALOS[stencil][::-1])
        check_answers(command, stencil, precision, combinations(stencil), size=one_cell)


class TestProgram:
    @pytest.fixture
    def exe(self, build):
        return build("sanitized", "laplap", "single")

    @pytest.mark.parametrize("runs", [1, 4, 5])
    def test_the_printed_summary_is_that_of_the_runs(self, exe, runs):
        log = run(exe, size=program.SIZE, runs=runs).stdout
        (times,) = program.run_times(log)
        printed = [float(cell) for cell in log.splitlines()[3].split(",")[11:15]]
        assert len(times) == runs
        assert printed[0] == pytest.approx(times.mean(), abs=0.06)
        assert printed[1:] == [np.median(times), times.min(), times.max()]

    def test_a_row_names_what_was_run(self, exe):
        storage = dict.fromkeys(program.FLAGS, True)
        shape = {"size": (27, 15, 21), "threads": (9, 3, 2)}
        log = run(exe, **storage, **shape, variant="idxvar-kloop-sliced", runs=1, copy=True).stdout
        kernel, copy = (row.replace(" ", "").split(",") for row in log.splitlines()[3:])
        assert kernel[:2] == ["laplap-unstr-idxvar-kloop-sliced-comp-no-chase-z-curves", "single"]
        assert [int(cell) for cell in kernel[2:11]] == [27, 15, 21, 3, 4, 2, 9, 3, 2]
        assert copy[0] == "copy"

    def test_the_gridbench_reader_recovers_the_options(self, exe, tmp_path):
        options = {"variant": "idxvar-kloop", "unstructured": True, "comp": False, "z_curves": True}
        log = tmp_path / "log.csv"
        log.write_text(run(exe, **options, size=program.SIZE, runs=4).stdout)
        done = run(sys.executable, "-m", "benchsweep", "read", log, "-o", tmp_path, unit="ns")
        assert done.returncode == 0, done.stderr
        (row,) = pq.read_table(tmp_path / "summary.parquet").to_pylist()
        assert row.items() >= (options | {"stencil": "laplap", "size_x": 27}).items()
        assert row["value"] == pytest.approx(np.median(program.run_times(log.read_text())) / 1e9)

    @pytest.mark.parametrize(("wanted", "files"), [("0", []), ("1", ["out.npy"])])
    def test_the_answer_is_written_only_when_wanted(self, exe, tmp_path, wanted, files):
        done = run(exe, size=program.SIZE, runs=1, out=tmp_path, env={"BENCHSWEEP_ANSWER": wanted})
        assert done.returncode == 0
        assert [path.name for path in tmp_path.iterdir()] == files

    @pytest.mark.parametrize(
        ("words", "message"),
        [
            ("--variant fast", "one of naive, idxvar,"),
            ("--colour red", "'--colour' is not an option"),
            ("--comp yes", "true or false, not 'yes'"),
            ("--comp true", "need --unstructured true"),
            ("--variant idxvar-kloop --threads 8x1x2", "1 in z"),
            ("--size 4x9x9", "is all halo"),
            ("--size 9x9", "three numbers"),
            ("--size 9x9x9x9", "whole numbers"),
            ("--threads 0x1x1", "whole numbers"),
            ("--runs 99999999999", "whole numbers"),
            ("--size 1000000x1000000x1000000", "32-bit indices"),
            ("--out", "takes a value"),
            ("--size 9x9x1 --out no/such/folder", "cannot write no/such/folder/out.npy"),
        ],
    )
    def test_bad_arguments_give_one_line_and_no_log(self, exe, words, message):
        done = run(exe, *words.split())
        assert (done.returncode, done.stdout) == (1, "")
        (line,) = done.stderr.splitlines()
        assert message in line


def test_fastwaves_has_nothing_to_chase(build):
    done = run(build("sanitized", "fastwaves", "single"), unstructured=True, no_chase=True)
    assert done.returncode == 1
    assert "Use --no-chase false" in done.stderr
