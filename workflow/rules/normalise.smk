rule normalise:
    """Makes a sweep's tables, checks its answers and prices its work."""
    input:
        spec=plan.spec("normalise/{sweep}"),
        records=plan.needs("normalise/{sweep}"),
    output:
        samples=paths.tables("{sweep}") / "samples.parquet",
        summary=paths.tables("{sweep}") / "summary.parquet",
        reported=paths.tables("{sweep}") / "reported.parquet",
        rejects=paths.tables("{sweep}") / "rejects.csv",
        info=paths.tables("{sweep}") / "sweep.json",
        stamp=paths.stamp("normalise/{sweep}"),
    log:
        paths.log("normalise/{sweep}"),
    localrule: True
    conda:
        "../../environment.yml"
    params:
        stage=plan.stage,
    shell:
        "{params.stage} {input.spec:q} {log:q}"
