# yaml-language-server: $schema=config.schema.json
# Run it with `benchsweep run`. After an edit, only what is stale is redone.

sweeps:
  unique:
    # What to time. For a program, write `command: ./program {method} {size}` instead.
    function: bench:unique
    # Every combination is measured, in a fresh process for each launch.
    params:
      method: [dict, set, scan]
      size: [4, 100, 1000]
    # Launches go on until each winner is clear or a tie, for at most this long.
    launches: auto
    budget: 20s
    # The methods take turns call by call on one core, so a noisy machine treats them alike.
    interleave: true
    pin: 1
    # Methods compete. Each size is a problem with a winner of its own.
    compare: {among: [method]}
    # A method whose answer differs from this one's cannot win.
    verify: {reference: {method: scan}}
