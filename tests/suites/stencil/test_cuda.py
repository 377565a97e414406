"""The CUDA build without a GPU: nvcc compiles it, and a stand-in for the runtime runs it."""

import itertools

import pytest

from tests.suites.stencil import program
from tests.suites.stencil.program import check_answers, combinations, run


@program.needs("nvcc")
@pytest.mark.parametrize(
    ("stencil", "precision"), [("laplap", "single"), ("hdiff", "double"), ("fastwaves", "double")]
)
def test_nvcc_builds_it_without_a_warning(tmp_path, stencil, precision):
    exe = tmp_path / "stencil"
    words = program.example_build("stencil-gpu", stencil, precision, exe)
    words[words.index("-arch=native")] = "-arch=sm_80"
    # An array of indices that fell out of registers would spoil the comparison of the variants.
    strict = ["-Xptxas", "--warn-on-local-memory-usage,--warn-on-spills"]
    program.compile_to(exe, words + strict)

    done = run(exe, env={"CUDA_VISIBLE_DEVICES": ""})
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("stencil: no usable GPU: ")


@program.needs("g++")
class TestOnFakeRuntime:
    @pytest.fixture
    def exe(self, build):
        return build("fake-cuda", "hdiff", "double")

    # Between them: 12 and 2 neighbours, and with and without a halo in z.
    @pytest.mark.parametrize("stencil", ["hdiff", "fastwaves"])
    def test_every_combination_matches_numpy(self, build, stencil):
        command = [build("fake-cuda", stencil, "double")]
        cases = combinations(stencil, threads=(4, 3, 2))
        check_answers(command, stencil, "double", cases, size=(11, 9, 11))

    def test_the_widest_block_fits_in_shared_memory(self, exe):
        case = {"variant": "idxvar-shared", "unstructured": True, "threads": (32, 32, 1)}
        check_answers([exe], "hdiff", "double", [case], size=(37, 36, 1))

    def test_times_come_from_the_events(self, exe):
        (times,) = program.run_times(run(exe, size=(5, 5, 1), runs=2).stdout)
        assert times.tolist() == [250_000, 250_000]

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ({"threads": (2048, 1, 1)}, "beyond this GPU's 1024x1024x64"),
            ({"threads": (1, 1, 128)}, "beyond this GPU's 1024x1024x64"),
            ({"threads": (64, 32, 1)}, "more than the 1024 threads"),
            ({"threads": (64, 16, 1), "env": {"FAKE_CUDA_REGISTERS": "128"}}, "512 threads"),
            ({"threads": (1, 1, 1), "size": (5, 65540, 1)}, "needs 1x65536x1 blocks"),
        ],
    )
    def test_a_shape_beyond_a_limit_is_refused(self, exe, options, message):
        done = run(exe, **{"size": (5, 5, 1)} | options)
        assert (done.returncode, done.stdout) == (1, "")
        assert message in done.stderr

    def test_any_call_that_fails_fails_the_program(self, exe, tmp_path):
        options = {"unstructured": True, "comp": True, "size": (5, 5, 1), "out": tmp_path}
        for call in itertools.count(1):
            done = run(exe, **options, runs=1, env={"FAKE_CUDA_FAIL": str(call)})
            if "a call failed" not in done.stdout:
                break
            assert done.returncode == 1, call
            (line,) = done.stderr.splitlines()
            assert "a made-up error" in line
        assert call > 30
        assert done.returncode == 0
