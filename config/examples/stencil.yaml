# What does an unstructured grid cost, and which variant makes the best of each way to store it?
# A compiled benchmark at a small size, on the CPU. It needs g++. See docs/stencil.md.
#
#   ./run snakemake --configfile config/examples/stencil.yaml

sweeps:
  stencil:
    # hdiff's limiter vectorises only with -fno-trapping-math, and fastwaves only when its test of
    # the level is moved out of the loop (unswitched).
    build: >-
      g++ -std=c++17 -O2 -march=native -fopenmp -fno-trapping-math
      -funswitch-loops --param max-unswitch-insns=1000
      -DSTENCIL={stencil} -DPRECISION={precision}
      -o {exe} workflow/benchsweep/suites/stencil/main.cpp
    sources: workflow/benchsweep/suites/stencil/*.hpp
    command: >-
      {exe} --variant {variant} --unstructured {unstructured}
      --z-curves {z_curves} --no-chase {no_chase} --comp {comp}
      --size {size_x}x{size_y}x{size_z} --threads {threads_x}x{threads_y}x{threads_z}
      --runs 5 --out {out}
    # A run this short would mostly time its threads' waiting for each other. Raise it with the size.
    env: {OMP_NUM_THREADS: 1}
    format: {name: gridbench, unit: ns}

    params:
      stencil: [laplap, hdiff, fastwaves]
      precision: double
      size_x: 128
      size_y: 64
      size_z: 12
      unstructured: [false, true]
      z_curves: [false, true]
      no_chase: [false, true]
      comp: [false, true]
      variant: [naive, idxvar, idxvar-kloop, idxvar-kloop-sliced, idxvar-shared]
      threads_x: [32, 128]
      threads_y: 4
      threads_z: [1, 8]
    # A regular grid has no table, fastwaves chases nothing, and a k-loop has one thread in z.
    where: >-
      (unstructured or not (z_curves or no_chase or comp))
      and not (stencil == 'fastwaves' and no_chase)
      and (variant != 'idxvar-kloop' or threads_z == 1)
    launches: 8

    verify:
      reference: {variant: naive, unstructured: false, z_curves: false, no_chase: false, comp: false}
    compare:
      among: variant
      tune: [threads_x, threads_y, threads_z]
      baseline: {unstructured: false, z_curves: false, no_chase: false, comp: false}
    # For each cell inside the halo: its operations, and one pass over each field that it uses.
    cost:
      flops: >-
        40.5 * (size_x - 2) * (size_y - 2) * (size_z - 2) if stencil == 'fastwaves'
        else (42 if stencil == 'hdiff' else 15) * (size_x - 4) * (size_y - 4) * size_z
      bytes: >-
        (8 if precision == 'double' else 4)
        * (10 * (size_x - 2) * (size_y - 2) * (size_z - 2) if stencil == 'fastwaves'
        else (3 if stencil == 'hdiff' else 2) * (size_x - 4) * (size_y - 4) * size_z)

    figures:
      overview:
        kind: bars
        title: The best variant for each storage, against the regular grid
        x: [unstructured, z_curves, no_chase, comp]
        y: slowdown
        best: variant
        color: variant
        facet: stencil
      variants:
        kind: bars
        title: Each variant at its best tile
        x: [unstructured, z_curves, no_chase, comp]
        color: variant
        facet: stencil
      roofline:
        kind: roofline
        title: The regular grid under this machine's roof
        where: not unstructured
