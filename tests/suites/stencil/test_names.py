"""All variants and storages give one answer, so this checks that each does as it is named."""

import json

import numpy as np
import pytest

from tests.suites.stencil import program

pytestmark = program.needs("g++")

SIDE, LEVELS = 8, 20
COLUMNS, STORED = SIDE**2, (SIDE + 4) ** 2


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    exe, source = tmp_path_factory.mktemp("stencil") / "probe", program.HERE / "probe.cpp"
    program.build_sanitized("hdiff", "double", exe, f"-I{program.SOURCES}", source=source)
    size = (SIDE + 4, SIDE + 4, LEVELS)
    return lambda **options: json.loads(program.run(exe, size=size, **options).stdout)


def test_each_variant_looks_up_as_often_as_its_name_says(probe):
    def per_column(variant, threads_z=1):
        return probe(variant=variant, threads=(4, 2, threads_z))["lookups"] / COLUMNS

    # hdiff uses its 12 neighbours 36 times: 4 fluxes, each of 9 values that are not the cell's own.
    assert per_column("naive") == 36 * LEVELS
    assert per_column("idxvar") == 12 * LEVELS
    assert per_column("idxvar-kloop") == 12
    assert per_column("idxvar-kloop-sliced") == 12 * 3
    assert per_column("idxvar-shared", threads_z=4) == 12 * 5


def test_z_curves_store_cells_in_morton_order_and_else_row_by_row(probe):
    def inner_indices(z_curves):
        index_of = probe(unstructured=True, z_curves=z_curves)["index_of"]
        assert sorted(index_of) == list(range(STORED))
        return np.reshape(index_of, (SIDE + 4, -1))[2:-2, 2:-2]

    morton = np.zeros((1, 1), int)
    while len(morton) < SIDE:
        quarters = [morton + quarter * morton.size for quarter in range(4)]
        morton = np.block([quarters[:2], quarters[2:]])
    assert (inner_indices(z_curves=True) == morton).all()
    assert (inner_indices(z_curves=False).ravel() == np.arange(COLUMNS)).all()


def test_no_chase_widens_the_table_and_comp_shortens_it(probe):
    assert probe(unstructured=True)["offsets"] == 4 * STORED
    assert probe(unstructured=True, no_chase=True)["offsets"] == 12 * STORED

    compressed = probe(unstructured=True, comp=True)
    index = np.reshape(compressed["index_of"], (SIDE + 4, -1))
    edged = np.pad(index, 1, mode="edge")
    neighbours = [edged[1:-1, 2:], edged[1:-1, :-2], edged[2:, 1:-1], edged[:-2, 1:-1]]
    offsets = np.reshape([each - index for each in neighbours], (4, -1))
    assert compressed["entries"] == np.unique(offsets, axis=1).shape[1] < STORED
