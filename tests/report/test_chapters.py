"""Changes, scaling and trade-offs, in each form of the report."""

import csv

from benchsweep.config.sections import Figure
from benchsweep.figures.render import render
from tests.decide.making import around, make_tables, series
from tests.report.reports import contest, report, source

OLD = {"baseline": {"method": "old"}}


def old_and_new(**benchmarks):
    return [
        one
        for name, times in benchmarks.items()
        for one in contest(
            {m: t for m, t in zip(("old", "new"), times, strict=True) if t}, name=name
        )
    ]


def test_changes_lead_worst_first(tmp_path):
    listed = old_and_new(fast=(2, 1), even=(1, 1), slow=(1, 2.88), gone=(1, 0), added=(0, 1))
    made = report(tmp_path, *listed, **OLD)
    first, table = made.text.split("\n\n")[:2]
    assert first.splitlines()[0].endswith(
        "of 5 results: 1 missing, 1 worse, 1 the same within 2%, 1 better, 1 new."
    )
    # The cube root of 0.5 * 1 * 2.88 is 1.129.
    for sentence in ("time +12.9%", "Removed: name=gone.", "Added: name=added."):
        assert sentence in first
    names = [line.split()[0] for line in table.splitlines()]
    assert names == ["name", "slow", "gone", "even", "fast", "added"]
    assert "| slow | 1.00 s | 2.88 s | +188.0% |" in made.markdown
    assert "mean ratio" not in made.markdown
    assert made.html.index("<h3>Changes") < made.html.index("<h3>Winners")


def test_a_second_metric_that_doubled_shows(tmp_path):
    allocations = contest({"old": 10, "new": 20}, name="parse", metric="allocs", unit="")
    prose = report(tmp_path, *old_and_new(parse=(1, 1)), *allocations, **OLD).prose
    assert "the allocs of name=parse changed by +100.0%" in prose


def test_among_many_rivals_the_winners_lead(tmp_path):
    made = report(tmp_path, *contest({"old": 3, "a": 1, "b": 2}), **OLD)
    assert made.prose.startswith("demo: a is clearly fastest")
    assert "Changes" in made.html
    assert "Changes" not in made.text + made.markdown


def test_the_gate_passes_only_what_was_shown(tmp_path):
    gate = {"fail_if_slower": "5%", **OLD}
    shown = old_and_new(even=(1, 1))
    assert "check passes" in report(tmp_path, *shown, **gate).text.splitlines()[0]
    noisy = [series([1, 1.3, 0.8, 1.2, 0.9], method=m, name="noisy") for m in ("old", "new")]
    made = report(tmp_path, *shown, *noisy, **gate)
    for text in (made.text, made.markdown, made.html):
        assert "1 of 2 results was not shown" in text
        assert "check passes" not in text


def test_ranks_are_told_by_speedup_and_efficiency(tmp_path):
    listed = [series(around(time), ranks=n) for n, time in {1: 8, 2: 8, 4: 2, 8: 4}.items()]
    prose = report(tmp_path, *listed, among=["ranks"]).prose
    assert "From ranks=1 to 8, the speedup is 2.00× and the efficiency 25%." in prose
    assert "peaks at 4.00×, with ranks=4" in prose
    assert "4 2.00 s 4.00× 100%" in prose
    drawn = render(tmp_path / "tables/demo", None, tmp_path)
    assert [figure["name"] for figure in drawn][:2] == ["scaling", "efficiency"]


def test_trade_offs_name_what_nothing_beats(tmp_path):
    listed = contest({"quick": 1, "small": 3, "poor": 4})
    listed += contest({"quick": 900, "small": 100, "poor": 500}, metric="size", unit="B")
    made = report(tmp_path, *listed, trade_off="size")
    assert "Nothing beats quick and small in both time and size; 1 other is beaten." in made.prose
    assert made.prose.index("yes") < made.prose.rindex("poor")

    folder = source(tmp_path, make_tables(*listed), trade_off="size").tables
    render(folder, {"f": Figure(kind="trade_off")}, tmp_path)
    # Once in the legend, and once beside its marker.
    assert (tmp_path / "f.svg").read_text().count(">small<") == 2
    rows = [line.split(",") for line in (tmp_path / "f.csv").read_text().splitlines()[1:]]
    assert {row[0]: row[-1] for row in rows} == {"quick": "true", "small": "true", "poor": "false"}


def efficiencies(folder):
    render(folder / "tables/demo", None, folder)
    rows = csv.DictReader((folder / "efficiency.csv").open())
    return [round(float(row["value"]), 2) for row in rows if row["value"]]


def weak_study(rows=64, **fields):
    times = {1: 1.0, 2: 1.25, 4: 2.0}
    return [series(around(rows * t), ranks=n, rows=rows * n, **fields) for n, t in times.items()]


def test_weak_scaling_follows_a_problem_that_grows(tmp_path):
    made = report(tmp_path, *weak_study(), among=["ranks"], scaling="weak")
    assert "From ranks=1 to 4, the speedup is 2.00× and the efficiency 50%." in made.prose
    assert efficiencies(tmp_path) == [1, 0.8, 0.5]
    assert not (tmp_path / "winners.svg").exists()
    assert "<h3>Winners" not in made.html


def test_the_headline_asks_for_the_kind_of_scaling(tmp_path):
    headline = report(tmp_path, *weak_study(), among=["ranks"]).text.splitlines()[0]
    assert "set `scaling: weak` or `scaling: strong`" in headline


def test_problems_that_grow_side_by_side_keep_apart(tmp_path):
    listed = weak_study(64, each=64) + weak_study(128, each=128)
    prose = report(tmp_path, *listed, among=["ranks"], scaling="weak").prose
    assert "the efficiency 50% over 2 series." in prose
    assert sorted(efficiencies(tmp_path)) == [0.5, 0.5, 0.8, 0.8, 1, 1]
    unnamed = weak_study(64) + weak_study(128)
    assert "50% over 2 series" in report(tmp_path, *unnamed, among=["ranks"], scaling="weak").prose


def test_rivals_are_each_told_by_their_own_scaling(tmp_path):
    listed = weak_study(method="mpi", block=1)
    listed += [series(around(32), ranks=n, rows=64 * n, method="ucx", block=2) for n in (1, 2, 4)]
    made = report(tmp_path, *listed, among=["method", "block"], scaling="weak")
    assert "From ranks=1 to 4, the speedup is 2.00× to 4.00×" in made.prose
    assert "ucx block=2 is clearly fastest in all 3 problems" in made.prose
    assert "<h3>Standings" in made.html
    assert sorted(efficiencies(tmp_path)) == [0.5, 0.8, 1, 1, 1, 1]


def test_a_speedup_starts_at_the_fewest_workers_that_ran(tmp_path):
    listed = [series(threads=1, status="timeout")]
    listed += [series(around(8 / n), threads=n) for n in (2, 8)]
    made = report(tmp_path, *listed, among=["threads"])
    assert made.text.splitlines()[0].endswith(
        "From threads=2 to 8, the speedup is 4.00× and the efficiency 100%. "
        "That leaves out 1 failed point."
    )
    assert efficiencies(tmp_path) == [1, 1]


def test_a_trade_off_that_names_a_wrong_candidate_says_so(tmp_path):
    listed = contest({"quick": 1, "small": 3}, n=1) + contest({"quick": 1}, n=2)
    listed += contest({"quick": 900, "small": 100}, metric="size", unit="B", n=1)
    listed += contest({"quick": 900}, metric="size", unit="B", n=2)
    listed.append(series(method="small", n=2, status="wrong"))
    headline = report(tmp_path, *listed, trade_off="size").text.splitlines()[0]
    assert headline.endswith("But beware of small: wrong answer in 1 of 2 problems, such as n=2.")


def test_the_figure_names_every_unbeaten_candidate_of_a_crowd(tmp_path):
    times = {f"level {n}": 1 + 0.05 * n for n in range(8)} | {"far": 20}
    sizes = {name: 1e4 / time for name, time in times.items()}
    listed = contest(times) + contest(sizes, metric="size", unit="B")
    folder = source(tmp_path, make_tables(*listed), trade_off="size").tables
    assert render(folder, None, tmp_path)[0]["name"] == "trade_off"
    drawn = (tmp_path / "trade_off.svg").read_text()
    assert [drawn.count(f">{name}<") for name in times] == [2] * 9
