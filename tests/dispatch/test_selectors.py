"""Selectors from tables of times, called as their users would: from Python, C and the JSON."""

import csv
import itertools
import json
import operator
import re
import runpy
import shutil
import subprocess

import numpy as np
import pytest

from benchsweep.config.expressions import Expression
from benchsweep.dispatch.cover import cover
from benchsweep.dispatch.rules import rules
from benchsweep.dispatch.selector import Selector

QUICK = ["figure", "report"]
SIZES = [2**power for power in range(4, 13)]


@pytest.fixture
def dispatch(project):
    def run(rows, among=("kernel",), skip=QUICK, succeeds=True, **keys):
        with open(project.folder / "times.csv", "w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        sweep = {"files": "times.csv", "format": {"name": "table", "value": "time", "unit": "ms"}}
        sweep |= {"compare": {"among": list(among)}, "dispatch": {}}
        project.configure({"sweeps": {"s": sweep | keys}})
        done = project.pipeline(skip=skip, succeeds=succeeds)
        if succeeds:
            [file] = (project.results / "dispatch/s").glob("*.json")
            done.facts = json.loads(file.read_text())
            done.pick = runpy.run_path(file.with_suffix(".py"))[file.stem]
        return done

    return run


def timed(kernels, sizes=SIZES):
    """A kernel's function gives its time, or None where it has none."""
    rows = ({"n": n, "kernel": name, "time": of(n)} for n in sizes for name, of in kernels.items())
    return [row for row in rows if row["time"] is not None]


def picks_in_c(project, calls, compiler="cc"):
    if not shutil.which(compiler):
        pytest.skip(f"this needs {compiler}")
    prints = "".join(f'printf("%d\\n", {call});' for call in calls)
    source = f'#include <stdio.h>\n#include "pick.h"\nint main(void) {{ {prints} return 0; }}\n'
    language = ["-std=c99"] if compiler == "cc" else ["-x", "c++"]
    strict = ["-Wall", "-Wextra", "-Werror", "-pedantic", "-Iresults/dispatch/s"]
    words = [compiler, *language, *strict, project.write("main.c", source), "-o", "main"]
    subprocess.run(words, cwd=project.folder, check=True)
    return list(map(int, subprocess.check_output([project.folder / "main"]).split()))


def picked_by_json(node, problem):
    """The tree as the manual describes it."""
    signs = {"<=": operator.le, "<": operator.lt, "*": operator.mul, "same": operator.eq}

    def value(term):
        if isinstance(term, list):
            return signs[term[0]](*map(value, term[1:]))
        return problem[term["parameter"]] if isinstance(term, dict) else term

    while isinstance(node, dict):
        node = node["then" if value(node["if"]) else "else"]
    return node


def test_rules_name_each_region_by_its_tightest_bounds():
    n = {"parameter": "n"}
    small = {"if": ["<=", n, 10.0], "then": 0, "else": 1}
    large = {"if": ["same", {"parameter": "kind"}, "a"], "then": 0, "else": -1}
    tree = {"if": ["<", n, 99.5], "then": small, "else": large}
    assert rules(Selector({"n": {}, "kind": {}}, [{}, {}], tree)) == [
        "n <= 10; n >= 99.5 and kind = a",
        "n < 99.5 and n > 10",
    ]


def test_it_minimises_the_slowdown_and_not_the_wrong_picks(dispatch):
    rows = timed({"often": lambda n: 9 if n == 64 else 1, "steady": lambda n: 1.1})
    done = dispatch(rows, dispatch={"max_candidates": 1})
    assert done.facts["candidates"] == [{"kernel": "steady"}]
    assert done.facts["fitted_slowdown"] == pytest.approx(1.1 ** (8 / 9))
    # Without 64 it takes the other, and pays for that there.
    assert done.facts["slowdown"] == pytest.approx((1.1**8 * 9 / 1.1) ** (1 / 9))


def test_it_ships_no_kernel_that_the_data_cannot_tell_from_another(project, dispatch):
    kernels = {"small": lambda n: n, "large": lambda n: 200 + n / 10}
    kernels["twin"] = lambda n: n * (0.99 if n in (32, 128) else 1.01)
    done = dispatch(timed(kernels), skip=(), dispatch={"name": "choose"})
    assert len(done.facts["candidates"]) == 2
    assert [done.pick(n=n)["kernel"] == "large" for n in (1, 150, 230, 1e9)] == [0, 0, 1, 1]
    assert done.facts["parameters"] == {"n": {"kind": "number", "range": [16, 4096]}}
    assert "n from 16 to 4096" in done.output
    assert re.search(r"large +5 +n > 180\n", done.output)
    assert (project.results / "figures/s/regions.svg").exists()
    with pytest.raises(TypeError, match="takes"):
        done.pick(size=3)


def test_a_region_ends_where_its_pick_last_worked(dispatch):
    kernels = {"quick": lambda n: 1 if 64 <= n <= 512 else None, "safe": lambda n: 5}
    pick = dispatch(timed(kernels)).pick
    assert [n for n in range(1, 5000) if pick(n=n)["kernel"] == "quick"] == list(range(64, 513))


def test_too_few_candidates_fail_the_export_and_leave_no_old_one(project, dispatch):
    rows = timed({"a": lambda n: 1 if n < 99 else None, "b": lambda n: 1 if n > 99 else None})
    dispatch(rows)
    done = dispatch(rows, dispatch={"max_candidates": 1}, succeeds=False)
    assert "Raise max_candidates" in done.output
    assert not list((project.results / "dispatch/s").glob("*"))
    assert len(project.table("s", "winners")) == len(SIZES)


def test_what_was_wrong_once_is_never_picked(project):
    project.write(
        "bench.py",
        """
        def make(n, kernel):
            if n == 4:
                raise MemoryError
            if kernel == "right":
                return lambda: sum(range(20000)) * 0
            return lambda: int(n == 2)
        """,
    )
    sweep = {"function": "bench:make", "params": {"n": [1, 2, 4], "kernel": ["right", "hasty"]}}
    sweep |= {"launches": 1, "iterations": 1, "verify": {"reference": {"kernel": "right"}}}
    project.configure({"sweeps": {"s": sweep | {"compare": {"among": "kernel"}, "dispatch": {}}}})
    project.pipeline(skip=QUICK)
    pick = runpy.run_path(project.results / "dispatch/s/pick.py")["pick"]
    assert [pick(n=n) for n in (1, 2, 2.1, 4)] == [{"kernel": "right"}] * 2 + [None] * 2


@pytest.mark.parametrize(
    "where",
    [
        "n % tile == 0",
        "tile == 1 or abs(100 - n) % tile == 12",
        "tile == 1 or (not n % tile and blocks >= 2)",
        "tile == 1 or min(n, 900) // tile in [2, 3, 4, 8, 16] or ceil(n / tile) ** 2 > 500",
    ],
)
@pytest.mark.slow
def test_where_holds_on_sizes_that_were_never_measured(project, dispatch, where):
    allows = Expression(where.replace("blocks", "(n // tile)"))
    rows = [
        {"n": n, "tile": tile, "time": 1 / tile}
        for n, tile in itertools.product((64, 128, 256), (1, 8, 16))
    ]
    keys = {"derive": {"blocks": "n // tile"}} if "blocks" in where else {}
    done = dispatch(rows, among=["tile"], where=where, **keys)
    sizes = range(1, 300)
    picks = [done.pick(n=n) for n in sizes]
    assert all(allows({"n": n} | pick) for n, pick in zip(sizes, picks, strict=True))
    assert picks[127] == {"tile": 16}
    in_c = picks_in_c(project, [f"pick_index({n})" for n in sizes])
    assert [done.facts["candidates"][index] for index in in_c] == picks


def measured(project, params, **keys):
    """A tile of 16 is the quickest."""
    project.write("k.sh", "[ $1 = 16 ] && echo took 1 || echo took 9")
    sweep = {"command": "sh k.sh {tile} {n} {variant}", "params": params, "launches": 1}
    sweep["format"] = {"name": "pattern", "result": r"took (?P<value>\S+)", "unit": "ms"}
    project.configure({"sweeps": {"s": sweep | {"dispatch": {}} | keys}})
    project.pipeline(skip=QUICK)
    return runpy.run_path(project.results / "dispatch/s/pick.py")["pick"]


def test_where_holds_for_what_only_describes_a_candidate(project):
    params = [{"n": [64, 128], "variant": v, "tile": t} for v, t in (("wide", 16), ("plain", 1))]
    compare = {"among": ["variant"], "ignore": ["tile"]}
    pick = measured(project, params, where="n % tile == 0", compare=compare)
    assert [pick(n=n) for n in (96, 100)] == [{"variant": "wide"}, {"variant": "plain"}]


def test_a_number_beside_text_stays_a_number(project):
    params = {"n": [64, 128], "variant": "v", "tile": ["any", 16]}
    where = "tile == 'any' or n % tile == 0"
    pick = measured(project, params, where=where, compare={"among": ["tile"]})
    assert [pick(n=n) for n in (96, 100)] == [{"tile": 16}, {"tile": "any"}]
    calls = [f"pick_get_tile(pick_index({n}, 0))[0]" for n in (96, 100)]
    assert bytes(picks_in_c(project, calls)) == b"1a"


def test_a_clause_that_cannot_be_exported_is_told(dispatch):
    rows = [{"n": n, "tile": tile, "time": tile} for n in (64, 128) for tile in (1, 2)]
    done = dispatch(rows, among=["tile"], where="log2(n) > tile", skip=(), figures={})
    assert "cannot test `log2(n) > tile`" in done.output


@pytest.mark.parametrize("compiler", ["cc", "g++"])
@pytest.mark.slow
def test_text_stays_text_and_all_exports_pick_alike(project, dispatch, compiler):
    kernels = ["-O3", '"); */ \\ ??/', "=µ\t'''{{x}}"]
    kinds = ["a", 'b"\\', None]
    rows = [
        {"class": kind, "lambda": m, "int": k, "kernel": kernel, "time": 1 if wins else 2}
        for kind, m, k in itertools.product(kinds, (1, 3, 9, 27), (2, 6, 18, 54))
        for position, kernel in enumerate(kernels)
        for wins in [position == (2 if kind == kinds[1] else m > k)]
    ]
    done = dispatch(rows)
    assert sorted(it["kernel"] for it in done.facts["candidates"]) == sorted(kernels)
    assert done.facts["fitted_slowdown"] == 1
    problems = list(itertools.product([*kinds, "new"], (0, 2.5, 40), (0, 5, 100)))
    named = [{"class": kind, "int": k, "lambda": m} for kind, k, m in problems]
    picks = [done.pick(**problem) for problem in named]
    in_json = [picked_by_json(done.facts["tree"], problem) for problem in named]
    assert [done.facts["candidates"][index] for index in in_json] == picks
    calls = [f"pick_index({json.dumps(c) if c else 'NULL'}, {k}, {m})" for c, k, m in problems]
    texts = [it["kernel"].encode() + b"\0" for it in done.facts["candidates"]]
    calls += [
        f"(unsigned char)pick_get_kernel({i})[{j}]" for i in range(3) for j in range(len(texts[i]))
    ]
    in_c = picks_in_c(project, calls, compiler)
    assert [done.facts["candidates"][index] for index in in_c[: len(picks)]] == picks
    assert bytes(in_c[len(picks) :]) == b"".join(texts)
    if compiler == "g++" and shutil.which("nvcc"):
        kernel = '#include "pick.h"\n__global__ void k(int *i) { *i = pick_index("a", 1, 2); }'
        words = ["nvcc", "-ptx", "-Iresults/dispatch/s", project.write("k.cu", kernel)]
        subprocess.run(words, cwd=project.folder, check=True)


def test_the_few_that_cover_best_are_found_where_greed_would_miss_them():
    costs = np.random.default_rng(1).exponential(size=(12, 9))
    for most in (1, 2, 3):
        subsets = map(list, itertools.combinations(range(9), most))
        assert cover(costs, 0.01, most) == min(subsets, key=lambda it: costs[:, it].min(1).sum())
