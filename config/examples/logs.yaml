# Winners from logs that exist. These two hold made-up times.
#   ./run snakemake --configfile config/examples/logs.yaml

sweeps:
  parsers:
    # Each file's name gives the parameter `host`.
    files: config/examples/logs/{host}.csv
    # A known harness's log needs no `format`. A table must say which column is what.
    format: {name: table, value: time_us, launch: run}
    compare: {among: [parser]}
