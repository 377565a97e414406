import functools

import pytest

from tests.suites.stencil import program


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """build(kind, stencil, precision) gives the program, and compiles each one only once."""

    @functools.cache
    def build(kind, stencil, precision):
        exe = tmp_path_factory.mktemp("stencil") / kind
        if kind == "sanitized":
            return program.build_sanitized(stencil, precision, exe, "-fopenmp")
        if kind == "fake-cuda":
            fake = ["-D__CUDACC__", f"-I{program.HERE / 'fake_cuda'}", "-include", "cuda_runtime.h"]
            return program.build_sanitized(stencil, precision, exe, *fake)
        words = program.example_build(kind, stencil, precision, exe)
        warnings = ["-Wall", "-Wextra"] if words[0] == "g++" else []
        return program.compile_to(exe, words + warnings)

    return build
