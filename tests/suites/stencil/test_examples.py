"""The example configs ask for what the program can do, and count its work as the manual says."""

import math

import pytest

from benchsweep.config.expressions import Expression
from benchsweep.config.grid import expand
from benchsweep.config.project import load_project
from benchsweep.machine_profile import load_profile
from tests.suites.stencil import program, reference

#: For each cell inside the halo: operations, and fields moved.
WORK = {"laplap": (15, 2), "hdiff": (42, 3), "fastwaves": (40.5, 10)}


@pytest.fixture(params=["stencil", "stencil-gpu"])
def sweep(request, monkeypatch):
    monkeypatch.chdir(program.ROOT)
    project = load_project(program.ROOT / f"config/examples/{request.param}.yaml", {})
    (only,) = project.config.sweeps.values()
    return only


def points(sweep):
    keeps = Expression(sweep.where)
    return [point for point, _ in expand(sweep.params) if keeps(point)]


def test_it_covers_every_combination_and_none_that_is_refused(sweep):
    names = ("stencil", "variant", *program.FLAGS)
    wanted = [
        case | {"stencil": stencil}
        for stencil in reference.STENCILS
        for case in program.combinations(stencil)
    ]
    found = points(sweep)
    assert {tuple(map(point.get, names)) for point in found} == {
        tuple(map(case.get, names)) for case in wanted
    }
    assert {point["threads_z"] for point in found if point["variant"] == "idxvar-kloop"} == {1}


def test_its_cost_counts_the_cells_inside_the_halo(sweep):
    for stencil, point in {point["stencil"]: point for point in points(sweep)}.items():
        halos = zip("zyx", reference.HALOS[stencil], strict=True)
        cells = math.prod(point[f"size_{axis}"] - 2 * halo for axis, halo in halos)
        operations, fields = WORK[stencil]
        assert Expression(sweep.cost.flops)(point) == operations * cells
        assert Expression(sweep.cost.bytes)(point) == 8 * fields * cells


def test_the_gpu_profile_holds_the_data_sheets_bandwidth():
    profile = load_profile(program.ROOT / program.example("stencil-gpu")["cost"]["profile"])
    assert profile.bytes_per_second == pytest.approx(900e9, rel=1e-3)
