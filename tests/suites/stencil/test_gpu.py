"""The CUDA build on a real GPU."""

import pytest

from tests.suites.stencil import program, reference
from tests.suites.stencil.program import check_answers, combinations, run

pytestmark = [
    program.needs("nvcc"),
    pytest.mark.skipif(not program.has_gpu(), reason="nvidia-smi lists no GPU"),
]

#: Several warps in each direction of a block, so that a missing barrier would be a real race.
THREADS, SIZE = (32, 4, 4), (103, 39, 43)


@pytest.mark.parametrize("stencil", reference.STENCILS)
@pytest.mark.parametrize("precision", reference.DTYPES)
def test_every_kernel_matches_numpy(build, stencil, precision):
    command = [build("stencil-gpu", stencil, precision)]
    check_answers(command, stencil, precision, combinations(stencil, THREADS), SIZE)


@program.needs("compute-sanitizer")
@pytest.mark.parametrize("stencil", reference.STENCILS)
@pytest.mark.parametrize("tool", ["memcheck", "initcheck", "racecheck", "synccheck"])
def test_compute_sanitizer_finds_nothing(build, stencil, tool):
    sanitizer = ["compute-sanitizer", "--tool", tool, "--error-exitcode", "9"]
    # z-curves change the table and not the kernel, and only one variant shares memory.
    cases = [case for case in combinations(stencil, THREADS) if not case["z_curves"]]
    if tool in ("racecheck", "synccheck"):
        cases = [case for case in cases if case["variant"] == "idxvar-shared"]
    command = [*sanitizer, build("stencil-gpu", stencil, "double")]
    check_answers(command, stencil, "double", cases, SIZE)


def test_a_block_that_is_too_large_is_refused(build):
    done = run(build("stencil-gpu", "laplap", "double"), threads=(64, 32, 1))
    assert (done.returncode, done.stdout) == (1, "")
    assert "Use a smaller block" in done.stderr
