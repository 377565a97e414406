rule dispatch:
    """Writes a sweep's selector as Python, as a C header and as JSON."""
    input:
        unpack(plan.inputs("dispatch/{sweep}/{name}")),
        selection=rules.select.output,
    output:
        python=paths.dispatch("{sweep}") / "{name}.py",
        header=paths.dispatch("{sweep}") / "{name}.h",
        json=paths.dispatch("{sweep}") / "{name}.json",
    log:
        paths.log("dispatch/{sweep}/{name}"),
    localrule: True
    conda:
        "../../environment.yml"
    run:
        plan.run(f"dispatch/{wildcards.sweep}/{wildcards.name}", log, conda_env)
