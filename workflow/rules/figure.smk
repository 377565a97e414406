rule figure:
    """Draws one figure of the config."""
    input:
        unpack(plan.inputs("figure/{sweep}/{name}")),
        tables=rules.normalise.output,
        ranking=rules.select.output.ranking,
        winners=rules.select.output.winners,
        selection=rules.select.output.selection,
    output:
        svg=report(
            paths.figures("{sweep}") / "{name}.svg",
            caption="../captions/figure.rst",
            category="{sweep}",
            subcategory="Figures",
            labels={"figure": "{name}"},
        ),
        png=paths.figures("{sweep}") / "{name}.png",
        captions=paths.captions("{sweep}", "{name}"),
    log:
        paths.log("figure/{sweep}/{name}"),
    localrule: True
    conda:
        "../../environment.yml"
    run:
        plan.run(f"figure/{wildcards.sweep}/{wildcards.name}", log, conda_env)


rule default_figures:
    """Draws the figures that suit a sweep without a `figures` key. The data decide their names."""
    input:
        unpack(plan.inputs("default_figures/{sweep}")),
        tables=rules.normalise.output,
        ranking=rules.select.output.ranking,
        winners=rules.select.output.winners,
        selection=rules.select.output.selection,
    output:
        captions=paths.captions("{sweep}"),
        gallery=report(
            directory(paths.gallery("{sweep}")),
            patterns=["{name}.svg"],
            caption="../captions/figure.rst",
            category="{sweep}",
            subcategory="Figures",
            labels={"figure": "{name}"},
        ),
    log:
        paths.log("default_figures/{sweep}"),
    localrule: True
    conda:
        "../../environment.yml"
    run:
        plan.run(f"default_figures/{wildcards.sweep}", log, conda_env)
