# A matrix summed by rows and by columns, with perf's counters beside the times that it prints.
#   ./run snakemake --configfile config/examples/counters.yaml

sweeps:
  traversal:
    build: cc -O1 config/examples/programs/traverse.c -o {exe}
    # A counter that the machine lacks, as most virtual ones lack cycles, is skipped.
    command: >-
      perf stat -o {log} -e cycles,instructions,cache-misses,page-faults {exe} {order}
    format: {name: pattern, result: 'took (?P<value>\S+) (?P<unit>\w+)'}
    params:
      order: [rows, columns]
    pin: 1
