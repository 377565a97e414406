# Which commits since v1.0 made a C library slower or faster? Copy this to its repository, and run:
#   benchsweep run history.yaml

sweeps:
  parse:
    params:
      # A range leaves its older end out, so that is listed too.
      commit: {git: [v1.0, v1.0..HEAD]}
    build:
      - make -C {commit:tree} libparse.a
      - cc -O2 -I {commit:tree} bench.c {commit:tree}/libparse.a -o {exe}
    command: "{exe}"
    launches: 5
    history: {over: commit, budget: 40}
