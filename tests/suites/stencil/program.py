"""Builds and runs the stencil program, with the commands of the example configs."""

import itertools
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest
import yaml

from tests.suites.stencil import reference

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
SOURCES = ROOT / "workflow/benchsweep/suites/stencil"
VARIANTS = ("naive", "idxvar", "idxvar-kloop", "idxvar-kloop-sliced", "idxvar-shared")
FLAGS = ("unstructured", "z_curves", "no_chase", "comp")
#: As x, y, z. The tile divides no stencil's inner size, and the last slice of 8 levels is short.
SIZE, THREADS = (27, 15, 21), (9, 3, 2)
TOLERANCES = {"single": 2e-5, "double": 1e-13}
#: A build that stops at a stray index. Unoptimised and with nothing inlined, it is quick to make.
SANITIZED = ["g++", "-std=c++17", "-fsanitize=address", "-Dalways_inline="]


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"{tool} is not installed")


def has_gpu():
    if not shutil.which("nvidia-smi"):
        return False
    return subprocess.run(["nvidia-smi", "-L"], capture_output=True).stdout.startswith(b"GPU")


def example(name):
    """The one sweep of a config in config/examples."""
    config = yaml.safe_load((ROOT / "config/examples" / f"{name}.yaml").read_text())
    (sweep,) = config["sweeps"].values()
    return sweep


def compile_to(exe, words):
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return exe


def example_build(name, stencil, precision, exe):
    line = example(name)["build"]
    return shlex.split(line.format(stencil=stencil, precision=precision, exe=shlex.quote(str(exe))))


def build_sanitized(stencil, precision, exe, *flags, source=SOURCES / "main.cpp"):
    macros = [f"-DSTENCIL={stencil}", f"-DPRECISION={precision}"]
    return compile_to(exe, [*SANITIZED, *macros, *flags, "-o", exe, source])


def arguments(**options):
    def text(value):
        if isinstance(value, tuple):
            return "x".join(map(str, value))
        return str(value).lower() if isinstance(value, bool) else str(value)

    pairs = [(f"--{name.replace('_', '-')}", text(value)) for name, value in options.items()]
    return [word for pair in pairs for word in pair]


def run(*command, env=None, **options):
    # Leak checking needs ptrace, which many containers forbid. Spinning slows parallel tests.
    quiet = {"ASAN_OPTIONS": "detect_leaks=0", "OMP_WAIT_POLICY": "passive"}
    return subprocess.run(
        [*command, *arguments(**options)],
        env=os.environ | quiet | (env or {}),
        capture_output=True,
        text=True,
    )


def run_times(log):
    """For each row of a log, its timed runs in ns."""
    return [np.array(row.split(",")[15:], float) for row in log.splitlines()[3:]]


def storages(stencil):
    """Every way of storing the grid that means something."""
    yield dict.fromkeys(FLAGS, False)
    for z_curves, no_chase, comp in itertools.product([False, True], repeat=3):
        if not (no_chase and stencil == "fastwaves"):
            yield dict(zip(FLAGS, (True, z_curves, no_chase, comp), strict=True))


def combinations(stencil, threads=THREADS):
    for storage, variant in itertools.product(storages(stencil), VARIANTS):
        shape = (*threads[:2], 1) if variant == "idxvar-kloop" else threads
        yield storage | {"variant": variant, "threads": shape}


def check_answers(command, stencil, precision, cases, size=SIZE):
    """Runs each case, and compares every cell with NumPy's, the untouched halo included."""
    expected = reference.answer(stencil, precision, size[::-1])
    for case in cases:
        with tempfile.TemporaryDirectory() as out:
            done = run(*command, **case, size=size, runs=1, out=out)
            assert done.returncode == 0, f"{case}: {done.stdout}{done.stderr}"
            found = {path.stem: np.load(path) for path in Path(out).iterdir()}
        assert found.keys() == expected.keys()
        for name, values in found.items():
            assert values.dtype == reference.DTYPES[precision]
            np.testing.assert_allclose(
                values, expected[name], rtol=0, atol=TOLERANCES[precision], err_msg=str(case)
            )
