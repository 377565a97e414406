"""The timer against a clock that the test advances, so that every figure is exact."""

import ctypes
import sys
from types import SimpleNamespace

import pytest

from benchsweep.measure.timing import timer_calls as timer


def context_state(device, flags, active):
    active._obj.value = device.value in (0, 1)
    return 0


#: CUDA's, with devices 0 and 1 in use.
DRIVER = SimpleNamespace(
    cuDeviceGet=lambda handle, number: setattr(handle._obj, "value", number),
    cuDevicePrimaryCtxGetState=context_state,
)


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, queued=0)
    monkeypatch.setattr(timer, "perf_counter_ns", lambda: clock.now)
    monkeypatch.setattr(ctypes, "CDLL", lambda name: DRIVER)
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


def test_warm_up_and_steady_iterations_are_kept_apart_and_some_answers_are_kept(clock):
    answers = []
    work = taking(clock, 9_000_001, 5_000_000, 1_000_003, 1_000_002)
    timings = timer.time_part(work, 2, 3, lambda value, call: answers.append((call, value)))
    assert timings == {
        "warmup": [9_000_001, 5_000_000],
        "steady": [1_000_003, 1_000_002, 1_000_002],
        "calls": 1,
    }
    assert answers == [("", 9_000_001), ("second", 14_000_001), ("last", 17_000_008)]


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
    cuda.runtime = SimpleNamespace(getDeviceCount=lambda: 3)
    # The work is not on the current device, and the third must not be set up.
    cuda.Device = lambda device=0: [SimpleNamespace(synchronize=lambda: None), cuda][device]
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


def test_prepare_is_untimed_and_feeds_each_call(clock):
    given = []

    def call(value):
        given.append(value)
        clock.now += 40

    timings = timer.time_part((taking(clock, 7_000), call), 1, 3)
    assert timings["steady"] == [40] * 3
    assert 1 < timings["calls"] < 50
    assert given == [7_000 + 7_040 * n for n in range(len(given))]


def test_a_prepare_that_returns_nothing_suits_a_call_with_or_without_an_argument(clock):
    work = taking(clock, 200_000)
    for call in (work, lambda nothing: work()):
        assert timer.time_part((lambda: None, call), 0, 1)["steady"] == [200_000]


def test_work_that_prepare_queues_is_not_timed(clock, monkeypatch):
    def finish(*_):
        clock.now, clock.queued = clock.now + clock.queued, 0

    def queue(nanoseconds):
        clock.queued += nanoseconds

    monkeypatch.setitem(sys.modules, "torch", fake_library("torch", finish))
    part = lambda: queue(9_000_000), lambda: queue(2_000_000)
    assert timer.time_part(part, 0, 2)["steady"] == [2e6] * 2


def test_a_turn_is_an_untimed_call_and_an_iteration(clock):
    events = []

    def work():
        # The caches are cold after a rival's turn.
        clock.now += 9_000_000 if events[-1:] == ["|"] else 1_000_000
        events.append("c")

    timings = timer.time_part(work, 2, 3, end_turn=lambda: events.append("|"))
    assert "".join(events) == "c|c|cc|cc|cc|"
    assert timings["steady"] == [1e6] * 3
