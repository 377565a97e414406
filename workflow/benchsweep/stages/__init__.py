"""A module for each rule. Its `run(spec, workspace)` returns what to add to the job's stamp."""
