# Your machine against a colleague's. They ran the sweep `mine`, and sent you their folder
# results/tables/mine. config/examples/colleague is such a folder, from a two-core virtual machine.
#   ./run snakemake --configfile config/examples/machines.yaml

sweeps:
  mine:
    before: seq {lines} >{out}/numbers
    command: sort --{order}-sort {out}/numbers -o {out}/sorted
    params:
      order: [numeric, version]
      lines: [20000, 80000]
    compare: {among: [order]}
    figures: {}

  theirs:
    files: config/examples/colleague
    # In place of the label `default`. If they had set a label of their own, it would stay.
    machine: theirs
    figures: {}

  machines:
    combine: [mine, theirs]
    rename: {machine: {default: mine}}
    compare: {among: [machine]}
