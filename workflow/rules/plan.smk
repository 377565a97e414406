rule plan:
    """Takes the results folder and freezes the jobs. Each stale job waits for this file."""
    output:
        plan.file,
    log:
        paths.log("plan"),
    localrule: True
    run:
        plan.write(log)
