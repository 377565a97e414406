rule report:
    """Puts every sweep on one page."""
    input:
        spec=plan.spec("report"),
        sweeps=plan.needs("report"),
    output:
        html=report(paths.root / "report.html", caption="../captions/report.rst", category="Report"),
        markdown=paths.root / "report.md",
        stamp=paths.stamp("report"),
    log:
        paths.log("report"),
    localrule: True
    conda:
        "../../environment.yml"
    params:
        stage=plan.stage,
    shell:
        "{params.stage} {input.spec:q} {log:q}"


rule check:
    """Fails the run, after the report, for a sweep with no result or with a regression."""
    input:
        spec=plan.spec("check"),
        report=plan.needs("check"),
    output:
        stamp=paths.stamp("check"),
    log:
        paths.log("check"),
    localrule: True
    conda:
        "../../environment.yml"
    params:
        stage=plan.stage,
    shell:
        "{params.stage} {input.spec:q} {log:q}"
