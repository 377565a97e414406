# Two Python functions for the variance. The quicker one is wrong for numbers far from zero, and
# cannot win there.
#   ./run snakemake --configfile config/examples/python-functions.yaml

sweeps:
  variance:
    function: config.examples.programs.variance:prepare
    params:
      method: [two_pass, shortcut]
      centre: [0, 100000000]
    # Each point's return value is compared with that of two_pass on the same problem.
    verify: {reference: {method: two_pass}}
    compare: {among: [method]}
