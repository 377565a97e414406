"""The iterations of one part of a function. Like the timer, this needs only Python 3.8."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Callable, Coroutine
from functools import partial
from time import perf_counter_ns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Reading the clock takes some 50 ns. An iteration shorter than this is made of several calls.
MIN_ITERATION_NS = 100_000
# So is one that is shorter than this many waits for an idle device.
_MIN_ITERATION_WAITS = 20
# Refilling the caches after a rival's turn is a negligible part of a longer call.
_REFILL_BELOW_NS = 100_000_000

#: The calls whose answers are kept, as folders in the answer's. The first call's is the point's.
FIRST, SECOND, LAST = "", "second", "last"


def device_waits() -> list[Callable[[], object]]:
    """For each device in use, a function that waits for the end of its work."""
    waits: list[Callable[[], object]] = []
    torch, cupy, jax = map(sys.modules.get, ("torch", "cupy", "jax"))
    if torch:
        for backend in (getattr(torch, name, None) for name in ("cuda", "xpu")):
            if backend and backend.is_initialized():
                # Waiting for a device that is not in use would set it up.
                used = [i for i in range(backend.device_count()) if backend.memory_reserved(i)]
                waits += [
                    partial(backend.synchronize, i) for i in used or [backend.current_device()]
                ]
        mps = getattr(getattr(torch, "backends", None), "mps", None)
        if mps and mps.is_available():
            waits.append(torch.mps.synchronize)
    if cupy and cupy.cuda.is_available():
        devices = range(cupy.cuda.runtime.getDeviceCount())
        waits += [cupy.cuda.Device(i).synchronize for i in devices if _may_be_in_use(i)]
    if jax:
        waits.append(partial(_wait_for_arrays, jax))
    return waits


def _may_be_in_use(device: int) -> bool:
    """Whether this process has set a CUDA device up. CuPy cannot ask without doing so."""
    import ctypes

    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return True
    handle, flags, active = ctypes.c_int(), ctypes.c_uint(), ctypes.c_int()
    failed = driver.cuDeviceGet(ctypes.byref(handle), device) or driver.cuDevicePrimaryCtxGetState(
        handle, ctypes.byref(flags), ctypes.byref(active)
    )
    return bool(failed or active.value)


def _wait_for_arrays(jax: Any) -> None:
    """All of them: a result may be inside any object, or be kept and not returned."""
    jax.block_until_ready(jax.live_arrays())


class _Calls:
    """Times a callable, or a pair of them, to the end of the work that it queues."""

    def __init__(self, part: Any) -> None:
        self._prepare: Any = None if callable(part) else part[0]
        self._call: Any = part if callable(part) else part[1]
        self._ignores_none = bool(self._prepare) and not _takes_an_argument(self._call)
        self._waits = device_waits()
        self._wait()
        #: How long the last iteration took, with `prepare`.
        self.span = 0

    def first(self) -> tuple[int, Any]:
        elapsed, value = self.timed(1)
        if isinstance(value, Coroutine):
            sys.exit("the callable is async, so its work never ran. Call asyncio.run in it.")
        # The first call may load a library or start a device, whose work is its own.
        returned, known = perf_counter_ns(), len(self._waits)
        self._waits = device_waits()
        if len(self._waits) > known:
            self._wait()
            late = perf_counter_ns() - returned
            elapsed, self.span = elapsed + late, self.span + late
        return elapsed, value

    def shortest_iteration(self) -> int:
        idle = []
        for _ in range(3):
            start = perf_counter_ns()
            self._wait()
            idle.append(perf_counter_ns() - start)
        return max(MIN_ITERATION_NS, _MIN_ITERATION_WAITS * min(idle))

    def timed(self, calls: int) -> tuple[int, Any]:
        """The time of so many calls, and what the last returned."""
        if self._prepare:
            return self._timed_one_by_one(self._prepare, calls)
        call, waits, repeats = self._call, self._waits, itertools.repeat(None, calls - 1)
        start = perf_counter_ns()
        for _ in repeats:
            call()
        value = call()
        for wait in waits:
            wait()
        self.span = perf_counter_ns() - start
        return self.span, value

    def _timed_one_by_one(self, prepare: Callable[[], Any], calls: int) -> tuple[int, Any]:
        """Inputs are not made in advance, since `prepare` may refill one buffer."""
        call, waits = self._call, self._waits
        begun, elapsed, value = perf_counter_ns(), 0, None
        for _ in range(calls):
            # Freeing the last input and answer is not timed either.
            value = given = None
            given = prepare()
            arguments = () if given is None and self._ignores_none else (given,)
            self._wait()
            start = perf_counter_ns()
            value = call(*arguments)
            for wait in waits:
                wait()
            elapsed += perf_counter_ns() - start
            del arguments
        self.span = perf_counter_ns() - begun
        return elapsed, value

    def _wait(self) -> None:
        for wait in self._waits:
            wait()


def _takes_an_argument(call: Callable[..., Any]) -> bool:
    import inspect

    try:
        return bool(inspect.signature(call).parameters)
    except ValueError:
        return True


def time_part(
    part: Any,
    warmup: int,
    iterations: int,
    keep: Callable[[Any, str], None] | None = None,
    end_turn: Callable[[], None] | None = None,
) -> dict[str, Any]:
    work = _Calls(part)
    times: list[float] = []
    calls, shortest = 1, 0
    for attempt in itertools.count():
        elapsed, value = work.timed(calls) if attempt else work.first()
        shortest = shortest or work.shortest_iteration()
        # All steady iterations make the same number of calls.
        counts = work.span >= shortest or len(times) > warmup
        if counts:
            times.append(round(elapsed / calls, 3))
        elif attempt:
            calls *= min(100, 1 + int(1.5 * shortest / max(work.span, 1)))
        is_last = len(times) == warmup + iterations
        # The second call shows what flips with each call, and the last what builds up.
        if keep and (attempt < 2 or is_last):
            keep(value, (FIRST, SECOND, LAST)[min(attempt, 2)])
        del value
        if end_turn and counts:
            end_turn()
            if attempt and not is_last and elapsed < _REFILL_BELOW_NS:
                work.timed(calls)
        if is_last:
            break
    return {"warmup": times[:warmup], "steady": times[warmup:], "calls": calls}
