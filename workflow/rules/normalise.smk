rule normalise:
    """Makes a sweep's tables, checks its answers and prices its work."""
    input:
        unpack(plan.inputs("normalise/{sweep}")),
        records=records_or_combined_tables,
    output:
        samples=paths.tables("{sweep}") / "samples.parquet",
        summary=paths.tables("{sweep}") / "summary.parquet",
        reported=paths.tables("{sweep}") / "reported.parquet",
        rejects=paths.tables("{sweep}") / "rejects.csv",
        info=paths.tables("{sweep}") / "sweep.json",
    log:
        paths.log("normalise/{sweep}"),
    localrule: True
    conda:
        "../../environment.yml"
    run:
        plan.run(f"normalise/{wildcards.sweep}", log, conda_env)
