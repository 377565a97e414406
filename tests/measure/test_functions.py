"""Functions in real launches."""

import pytest

BENCH = """
    import itertools, threading, time

    def make(kind):
        data, count = [3, 1, 2], itertools.count()
        def flip():
            data.reverse()
            return data
        return {
            "flips": flip,
            "builds up": lambda: min(next(count) // 2, 1),
            "rounds": lambda: 1 + next(count) * 1e-12,
            "prepared": (data.copy, lambda fresh: fresh.pop()),
            "thread": lambda: threading.Thread(target=lambda: 1 / 0).start() or time.sleep(0.01),
            "lazy": lambda: map(abs, data),
        }[kind]
"""


@pytest.mark.parametrize(
    "kind, warning",
    [
        ("flips", "(prepare, call)"),
        ("builds up", "(prepare, call)"),
        ("lazy", "whose work is not timed"),
        ("thread", "says 'Traceback'"),
        ("rounds", None),
        ("prepared", None),
    ],
)
def test_calls_that_do_not_repeat_the_first_get_a_warning(lab, kind, warning):
    lab.write("bench.py", BENCH)
    record = lab.launch(call=lab.call("make", kind=kind))
    assert record["outcome"] == "ok"
    assert [warning in it for it in record.get("warnings", [])] == [True] * bool(warning)
