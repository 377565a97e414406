rule measure:
    """Adds a batch of launches to the store, which is no output, so Snakemake never deletes it."""
    input:
        unpack(plan.inputs("measure/{sweep}/{name}")),
    output:
        plan.done("measure/{sweep}/{name}"),
    log:
        paths.log("measure/{sweep}/{name}"),
    retries: plan.retries
    conda:
        "../../environment.yml"
    threads: plan.all_cores
    resources:
        **plan.resources("measure/{sweep}/{name}"),
    params:
        measure=plan.command("measure/{sweep}/{name}"),
    shell:
        "{params.measure} {log:q}"


rule calibrate:
    """Measures a machine's peak rates, for sweeps that have `cost` and no profile."""
    input:
        unpack(plan.inputs("calibrate/{name}")),
    output:
        plan.done("calibrate/{name}"),
    log:
        paths.log("calibrate/{name}"),
    conda:
        "../../environment.yml"
    threads: plan.all_cores
    resources:
        **plan.resources("calibrate/{name}"),
    params:
        calibrate=plan.command("calibrate/{name}"),
    shell:
        "{params.calibrate} {log:q}"
