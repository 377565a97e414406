rule figure:
    """Draws one figure of the config."""
    input:
        spec=plan.spec("figure/{sweep}/{name}"),
        tables=plan.needs("figure/{sweep}/{name}"),
    output:
        svg=report(
            paths.figures("{sweep}") / "{name}.svg",
            caption="../captions/figure.rst",
            category="{sweep}",
            subcategory="Figures",
            labels={"figure": "{name}"},
        ),
        png=paths.figures("{sweep}") / "{name}.png",
        stamp=paths.stamp("figure/{sweep}/{name}"),
    log:
        paths.log("figure/{sweep}/{name}"),
    localrule: True
    conda:
        "../../environment.yml"
    params:
        stage=plan.stage,
    shell:
        "{params.stage} {input.spec:q} {log:q}"


rule default_figures:
    """Draws the figures that suit a sweep without a `figures` key."""
    input:
        spec=plan.spec("default_figures/{sweep}"),
        tables=plan.needs("default_figures/{sweep}"),
    output:
        folder=report(
            directory(paths.figures("{sweep}")),
            patterns=["{name}.svg"],
            caption="../captions/figure.rst",
            category="{sweep}",
            subcategory="Figures",
            labels={"figure": "{name}"},
        ),
        stamp=paths.stamp("default_figures/{sweep}"),
    log:
        paths.log("default_figures/{sweep}"),
    localrule: True
    conda:
        "../../environment.yml"
    params:
        stage=plan.stage,
    shell:
        "{params.stage} {input.spec:q} {log:q}"
