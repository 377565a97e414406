"""Times a function: one launch. `timer.py CALL [RESULT [ANSWER_FOLDER]]`, with CALL in JSON.

This runs in the user's interpreter, so it needs only the standard library of Python 3.8.
"""

from __future__ import annotations

import importlib
import itertools
import json
import os
import sys
from collections.abc import Callable, Coroutine, Mapping
from functools import partial, reduce
from time import perf_counter_ns

# Importing `typing` would add a tenth to a bare interpreter's start.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Reading the clock takes some 50 ns. An iteration shorter than this is made of several calls.
MIN_ITERATION_NS = 100_000


def device_waits() -> list[Callable[[Any], object]]:
    """For each loaded library that queues its work, a function that waits for the end of it."""
    waits: list[Callable[[Any], object]] = []
    torch, cupy, jax = map(sys.modules.get, ("torch", "cupy", "jax"))
    if torch:
        for backend in (getattr(torch, name, None) for name in ("cuda", "xpu")):
            if backend and backend.is_initialized():
                # Waiting for a device that is not in use would set it up.
                used = [i for i in range(backend.device_count()) if backend.memory_reserved(i)]
                used = used or [backend.current_device()]
                waits += [partial(_wait_for, backend.synchronize, i) for i in used]
        mps = getattr(getattr(torch, "backends", None), "mps", None)
        if mps and mps.is_available():
            waits.append(lambda _: torch.mps.synchronize())
    if cupy and cupy.cuda.is_available():
        waits.append(lambda _: cupy.cuda.Device().synchronize())
    if jax:
        waits.append(
            lambda value: jax.block_until_ready(jax.live_arrays() if value is None else value)
        )
    return waits


def _wait_for(synchronize: Callable[[Any], object], device: int, _value: object) -> None:
    synchronize(device)


def time_calls(
    work: Callable[[], Any], calls: int, waits: list[Callable[[Any], object]]
) -> tuple[int, Any]:
    repeats = itertools.repeat(None, calls - 1)
    start = perf_counter_ns()
    for _ in repeats:
        work()
    value = work()
    for wait in waits:
        wait(value)
    return perf_counter_ns() - start, value


def time_part(
    work: Callable[[], Any], warmup: int, iterations: int, keep: Callable[[Any], None] | None
) -> dict[str, Any]:
    times: list[float] = []
    calls, first = 1, True
    waits = device_waits()
    for wait in waits:
        wait(None)
    while len(times) < warmup + iterations:
        elapsed, value = time_calls(work, calls, waits)
        if first:
            if isinstance(value, Coroutine):
                sys.exit("the callable is async, so its work never ran. Call asyncio.run in it.")
            # The first call may load a library or start a device, whose work is its own.
            returned, known = perf_counter_ns(), len(waits)
            waits = device_waits()
            if len(waits) > known:
                for wait in waits:
                    wait(value)
                elapsed += perf_counter_ns() - returned
            if keep:
                keep(value)
            first = False
        del value
        # All steady iterations make the same number of calls.
        if elapsed < MIN_ITERATION_NS and len(times) <= warmup:
            calls *= min(100, 1 + int(1.5 * MIN_ITERATION_NS / max(elapsed, 1)))
        else:
            times.append(round(elapsed / calls, 3))
    return {"warmup": times[:warmup], "steady": times[warmup:], "calls": calls}


def prepare(function: str, params: dict[str, Any]) -> Mapping[str, Callable[[], Any]]:
    module, _, name = function.partition(":")
    setup: Any = reduce(getattr, name.split("."), importlib.import_module(module))
    made = setup(**params)
    parts = made if isinstance(made, Mapping) else {"total": made}
    if not parts or not all(map(callable, parts.values())):
        sys.exit(
            f"{function} returned {type(made).__name__}. It should do its set-up and return a "
            "callable to time, or a mapping from part to callable."
        )
    return parts


def versions() -> dict[str, str]:
    loaded = {name: sys.modules.get(name) for name in ("numpy", "scipy", "torch", "cupy", "jax")}
    found = {name: str(getattr(it, "__version__", "")) for name, it in loaded.items() if it}
    return {"python": sys.version.split()[0], **found}


def main(call_text: str, result_path: str = "", answer_folder: str = "") -> None:
    call = json.loads(call_text)
    # This file's own folder leaves the path, so that it hides none of the user's modules.
    save_answer = importlib.import_module("timer_answer").save_answer if answer_folder else None
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [os.getcwd(), *call.get("path", []), *(p for p in sys.path if p != here)]
    timings = {}
    for part, work in prepare(call["function"], call["kwargs"]).items():
        keep = save_answer and partial(save_answer, folder=answer_folder, part=str(part))
        timings[str(part)] = time_part(work, call["warmup"], call["iterations"], keep)
    result = json.dumps({"timings": timings, "versions": versions()})
    if result_path:
        with open(result_path, "w") as file:
            file.write(result)
    else:
        print(result)


if __name__ == "__main__":
    main(*sys.argv[1:])
