"""Loops that find a machine's rates. `calibrate` runs this file as a process of its own.

BLAS fixes its number of threads when it is loaded, and a workflow or scheduler may have set that
number to anything. In a fresh process it is one, and the threads started here fill the cores.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

MIB = 2**20
_MATRIX_ORDER = 768
_MIN_ROUNDS = 3
_DISK_BLOCK = 4 * MIB
_MAX_DISK_BYTES = 1024 * MIB


class Cores:
    """Runs one task on each core at once, round after round. The best round counts."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count)

    def make(self, factory: Callable[[], np.ndarray]) -> list[np.ndarray]:
        """An array for each core, made by the threads so that it spreads over memory nodes."""
        return list(self._pool.map(lambda _: factory(), range(self.count)))

    def rounds(
        self, task: Callable[[np.ndarray], object], arrays: list[np.ndarray], seconds: float
    ) -> list[tuple[float, list[float]]]:
        """Each round's wall time, and the CPU time of each of its threads."""

        def timed(array: np.ndarray) -> float:
            start = time.thread_time()
            task(array)
            return time.thread_time() - start

        results: list[tuple[float, list[float]]] = []
        deadline = time.perf_counter() + seconds
        while len(results) < _MIN_ROUNDS or time.perf_counter() < deadline:
            start = time.perf_counter()
            cpu_times = list(self._pool.map(timed, arrays))
            results.append((time.perf_counter() - start, cpu_times))
        return results


def _rate_of_private_work(amount: float, rounds: list[tuple[float, list[float]]]) -> float:
    """For work that shares nothing between cores, CPU time leaves out other programs' turns."""
    return max(amount * len(cpu_times) ** 2 / sum(cpu_times) for _, cpu_times in rounds)


def compute_rate(cores: Cores, dtype: type, seconds: float) -> float:
    """Operations a second in dense matrix products."""
    matrices = cores.make(lambda: np.full((3, _MATRIX_ORDER, _MATRIX_ORDER), 0.5, dtype))
    rounds = cores.rounds(lambda m: np.matmul(m[0], m[1], out=m[2]), matrices, seconds)
    return _rate_of_private_work(2 * _MATRIX_ORDER**3, rounds)


def _copy(halves: np.ndarray) -> None:
    np.copyto(halves[1], halves[0])


def _read(halves: np.ndarray) -> float:
    return np.dot(halves[0], halves[1])


def _pairs(cores: Cores, total_bytes: int) -> list[np.ndarray]:
    return cores.make(lambda: np.ones((2, total_bytes // cores.count // 16)))


def memory_rate(cores: Cores, total_bytes: int, seconds: float) -> tuple[float, float]:
    """Bytes a second in the faster of copying and reading, and the share of the cores it got."""
    pairs = _pairs(cores, total_bytes)
    rounds = cores.rounds(_copy, pairs, seconds / 2) + cores.rounds(_read, pairs, seconds / 2)
    wall, cpu_times = min(rounds)
    return total_bytes / wall, min(1.0, sum(cpu_times) / wall / cores.count)


def cache_rate(cores: Cores, total_bytes: int, seconds: float) -> float:
    pairs = _pairs(cores, total_bytes)
    passes = max(1, 128 * MIB // pairs[0].nbytes)
    rounds = cores.rounds(lambda pair: [_read(pair) for _ in range(passes)], pairs, seconds)
    return _rate_of_private_work(pairs[0].nbytes * passes, rounds)


def disk_rates(folder: str, limit: int, seconds: float) -> tuple[float, float]:
    """Bytes a second read and written in sequence, past the page cache."""
    block = os.urandom(_DISK_BLOCK)  # A compressing file system would store zeros for free.
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        written, start = 0, time.perf_counter()
        while not written or (written < limit and time.perf_counter() - start < seconds):
            written += sum(file.write(block) for _ in range(4))
            os.fsync(file.fileno())
        write_rate = written / (time.perf_counter() - start)

        if hasattr(os, "posix_fadvise"):
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        file.seek(0)
        buffer = bytearray(_DISK_BLOCK)
        read, start = 0, time.perf_counter()
        while not read or (read < written and time.perf_counter() - start < seconds):
            read += file.readinto(buffer)
        return read / (time.perf_counter() - start), write_rate


def measure(
    count: int, stream_bytes: int, cached_bytes: int, folder: str, free_bytes: int, seconds: float
) -> dict[str, float]:
    """A profile's measured fields. Each takes about `seconds`."""
    cores = Cores(count)
    bandwidth, cpu_share = memory_rate(cores, stream_bytes, seconds * 1.5)
    read, write = disk_rates(folder, min(_MAX_DISK_BYTES, free_bytes // 4), seconds / 2)
    return {
        "gflops": compute_rate(cores, np.float64, seconds) / 1e9,
        "gflops_single": compute_rate(cores, np.float32, seconds) / 1e9,
        "memory_bandwidth_mib_s": bandwidth / MIB,
        "cache_bandwidth_mib_s": cache_rate(cores, cached_bytes, seconds / 2) / MIB,
        "disk_read_mib_s": read / MIB,
        "disk_write_mib_s": write / MIB,
        "cpu_share": cpu_share,
    }


if __name__ == "__main__":
    json.dump(measure(**json.load(sys.stdin)), sys.stdout)
