"""Times a function: one launch. `timer.py CALL [RESULT [ANSWER_FOLDER [TURNS]]]`, CALL in JSON.

This runs in the user's interpreter, so it needs only the standard library of Python 3.8.
"""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import sys
from collections.abc import Callable, Mapping
from functools import partial, reduce

# Importing `typing` would add a tenth to a bare interpreter's start.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: The runner writes to the pipe TURNS + GO to start a turn, and the timer to TURNS + DONE.
GO, DONE = ".go", ".done"
_HERE = os.path.dirname(os.path.abspath(__file__))


def set_up(call: dict[str, Any]) -> Mapping[Any, Any]:
    """Each part, as a callable or a pair of them."""
    module, _, name = call["function"].partition(":")
    function: Any = reduce(getattr, name.split("."), importlib.import_module(module))
    made = function(**_arguments(function, call["kwargs"], call.get("optional", ())))
    parts = made if isinstance(made, Mapping) else {"total": made}
    if not parts or not all(map(_can_be_timed, parts.values())):
        sys.exit(
            f"{call['function']} returned {type(made).__name__}. It should do its set-up and "
            "return a callable to time, a pair (prepare, call), or a mapping from part to either."
        )
    return parts


def _arguments(function: Any, params: dict[str, Any], optional: list[str]) -> dict[str, Any]:
    if not optional:
        return params
    import inspect

    taken = inspect.signature(function).parameters
    if any(it.kind == it.VAR_KEYWORD for it in taken.values()):
        return params
    return {name: it for name, it in params.items() if name in taken or name not in optional}


def _can_be_timed(part: Any) -> bool:
    return callable(part) or (
        isinstance(part, tuple) and len(part) == 2 and all(map(callable, part))
    )


class Answers:
    """Saves answers, so that the memory which that takes is not held against the function."""

    def __init__(self, folder: str) -> None:
        self._folder, self._save = folder, importlib.import_module("timer_answer").save_answer
        #: The most memory held before the kernel's own count was last reset.
        self.peak = 0

    def keep(self, part: str, value: Any, which: str) -> None:
        with contextlib.suppress(OSError), open("/proc/self/status") as status:
            peaks = [1024 * int(line.split()[1]) for line in status if line.startswith("VmHWM")]
            self.peak = max([self.peak, *peaks])
        self._save(value, os.path.join(self._folder, which), part)
        with contextlib.suppress(OSError), open("/proc/self/clear_refs", "w") as reset:
            reset.write("5")


def turn_taker(turns: str) -> Callable[[], None]:
    """A function that ends this process's turn, and returns when its next one starts."""
    try:
        done = os.open(turns + DONE, os.O_WRONLY | os.O_NONBLOCK)
    except OSError:
        sys.exit("`interleave` needs the interpreter on the job's own host. Remove it.")
    go = os.open(turns + GO, os.O_RDONLY)

    def end_turn() -> None:
        os.write(done, b".")
        if not os.read(go, 1):
            sys.exit("the job has ended")

    return end_turn


def versions() -> dict[str, str]:
    loaded = {name: sys.modules.get(name) for name in ("numpy", "scipy", "torch", "cupy", "jax")}
    found = {name: str(getattr(it, "__version__", "")) for name, it in loaded.items() if it}
    return {"python": sys.version.split()[0], **found}


def loaded() -> dict[str, Any]:
    """The interpreter, and the file of each module from outside its standard library."""
    standard = os.path.dirname(os.__file__) + os.sep
    modules = {}
    for name, module in list(sys.modules.items()):
        # Asking a lazy module for an attribute would load it.
        with contextlib.suppress(AttributeError):
            file = object.__getattribute__(module, "__dict__").get("__file__")
            if isinstance(file, str) and ("-packages" in file or not file.startswith(standard)):
                modules[name] = file
    modules = {name: it for name, it in modules.items() if os.path.dirname(it) != _HERE}
    return {"python": sys.executable, "version": sys.version.split()[0], "modules": modules}


def main(call_text: str, result_path: str = "", answer_folder: str = "", turns: str = "") -> None:
    call = json.loads(call_text)
    time_part = importlib.import_module("timer_calls").time_part
    answers = Answers(answer_folder) if answer_folder else None
    end_turn = turn_taker(turns) if turns else None
    checkout = importlib.import_module("timer_checkout") if "imports" in call else None
    # This file's own folder leaves the path, so that it hides none of the user's modules.
    sys.path[:] = [os.getcwd(), *call.get("path", []), *(p for p in sys.path if p != _HERE)]
    imports = checkout and checkout.CheckoutImports(call["function"], call["imports"])
    result: dict[str, Any] = {}
    try:
        timings = {}
        for name, part in set_up(call).items():
            keep = answers and partial(answers.keep, str(name))
            timings[str(name)] = time_part(part, call["warmup"], call["iterations"], keep, end_turn)
        if imports and call["facts"]:
            imports.check(loaded()["modules"], call["facts"])
        result = {"timings": timings, "versions": versions()}
    finally:
        if result_path:
            with open(result_path, "w") as file:
                json.dump({**result, "loaded": loaded(), "peak": answers and answers.peak}, file)
    if not result_path:
        print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
