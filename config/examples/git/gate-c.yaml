# Fails if the files as they are make a C library over 5% slower than its main branch.
# Copy this to the library's repository, and run there:
#   benchsweep run gate-c.yaml

sweeps:
  gate:
    params:
      commit: {git: [origin/main, WORKTREE]}
    # Each revision builds in a checkout of its own. bench.c is today's for both. It includes
    # <parse.h>, since "parse.h" would be the one beside it.
    build:
      - make -C {commit:tree} libparse.a
      - cc -O2 -I {commit:tree} bench.c {commit:tree}/libparse.a -o {exe}
    command: "{exe}"
    launches: {min: 5, max: 40}
    # Main is measured again beside each edit, since its stored launches are another runner's.
    recheck: true
    compare: {among: [commit], baseline: {commit: origin/main}, fail_if_slower: 5%}
