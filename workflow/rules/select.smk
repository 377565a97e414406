rule select:
    """Ranks the candidates of each problem and names the winners."""
    input:
        unpack(plan.inputs("select/{sweep}")),
        tables=rules.normalise.output,
    output:
        ranking=paths.tables("{sweep}") / "ranking.parquet",
        winners=paths.tables("{sweep}") / "winners.parquet",
        winners_csv=report(
            paths.tables("{sweep}") / "winners.csv",
            caption="../captions/winners.rst",
            category="{sweep}",
            subcategory="Tables",
            labels={"table": "winners"},
        ),
        overall=report(
            paths.tables("{sweep}") / "overall.csv",
            caption="../captions/overall.rst",
            category="{sweep}",
            subcategory="Tables",
            labels={"table": "overall"},
        ),
        selection=paths.tables("{sweep}") / "selection.json",
        faults=paths.faults("{sweep}"),
    log:
        paths.log("select/{sweep}"),
    localrule: True
    conda:
        "../../environment.yml"
    run:
        plan.run(f"select/{wildcards.sweep}", log, conda_env)
