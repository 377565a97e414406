# The full study of dilated convolutions: 800 points at batch 128. It takes hours, and its
# largest point needs about 4 GB of memory.
#
#   ./run benchsweep plan config/examples/dilated-conv-full.yaml
#   ./run snakemake --configfile config/examples/dilated-conv-full.yaml

sweeps:
  dilated-conv-full:
    function: benchsweep.suites.dilated_conv:passes
    params:
      method: [normal, im2col, subpixel, batchroll, batchstack]
      size: {from: 4, to: 64, times: 2}
      channels_in: {from: 16, to: 128, times: 2}
      channels_out: {from: 16, to: 128, times: 2}
      dilation: [2, 4]
      batch: 128
    # On a machine that does nothing else, set these to its number of cores.
    env: {OPENBLAS_NUM_THREADS: 1, MKL_NUM_THREADS: 1, OMP_NUM_THREADS: 1}
    # A race: only the methods that may still win get more than five launches.
    launches: {min: 5, max: 20}
    warmup: 1
    iterations: 3

    # A weight's gradient adds up half a million float32 products, each method in its own order.
    verify: {reference: {method: normal}, rtol: 1e-4}
    compare: {among: [method], baseline: {method: normal}}

    cost:
      precision: single
      flops: 2 * 9 * batch * size**2 * channels_in * channels_out
      bytes: 4 * (batch * size**2 * (channels_in + channels_out) + 9 * channels_in * channels_out)

    figures:
      winners: &over-channels
        kind: winners
        title: The fastest method
        x: channels_in
        y: channels_out
        facet: [size, dilation]
      winners-fprop: {<<: *over-channels, part: fprop, title: The fastest fprop}
      winners-bprop-inputs: {<<: *over-channels, part: bprop inputs, title: The fastest bprop inputs}
      winners-bprop-weights:
        {<<: *over-channels, part: bprop weights, title: The fastest bprop weights}
      times-dilation-2: &scatter
        kind: scatter3d
        title: Time of all three passes at dilation 2
        x: channels_in
        y: channels_out
        facet: size
        where: dilation == 2
      times-dilation-4:
        {<<: *scatter, where: dilation == 4, title: Time of all three passes at dilation 4}
