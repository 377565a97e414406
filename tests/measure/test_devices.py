"""The timer with the real libraries, whose calls only queue their work."""

from types import SimpleNamespace

import pytest

from benchsweep.measure.timing import timer_calls as timer


def finished_at_each_call(work, is_idle):
    """Whether the device was idle as each iteration began, and after the last."""
    seen = []

    def observed():
        seen.append(is_idle())
        return work()

    assert timer.time_part(observed, 1, 3, None)["calls"] == 1
    return [*seen, is_idle()]


def test_pytorch_work_is_timed_to_completion():
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    if not torch.cuda.is_available():
        pytest.skip("PyTorch finds no GPU")
    matrix = torch.rand(8192, 8192, device="cuda")
    assert all(finished_at_each_call(lambda: matrix @ matrix, torch.cuda.current_stream().query))


def test_cupy_work_is_timed_to_completion():
    cupy = pytest.importorskip("cupy", reason="CuPy is not installed")
    if not cupy.cuda.is_available():
        pytest.skip("CuPy finds no GPU")
    matrix, stream = cupy.ones((8192, 8192), "float32"), cupy.cuda.get_current_stream()
    assert all(finished_at_each_call(lambda: matrix @ matrix, lambda: stream.done))


@pytest.mark.parametrize("wrap", [lambda it: it, lambda it: SimpleNamespace(it=it), lambda it: 1])
def test_jax_work_is_timed_to_completion_however_it_is_returned(wrap):
    jax = pytest.importorskip("jax", reason="JAX is not installed")
    results = [jax.numpy.ones((1024, 1024))]

    def work():
        results.append(results[0] @ results[0])
        return wrap(results[-1])

    assert all(finished_at_each_call(work, lambda: results[-1].is_ready()))
