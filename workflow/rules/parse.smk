rule parse:
    """Reads stored launches or imported logs."""
    input:
        unpack(plan.inputs("parse/{sweep}")),
    output:
        entries=paths.parsed("{sweep}") / "entries.parquet",
        logs=paths.parsed("{sweep}") / "logs.parquet",
        records=paths.parsed("{sweep}") / "records.json",
    log:
        paths.log("parse/{sweep}"),
    wildcard_constraints:
        sweep=plan.local_imports,
    localrule: True
    conda:
        "../../environment.yml"
    run:
        plan.run(f"parse/{wildcards.sweep}", log, conda_env)


rule parse_on_cluster:
    """Reads the logs of a sweep that has `files` and `resources`."""
    input:
        unpack(plan.inputs("parse/{sweep}")),
    output:
        entries=paths.parsed("{sweep}") / "entries.parquet",
        logs=paths.parsed("{sweep}") / "logs.parquet",
        records=paths.parsed("{sweep}") / "records.json",
    log:
        paths.log("parse/{sweep}"),
    wildcard_constraints:
        sweep=plan.cluster_imports,
    conda:
        "../../environment.yml"
    resources:
        **plan.resources("parse/{sweep}"),
    params:
        parse=plan.command("parse/{sweep}"),
    shell:
        "{params.parse} {log:q}"
