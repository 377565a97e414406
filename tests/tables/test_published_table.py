"""Rösti's table (ETH Zürich, 2020) of the fastest laplap variant for each way to store a grid."""

import pyarrow.parquet as pq

CONFIG = """
sweeps:
  thesis:
    files: ultimate-reformat.csv
    format: {name: table, value: median, unit: us, ignore: [avg, min, max]}
    where: "stencil == 'laplap' and size_x == 512 and size_z == 64"
    compare:
      among: [variant]
      tune: [threads_x, threads_y, threads_z]
      baseline: {unstructured: false, z_curves: false, no_chase: false, comp: false}
    figures: {}
"""
STORAGE = ("unstructured", "z_curves", "no_chase", "comp")
PUBLISHED = {
    (0, 0, 0, 0): ("idxvar", 353, 1.00),
    (1, 0, 0, 1): ("idxvar", 512, 1.45),
    (1, 0, 1, 1): ("idxvar", 515, 1.46),
    (1, 0, 0, 0): ("idxvar-kloop-sliced", 582, 1.65),
    (1, 0, 1, 0): ("idxvar-kloop-sliced", 608, 1.72),
    (1, 1, 1, 1): ("naive", 528, 1.50),
    (1, 1, 0, 1): ("idxvar", 532, 1.51),
    (1, 1, 0, 0): ("idxvar-kloop", 546, 1.55),
    (1, 1, 1, 0): ("idxvar-kloop", 603, 1.71),
}


def test_a_short_config_gives_the_published_table(project, corpus):
    project.configure(CONFIG)
    (project.folder / "ultimate-reformat.csv").symlink_to(
        corpus.resolve() / "gridbench/ultimate-reformat.csv"
    )
    project.pipeline()
    found = {
        tuple(row[flag] for flag in STORAGE): (
            row["variant"],
            round(row["value"] * 1e6),
            round(row["vs_baseline"], 2),
        )
        for row in pq.read_table(project.results / "tables/thesis/winners.parquet").to_pylist()
    }
    assert found == PUBLISHED
