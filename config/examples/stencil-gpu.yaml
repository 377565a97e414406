# The full stencil study on a GPU, raced over the block shapes. It needs nvcc, and takes hours.
# The CUDA build has been compiled but never run on a GPU: docs/stencil.md says what to check first.
#
#   ./run snakemake --configfile config/examples/stencil-gpu.yaml

sweeps:
  stencil_gpu:
    build: >-
      nvcc -std=c++17 -O3 -arch=native -x cu
      -DSTENCIL={stencil} -DPRECISION={precision}
      -o {exe} workflow/benchsweep/suites/stencil/main.cpp
    sources: workflow/benchsweep/suites/stencil/*.hpp
    command: >-
      {exe} --variant {variant} --unstructured {unstructured}
      --z-curves {z_curves} --no-chase {no_chase} --comp {comp}
      --size {size_x}x{size_y}x{size_z} --threads {threads_x}x{threads_y}x{threads_z}
      --runs 20 --out {out}
    format: {name: gridbench, unit: ns}

    params:
      stencil: [laplap, hdiff, fastwaves]
      precision: double
      size_x: 512
      size_y: 512
      size_z: 64
      unstructured: [false, true]
      z_curves: [false, true]
      no_chase: [false, true]
      comp: [false, true]
      variant: [naive, idxvar, idxvar-kloop, idxvar-kloop-sliced, idxvar-shared]
      threads_x: [32, 64, 128, 256]
      threads_y: [1, 2, 4, 8, 16]
      threads_z: [1, 2, 4, 8, 16]
    # A regular grid has no table, fastwaves chases nothing, and a k-loop has one thread in z.
    where: >-
      (unstructured or not (z_curves or no_chase or comp))
      and not (stencil == 'fastwaves' and no_chase)
      and (variant != 'idxvar-kloop' or threads_z == 1)
      and threads_x * threads_y * threads_z <= 512
    launches: {min: 5, max: 20}

    verify:
      reference: {variant: naive, unstructured: false, z_curves: false, no_chase: false, comp: false}
    compare:
      among: variant
      tune: [threads_x, threads_y, threads_z]
      baseline: {unstructured: false, z_curves: false, no_chase: false, comp: false}
    # For each cell inside the halo: its operations, and one pass over each field that it uses.
    cost:
      profile: config/machines/tesla-v100.yaml  # Describe your own GPU here.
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
        title: Each variant at its best block shape
        x: [unstructured, z_curves, no_chase, comp]
        color: variant
        facet: stencil
      blocks:
        kind: heatmap
        title: idxvar on a compressed table, by block shape
        x: threads_x
        y: threads_y
        facet: stencil
        where: variant == 'idxvar' and comp and not z_curves and not no_chase and threads_z == 1
      roofline:
        kind: roofline
        title: The regular grid under the GPU's roof
        where: not unstructured
