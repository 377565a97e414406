rule report:
    """Puts every sweep on one page."""
    input:
        unpack(plan.inputs("report")),
        sweeps=tables_and_figures,
    output:
        html=report(paths.root / "report.html", caption="../captions/report.rst", category="Report"),
        markdown=paths.root / "report.md",
    log:
        paths.log("report"),
    localrule: True
    conda:
        "../../environment.yml"
    run:
        plan.run("report", log, conda_env)


rule check:
    """Fails the run, after the report, for a sweep with no result or with a regression."""
    input:
        unpack(plan.inputs("check")),
        faults=faults,
        report=rules.report.output,
    output:
        paths.passed,
    log:
        paths.log("check"),
    localrule: True
    conda:
        "../../environment.yml"
    run:
        plan.run("check", log, conda_env)
