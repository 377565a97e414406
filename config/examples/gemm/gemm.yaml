# Tunes C = A·B for four sizes, and exports the choice as a header. In about three minutes:
#
#   ./run snakemake --configfile config/examples/gemm/gemm.yaml
#   cc -O3 -march=native -I results/dispatch/gemm config/examples/gemm/use.c -o results/use
#   results/use
sweeps:
  gemm:
    build: >-
      cc -O3 -march=native config/examples/gemm/bench.c -o {exe} -DKERNEL={variant}
      -DMR={mr:optional} -DNV={nv:optional} -DMC={mc:optional} -DKC={kc:optional}
      -DNC={nc:optional} -DUNROLL={unroll:optional} -DPACK={pack:optional}
    command: "{exe} {n} {out}/c.npy"
    format: {name: pattern, result: 'product (?P<value>\S+) (?P<unit>s)'}
    params:
      # The reference has no tiles.
      - {n: &sizes [20, 56, 150, 400], variant: plain}
      - n: *sizes
        variant: tiled
        mr: [1, 2, 3, 4, 6, 8]           # the rows of C that stay in registers,
        nv: [1, 2, 3, 4]                 # and its vectors of eight columns
        mc: [24, 48, 96, 192, 384]       # the blocks that stay in the caches
        kc: [16, 32, 64, 128, 256, 512]
        nc: [96, 192, 384, 768, 1536]
        unroll: [1, 2, 4, 8]
        pack: [0, 1]                     # whether a block of A is copied first
    where: variant == 'plain' or mr * nv <= 24
    verify: {reference: {variant: plain}, rtol: 1e-4}
    compare:
      among: [variant]
      tune: [mr, nv, mc, kc, nc, unroll, pack]
      # DEFAULT in use.c.
      baseline: {variant: tiled, mr: 4, nv: 1, mc: 96, kc: 64, nc: 192, unroll: 1, pack: 1}
    search: {budget: 120}
    parallel_builds: 2
    dispatch: {max_candidates: 3}
