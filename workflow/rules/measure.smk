rule measure:
    """Adds a batch of launches to the store, which is no output, so Snakemake never deletes it."""
    input:
        spec=plan.spec("measure/{sweep}/{name}"),
    output:
        stamp=paths.stamp("measure/{sweep}/{name}"),
    log:
        paths.log("measure/{sweep}/{name}"),
    retries: plan.retries
    conda:
        "../../environment.yml"
    threads: plan.all_cores
    resources:
        **plan.resources("measure/{sweep}/{name}"),
    params:
        stage=plan.stage,
    shell:
        "{params.stage} {input.spec:q} {log:q}"


rule calibrate:
    """Measures a machine's peak rates, for sweeps that have `cost` and no profile."""
    input:
        spec=plan.spec("calibrate/{name}"),
    output:
        stamp=paths.stamp("calibrate/{name}"),
    log:
        paths.log("calibrate/{name}"),
    conda:
        "../../environment.yml"
    threads: plan.all_cores
    resources:
        **plan.resources("calibrate/{name}"),
    params:
        stage=plan.stage,
    shell:
        "{params.stage} {input.spec:q} {log:q}"
