"""The workflow inside another Snakefile."""

SNAKEFILE = """
    from benchsweep.bundled import snakefile


    module benchsweep:
        snakefile:
            snakefile()
        config:
            {"configfile": "bench.yaml", "results": "bench", "machine": "ci"}


    use rule * from benchsweep as bench_*


    rule all:
        default_target: True
        input:
            rules.bench_all.input,
            "winners.csv",


    rule publish:
        input:
            "bench/tables/s/winners.csv",
        output:
            "winners.csv",
        shell:
            "cp {input} {output}"
"""

CONFIG = """
    sweeps:
      s:
        command: sh bench.sh {ms}
        format: {name: pattern, result: 'took (?P<value>\\d+)', unit: ms}
        params: {ms: VALUES}
        launches: 2
        figures: {}
"""


def test_a_host_uses_the_winners_and_redoes_only_what_is_stale(project):
    project.workflow = project.folder
    project.write("Snakefile", SNAKEFILE)
    project.write("bench.sh", "echo $1 >>launches.txt; echo took $1")
    project.write("bench.yaml", CONFIG.replace("VALUES", "[20, 30]"))
    assert "rule bench_measure:" in project.run("--cores", "1").output
    assert project.lines("winners.csv")[1].startswith("20,")
    assert (project.folder / "bench/report.html").exists()

    assert "Nothing to be done" in project.run("--cores", "1").output

    project.write("bench.yaml", CONFIG.replace("VALUES", "[10, 20, 30]"))
    project.run("--cores", "1")
    assert project.lines("winners.csv")[1].startswith("10,")
    assert sorted(project.lines("launches.txt")) == ["10", "10", "20", "20", "30", "30"]
