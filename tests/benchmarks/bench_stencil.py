"""The best regular laplap and hdiff, against a plain copy's bandwidth and against NumPy.

Bytes are those that must cross the memory bus at the least. The copy reads and writes every cell
once. A stencil reads each input and writes its output once, for the cells inside the halo only.
Neither counts the read that a CPU makes of a cache line before it writes to it.
"""

import math
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import show

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.suites.stencil import program, reference

SIZE, CACHED_SIZE = (512, 512, 64), (512, 512, 2)
ROUNDS = 5
CPU_CHOICES = [("idxvar", threads) for threads in [(512, 8, 1), (512, 64, 1), (512, 512, 1)]]
GPU_CHOICES = [
    (variant, threads)
    for variant in ("idxvar", "idxvar-kloop-sliced")
    for threads in [(32, 8, 1), (64, 4, 1), (64, 2, 4), (128, 1, 1), (128, 4, 1), (256, 2, 1)]
]


def kernel_and_copy_seconds(exe, variant, threads, size=SIZE):
    """The medians of one process, in which the two take turns."""
    env = {"GOMP_SPINCOUNT": "10000"}  # Long enough for the threads to stay awake between runs.
    done = program.run(
        exe, variant=variant, threads=threads, size=size, runs=15, copy=True, env=env
    )
    if done.returncode:
        raise SystemExit(done.stderr)
    return [statistics.median(times) / 1e9 for times in program.run_times(done.stdout)]


def numpy_seconds(stencil, fields):
    start = time.perf_counter()
    reference.STENCILS[stencil](*fields)
    return time.perf_counter() - start


def measure(device, example, choices, stencil, exe):
    program.compile_to(exe, program.example_build(example, stencil, "double", exe))
    # The best is measured again, since the run that chose it was probably a lucky one.
    variant, threads = min(choices, key=lambda choice: kernel_and_copy_seconds(exe, *choice)[0])
    fields = reference.inputs(stencil, "double", SIZE[::-1])
    rounds = [
        (*kernel_and_copy_seconds(exe, variant, threads), numpy_seconds(stencil, fields))
        for _ in range(ROUNDS)
    ]
    halos = reference.HALOS[stencil][::-1]
    inner_cells = math.prod(size - 2 * halo for size, halo in zip(SIZE, halos, strict=True))
    moved, copied = 8 * (len(fields) + 1) * inner_cells, 8 * 2 * math.prod(SIZE)
    shares = [(moved / kernel) / (copied / copy) for kernel, copy, _ in rounds]
    kernel, copy, numpy = (statistics.median(times) for times in zip(*rounds, strict=True))
    show(
        f"{stencil} on the {device}: share of a copy's bandwidth",
        statistics.median(shares),
        at_least=0.7,
        detail=f"{min(shares):.2f} to {max(shares):.2f}; {moved / kernel / 1e9:.1f} GB/s against "
        f"{copied / copy / 1e9:.1f}; {variant}, threads {'x'.join(map(str, threads))}",
    )
    show(
        f"{stencil} on the {device}: times as fast as NumPy",
        numpy / kernel,
        at_least=5,
        detail=f"{kernel * 1e3:.3g} ms against {numpy * 1e3:.0f}",
    )
    if device == "CPU":
        cached, _ = kernel_and_copy_seconds(exe, variant, threads, CACHED_SIZE)
        show(
            f"{stencil} on the CPU: a cell's time in cache, over that in memory",
            (cached / CACHED_SIZE[2]) / (kernel / SIZE[2]),
            detail="near 1, the cores are the limit and not the memory",
        )


def main():
    if not shutil.which("g++"):
        raise SystemExit("This benchmark needs g++.")
    devices = [("CPU", "stencil", CPU_CHOICES)]
    if shutil.which("nvcc") and program.has_gpu():
        devices.append(("GPU", "stencil-gpu", GPU_CHOICES))
    else:
        print("No GPU or no nvcc: only the CPU is measured.")
    with tempfile.TemporaryDirectory() as folder:
        for device in devices:
            for stencil in ("laplap", "hdiff"):
                measure(*device, stencil, Path(folder) / "stencil")


if __name__ == "__main__":
    main()
