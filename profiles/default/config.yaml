cores: all
scheduler: greedy
# One broken figure or sweep should not hold back the others.
keep-going: true
# The planner decides what is stale, from the content of the config, the code and the store.
rerun-triggers: [mtime]
# After `kill -9` the same command must go on. The workflow has a lock of its own.
rerun-incomplete: true
nolock: true
