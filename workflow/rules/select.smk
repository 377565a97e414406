rule select:
    """Ranks the candidates of each problem and names the winners."""
    input:
        spec=plan.spec("select/{sweep}"),
        tables=plan.needs("select/{sweep}"),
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
        stamp=paths.stamp("select/{sweep}"),
    log:
        paths.log("select/{sweep}"),
    localrule: True
    conda:
        "../../environment.yml"
    params:
        stage=plan.stage,
    shell:
        "{params.stage} {input.spec:q} {log:q}"
