# Which of five ways to compute a dilated convolution is fastest, and how sure is that?
# config/README.md explains every key, and config/examples/ has more to copy from.

sweeps:
  dilated-conv:
    # Called with each point's parameters. It returns a callable for each part to time.
    function: benchsweep.suites.dilated_conv:passes
    params:
      method: [normal, im2col, subpixel, batchroll, batchstack]
      size: [8, 32]
      channels_in: [4, 32]
      channels_out: [4, 32]
      dilation: [2, 4]
      batch: 1
    # One BLAS thread: at these sizes more threads add more noise than speed.
    env: {OPENBLAS_NUM_THREADS: 1, MKL_NUM_THREADS: 1, OMP_NUM_THREADS: 1}
    # Raise this to settle undecided winners. Only the extra launches are measured.
    launches: 5
    # These kernels speed up for about eight calls.
    warmup: 8
    iterations: 5

    # A method whose answer differs from that of `normal` cannot win.
    verify: {reference: {method: normal}}
    compare: {among: [method], baseline: {method: normal}}

    # Each pass touches two image tensors and the weights, in float32.
    cost:
      precision: single
      flops: 2 * 9 * batch * size**2 * channels_in * channels_out
      bytes: 4 * (batch * size**2 * (channels_in + channels_out) + 9 * channels_in * channels_out)

    figures:
      winners:
        kind: winners
        title: The fastest method
        x: channels_in
        y: channels_out
        facet: [size, dilation]
      times:
        kind: scatter3d
        title: Time of all three passes
        x: channels_in
        y: channels_out
        facet: [size, dilation]
