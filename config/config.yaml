# Which of five ways to compute a dilated convolution is fastest, and how sure is that?
# config/README.md explains every key, and config/examples/ has more to copy from.

sweeps:
  dilated-conv:
    # Called with each point's parameters. It returns a callable for each part to time.
    function: benchsweep.suites.dilated_conv:passes
    params:
      method: [normal, im2col, subpixel, batchroll, batchstack]
      size: [6, 10, 40, 48]
      channels_in: 64
      channels_out: 2
      dilation: 4
      batch: 1
    # One BLAS thread: at these sizes more threads add more noise than speed.
    env: {OPENBLAS_NUM_THREADS: 1, MKL_NUM_THREADS: 1, OMP_NUM_THREADS: 1}
    # Launches go on until each winner is clear or a tie. A larger budget continues from there.
    launches: auto
    budget: 45s
    # The methods take turns call by call on one core, so a noisy machine treats them alike.
    interleave: true
    pin: 1
    # These kernels speed up for about eight calls.
    warmup: 8
    iterations: 5

    # A method whose answer differs from that of `normal` cannot win.
    verify: {reference: {method: normal}}
    compare: {among: [method], baseline: {method: normal}}
    # Writes a function that picks the method for any size, as Python, C and JSON.
    dispatch: {}

    # Each pass touches two image tensors and the weights, in float32.
    cost:
      precision: single
      flops: 2 * 9 * batch * size**2 * channels_in * channels_out
      bytes: 4 * (batch * size**2 * (channels_in + channels_out) + 9 * channels_in * channels_out)

    figures:
      winners: {kind: winners, title: The fastest method, x: size, y: part}
      times: {kind: lines, title: Time of each pass, x: size, facet: [part], log: xy}
