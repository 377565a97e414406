# Fails if the files as they are make a Python library over 5% slower than its main branch.
# Copy this and bench.py to the library's repository, and run there:
#   benchsweep run gate-python.yaml

sweeps:
  gate:
    # bench.py is today's for both. The library comes from each revision's top folder or src/.
    function: bench:tokenize
    params:
      commit: {git: [origin/main, WORKTREE]}
      words: [1000, 100000]
    # The two revisions take turns call by call, so a shared runner's noise hits them alike.
    interleave: true
    launches: {min: 5, max: 40}
    # Main is measured again beside each edit, since its stored launches are another runner's.
    recheck: true
    compare: {among: [commit], baseline: {commit: origin/main}, fail_if_slower: 5%}
