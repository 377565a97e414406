import pytest

from tests.figures.sweeps import build


@pytest.fixture(scope="package")
def scaling(tmp_path_factory):
    """`fast` scales perfectly and crashes at 4 threads; `slow`, the baseline, is half serial."""

    def seconds(method, threads, size):
        if method == "fast":
            return None if threads == 4 else size / threads * 1e-3
        return size * (1 + 1 / threads) * 1e-3

    return build(
        tmp_path_factory.mktemp("scaling"),
        {"method": ["fast", "slow"], "threads": [1, 2, 4, 8], "size": [8, 16]},
        seconds,
        memory=lambda method, threads, size: threads * 1e6,
        cost={"flops": "size * 1e6", "bytes": "threads * 1e6"},
        among="method",
        baseline={"method": "slow"},
    )


@pytest.fixture(scope="package")
def tuned(tmp_path_factory):
    """`a` is best at 2×16 and `b` at 1×32. Part `out` takes twice as long as part `in`."""

    def seconds(method, rows, columns, size):
        best = {"a": (2, 16), "b": (1, 32)}[method]
        time = size * {"a": 1, "b": 1.5}[method] * (1 + (rows != best[0]) + (columns != best[1]))
        return {"in": time, "out": 2 * time}

    return build(
        tmp_path_factory.mktemp("tuned"),
        {"method": ["a", "b"], "rows": [1, 2], "columns": [16, 32], "size": [1, 2]},
        seconds,
        memory=lambda method, rows, columns, size: 1000 - rows * columns,
        among="method",
        tune=["rows", "columns"],
    )
