rule parse:
    """Reads stored launches or imported logs."""
    input:
        spec=plan.spec("parse/{sweep}"),
        batches=plan.needs("parse/{sweep}"),
    output:
        records=paths.parsed("{sweep}") / "records.bin",
        stamp=paths.stamp("parse/{sweep}"),
    log:
        paths.log("parse/{sweep}"),
    wildcard_constraints:
        sweep=plan.local_imports,
    localrule: True
    conda:
        "../../environment.yml"
    params:
        stage=plan.stage,
    shell:
        "{params.stage} {input.spec:q} {log:q}"


rule parse_on_cluster:
    """Reads the logs of a sweep that has `files` and `resources`."""
    input:
        spec=plan.spec("parse/{sweep}"),
    output:
        records=paths.parsed("{sweep}") / "records.bin",
        stamp=paths.stamp("parse/{sweep}"),
    log:
        paths.log("parse/{sweep}"),
    wildcard_constraints:
        sweep=plan.cluster_imports,
    conda:
        "../../environment.yml"
    resources:
        **plan.resources("parse/{sweep}"),
    params:
        stage=plan.stage,
    shell:
        "{params.stage} {input.spec:q} {log:q}"
