# Which optimisation level suits each benchmark of a Google Benchmark program?
# It needs g++ and the library (libbenchmark-dev on Debian).
#   ./run snakemake --configfile config/examples/google-benchmark.yaml

sweeps:
  levels:
    build: g++ -{level} -o {exe} config/examples/programs/containers.cpp -lbenchmark -lpthread
    # The JSON in {log} has more digits than the console, and the counters.
    command: "{exe} --benchmark_min_time=0.05 --benchmark_out={log}"
    format: gbench
    params:
      level: [O1, O3]
    # Each benchmark and argument in the log is a problem, with a winner of its own.
    compare: {among: [level], baseline: {level: O1}}
