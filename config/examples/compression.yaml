# gzip, bzip2 and xz at three levels on three files: time, peak memory and size side by side.
#   ./run snakemake --configfile config/examples/compression.yaml

sweeps:
  fastest:
    # Each tool replaces the copy by its packed form, so no shell's start or memory is measured.
    before: cp {file} {out}/data
    command: "{tool} -{level} {out}/data"
    after: cat {out}/data.* | wc -c >{log}
    # The process's time and peak memory, and the number that `after` wrote.
    format: {name: wall, result: '(?P<value>\d+)', unit: B, metric: size}
    params:
      tool: [gzip, bzip2, xz]
      level: [1, 6, 9]
      file: [docs/formats.md, workflow/schemas/config.schema.json, /bin/bash]
    # When a file changes, its points are measured again.
    sources: "{file}"
    launches: 5
    compare: {among: [tool, level]}
    figures:
      trade-off: {kind: scatter, x: time, y: size, facet: file}

  # The same launches, ranked by another metric.
  smallest:
    combine: [fastest]
    compare: {among: [tool], tune: [level], metric: size}
    figures: {}
