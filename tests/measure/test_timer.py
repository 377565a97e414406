"""The timer against a clock that the test advances, so that every figure is exact."""

import sys
from types import SimpleNamespace

import pytest

from benchsweep.measure import timer


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, queued=0)
    monkeypatch.setattr(timer, "perf_counter_ns", lambda: clock.now)
    for library in ("torch", "cupy", "jax"):
        monkeypatch.delitem(sys.modules, library, raising=False)
    return clock


def taking(clock, *durations):
    """Work whose calls take these nanoseconds, and the last of them from then on."""
    remaining = list(durations)

    def work():
        clock.now += remaining.pop(0) if len(remaining) > 1 else remaining[0]
        return clock.now

    return work


def test_warm_up_and_steady_iterations_are_kept_apart_and_the_first_answer_is_kept(clock):
    answers = []
    work = taking(clock, 9_000_001, 5_000_000, 1_000_003, 1_000_002)
    timings = timer.time_part(work, 2, 3, answers.append)
    assert timings == {
        "warmup": [9_000_001, 5_000_000],
        "steady": [1_000_003, 1_000_002, 1_000_002],
        "calls": 1,
    }
    assert answers == [9_000_001]


@pytest.mark.parametrize("warmup", [0, 1])
def test_a_quick_callable_is_repeated_even_after_a_slow_first_call(clock, warmup):
    timings = timer.time_part(taking(clock, *[10**9] * warmup, 30), warmup, 4, None)
    assert timings["steady"] == [30] * 4
    assert timings["calls"] * 30 >= timer.MIN_ITERATION_NS


def fake_library(name, finish):
    if name == "jax":
        return SimpleNamespace(block_until_ready=finish, live_arrays=list)
    cuda = SimpleNamespace(
        is_initialized=lambda: True, is_available=lambda: True, synchronize=finish
    )
    cuda.device_count, cuda.memory_reserved = lambda: 2, lambda device: device
    cuda.Device = lambda: cuda
    return SimpleNamespace(cuda=cuda)


@pytest.mark.parametrize("library", ["torch", "cupy", "jax"])
def test_queued_work_is_timed_to_its_end_though_the_library_loads_late(clock, monkeypatch, library):
    def finish(*_):
        clock.now, clock.queued = clock.now + clock.queued, 0

    def work():
        monkeypatch.setitem(sys.modules, library, fake_library(library, finish))
        clock.queued += 2_000_000

    assert timer.time_part(work, 1, 2, None) == {"warmup": [2e6], "steady": [2e6] * 2, "calls": 1}


def test_an_async_callable_is_not_timed_as_if_it_had_run(clock):
    async def work():
        clock.now += 1

    pending = work()
    with pytest.raises(SystemExit, match="async"):
        timer.time_part(lambda: pending, 1, 1, None)
    pending.close()
