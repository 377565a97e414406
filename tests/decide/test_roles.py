from itertools import product

import pytest

from benchsweep.config.sections import Compare
from benchsweep.decide.roles import resolve_roles
from benchsweep.decide.select import select
from benchsweep.errors import UserError
from tests.decide.making import around, choose, make_tables, series


def grid(**values):
    return [dict(zip(values, point, strict=True)) for point in product(*values.values())]


def roles(points, info=None, **compare):
    tables = make_tables(*(series([1], **point) for point in points), **info or {})
    return resolve_roles(tables, Compare(**compare) if compare else None)


def test_the_only_parameter_that_varies_makes_the_candidates():
    found = roles(grid(method="ab", size=[8]))
    assert (found.among, found.per, found.metric) == (["method"], ["size"], "time")
    assert roles(grid(machine="xy", size=[8])).among == ["machine"]
    assert roles(grid(method="ab", block=[1, 2]), tune=["block"]).among == ["method"]


def test_with_several_that_vary_among_is_required():
    points = grid(size=[1, 2], method="ab")
    selection = select(make_tables(*(series([1], **point) for point in points)), None)
    assert (selection.roles, selection.winners.num_rows) == (None, 0)
    assert "compare: {among: [method]}" in selection.warnings[0]
    with pytest.raises(UserError, match="several parameters vary: size, method"):
        roles(points, margin="1%")


def test_the_formats_default_yields_to_the_users():
    info = {"default_compare": {"among": ["method"], "tune": ["block"]}}
    points = grid(method="ab", block=[1, 2], size=[1, 2])
    assert roles(points, info).tune == ["block"]
    assert roles(points, info, margin="1%").per == ["size"]
    assert roles(points, info, per=["size", "block"]).tune == []
    assert roles(points, info, among=["size"]).per == ["method", "block"]


@pytest.mark.parametrize(
    ("compare", "key", "cure"),
    [
        ({"among": ["metod"]}, "among", "Did you mean 'method'"),
        ({"among": ["method"], "per": ["Size"]}, "per", "Did you mean 'size'"),
        ({"among": ["method"], "baseline": {"sise": 1}}, "baseline", "Did you mean 'size'"),
        ({"among": ["method"], "metric": "times"}, "metric", "Did you mean 'time'"),
        ({"among": ["part"]}, "among", "on its own"),
    ],
)
def test_an_unknown_name_gets_its_likely_spelling(compare, key, cure):
    with pytest.raises(UserError, match=cure) as caught:
        roles(grid(method="ab", size=[1, 2]), **compare)
    assert caught.value.key == ("compare", key)


def test_a_name_that_only_logs_give_is_not_blamed_when_all_failed():
    assert choose(series(size=1, status="failed")).roles is None


def test_what_was_cut_or_computed_from_the_choice_makes_no_problem():
    points = [
        point | {"name": str(point), "tiles": point["size"] // point["block"]}
        for point in grid(method="ab", block=[1, 2], size=[4, 8])
    ]
    info = {"cut_from": ["name"], "derived": {"tiles": ["size", "block"], "method": ["name"]}}
    found = roles(points, info, among=["method"], tune=["block"])
    assert (found.per, found.warnings) == (["size"], [])


def test_what_is_only_seen_to_follow_is_left_out_with_a_warning():
    points = grid(method="a", batch=[64], size=[1, 2]) + grid(method="b", batch=[128], size=[1, 2])
    found = roles(points, among=["method"])
    assert found.per == ["size"]
    assert "ignore: [batch]" in found.warnings[0]
    assert roles(points, among=["method"], ignore=["batch"]).warnings == []
    assert roles(points, among=["method"], per=["size", "batch"]).per == ["size", "batch"]


def test_products_labels_and_one_candidates_option_follow_without_a_warning():
    points = [
        point | {"threads": point["x"] * point["y"], "file": f"logs/{point['method']}.txt"}
        for point in grid(method=["fft", "direct"], x=[1, 2], y=[1, 2])
    ]
    points = [point | {"radix": 4} if point["method"] == "fft" else point for point in points]
    found = roles(points, among=["method"], tune=["x", "y"])
    assert (found.per, found.warnings) == ([], [])


def test_a_size_that_follows_by_accident_stays_a_problem():
    points = grid(method="ab", size=[64], block=[4, 8]) + grid(
        method="ab", size=[4096], block=[64, 128]
    )
    assert roles(points, among=["method"], tune=["block"]).per == ["size"]
    selection = choose(series([1], method="a", size=1), series([9], method="b", size=9))
    assert selection.winners["verdict"].to_pylist() == ["unopposed"] * 2
    assert "No problem has two candidates: they are split by size." in selection.warnings[0]


def test_a_harnesss_labels():
    info = {"cut_from": ["name"], "derived": {"benchmark": ["name"], "impl": ["name"]}}

    def labelled(functions, sizes):
        points = grid(benchmark=[f"BM_{function}" for function in functions], arg=sizes)
        return [point | {"name": f"{point['benchmark']}/{point['arg']}"} for point in points]

    assert roles(labelled("AB", [1]), info).among == ["name"]
    assert roles(labelled("AB", [1, 2]), info, among=["name"]).per == ["arg"]
    assert roles(labelled("A", [1, 2]), info, among=["name"]).per == []
    tagged = [point | {"impl": point["benchmark"][-1]} for point in labelled("AB", [1, 2])]
    found = roles(tagged, info, among=["impl"])
    assert (found.per, found.warnings) == (["arg"], [])


def test_machines_are_different_problems_unless_they_are_the_candidates():
    points = grid(method="ab", size=[1, 2], machine="xy")
    assert roles(points, among=["method"]).per == ["size", "machine"]
    assert roles(points, among=["method"], per=["size"]).per == ["size", "machine"]
    assert roles(points, among=["machine"]).per == ["method", "size"]


def test_series_that_collide_are_an_error_naming_what_differs():
    listed = [series([1], **point) for point in grid(method="ab", size=[1], bits=[32, 64])]
    with pytest.raises(UserError, match="bits is 32 in one and 64 in another"):
        choose(*listed, per=["size"])


def test_mixed_units_are_an_error():
    listed = [series([1], method=m, metric="rate", unit=f"{m}/s") for m in ("B", "ops")]
    with pytest.raises(UserError, match="'B/s' and 'ops/s'"):
        choose(*listed)


def test_a_setting_that_one_candidate_lacks():
    listed = [series([1], **p) for p in [{"method": "naive"}, *grid(method="ab", block=[1, 2])]]
    assert choose(*listed, tune=["block"]).ranking.num_rows == 3
    assert "1 candidate, such as naive, split by block" in choose(*listed).warnings[0]


def test_a_parameter_that_defeats_tuning_is_named():
    points = grid(method="ab", block=[1, 2], size=[4, 8])
    listed = [series([1], **point, tiles=point["size"] // point["block"]) for point in points]
    assert "split by tiles" in choose(*listed, tune=["block"]).warnings[0]


def test_a_benchmark_that_lacks_the_candidates_parameter_is_not_a_rival():
    points = [{"name": "plain"}, *grid(name=["build"], method="ab", n=[1, 2])]
    assert roles(points, among=["method"], tune=["n"]).per == ["name"]


def test_a_rival_with_no_name_is_pointed_out():
    selection = choose(series([1], method="a", size=1), series([2], size=1))
    assert "(none) stands for 1 series with no method, such as size=1" in selection.warnings[0]


def test_a_parameter_that_follows_from_setting_and_problem_together_is_named():
    listed = [
        series(around(1), method=method, size=size, threads=threads, blocks=-(-size // threads))
        for method in "ab"
        for size in (8, 100)
        for threads in (1, 2, 8, 16)
    ]
    (warning,) = choose(*listed, tune=["threads"]).warnings
    assert "ignore: [blocks]" in warning
    assert choose(*listed, tune=["threads"], ignore=["blocks"]).warnings == []


def test_a_candidate_that_is_always_alone_costs_the_others_no_mean():
    times = {("a", 8): 1, ("b", 8): 2, ("c", 16): 1}
    listed = [series(around(time), method=m, size=size) for (m, size), time in times.items()]
    overall = choose(*listed, per=["size"]).overall
    assert overall["geomean"].to_pylist() == [1, pytest.approx(2), None]


def test_the_direction_of_a_bare_number_is_said_to_be_a_guess():
    points = grid(method="ab", metric=["score"], unit=[""])
    assert "lower is taken to be better" in roles(points, metric="score").warnings[0]
    assert roles(points, metric="score", better="higher").warnings == []
