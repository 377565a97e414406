"""What the planner makes of `derive`, and what it doubts in a config."""

from contextlib import chdir

import pytest

from benchsweep.config.project import load_project
from benchsweep.engine.graph import Planner
from benchsweep.errors import UserError

DOUBLING = ", ".join(f"t{n + 1}: t{n} + t{n}" for n in range(40))
QUICK = ["figure", "report"]
TOOK = "format: {name: pattern, result: 'took (?P<value>\\S+)', unit: s}"


def sweep(project, text, command="echo took 1"):
    lines = [f"command: {command}", TOOK, "launches: 1", *text.strip().splitlines()]
    project.configure("sweeps:\n  s:\n" + "".join(f"    {line.strip()}\n" for line in lines))


def planned(project, text, **command):
    sweep(project, text, **command)
    with chdir(project.folder):
        return Planner(load_project(None, {})).sweeps["s"]


def test_a_derived_parameter_fills_the_command(project):
    keys = "params: {ranks: [1, 4]}\nderive: {rows: 64 * ranks, half: rows / 2}"
    sweep(project, keys, "echo took {half}")
    project.pipeline(skip=QUICK)
    rows = project.table("s", "summary")
    assert [(row["ranks"], row["rows"], row["value"]) for row in rows] == [
        (1, 64, 32),
        (4, 256, 128),
    ]


def test_a_derived_parameter_fills_resources(project):
    keys = (
        "params: {ranks: [2, 9]}\nderive: {count: ceil(ranks / 4)}\nresources: {nodes: '{count}'}"
    )
    problems = planned(project, keys).measured.problems
    assert sorted(problem.resources for problem in problems) == [(("nodes", n),) for n in "13"]


def test_a_derive_changes_no_identity_but_through_the_text_that_it_gives(project):
    def identities(keys, command):
        return [it.identity for it in planned(project, keys, command=command).measured.points]

    plain = identities("params: {n: 8}", "echo {n} {out}")
    assert identities("params: {n: 8}\nderive: {n: n * 2, out: n}", "echo {n} {out}") == plain
    assert identities("params: {k: 4}\nderive: {n: k * 2}", "echo {n} {out}") == plain


@pytest.mark.parametrize(
    ("keys", "command", "words"),
    [
        ("derive: {x: part + 'a'}", "echo {x}", "{x} is computed from part, which `params`"),
        ("params: {n: [1, null]}\nderive: {x: n + 1}", "echo {x}", "{x} has no value"),
        ("params: {n: [1, 2]}\nderive: {x: n + 1}\nbuild: cc -D{x} -o a", "./a {n}", "last build"),
        ("derive: {x: 9**9**9}", "echo", "derive.x: .* too large"),
        ("cost: {flops: 2 * 9**9**9, bytes: 1}", "echo", "cost.flops: .* too large"),
        ("params: {n: 9}\ncost: {flops: n**n**n, bytes: 1}", "echo", "too large at n=9"),
        (f"params: {{t0: ab}}\nderive: {{{DOUBLING}}}", "echo", "derive.t13: .* too large"),
    ],
)
def test_refused_before_anything_is_measured(project, keys, command, words):
    with pytest.raises(UserError, match=words):
        planned(project, keys, command=command)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("params: {a: [3.6, 3.10]}", "3.10 of a is read as the number 3.1"),
        ("params: {a: [12345e6]}", "12345e6 of a is read"),
        ("params: {a: [20240101.120000000123]}", "is read as the number"),
        ("params: {a: [x]}\nrename: {a: {x: 1.20}}", "1.20 under rename.a"),
        ("params: {a: [1, 2]}\nwhere: a != '2'", "Write 2, without quotes"),
        ("params: {a: [1, 2]}\nderive: {b: a * 2}\nwhere: b != '2'", "b never equals '2'"),
        ('params: {a: [my sort, "my\\_sort"]}', "look alike"),
        ('params: {a: ["sort\\u200b"]}', "looks like a space or like nothing"),
        ("params: {a: ['3.6', '3.10'], b: [0.5, 1.0, 1e6, 1e-3]}\nwhere: a != '3.6'", None),
        ("params: {a: [3.1, 3.10]}", None),
    ],
)
def test_doubts(project, keys, words):
    command = "echo {a} {b}" if "b: [" in keys else "echo {a}"
    doubts = planned(project, keys, command=command).doubts
    assert [words in doubt for doubt in doubts] == [True] * bool(words)


def test_doubts_are_printed_once_and_a_glob_reads_the_same_on_a_second_run(project):
    project.write("logs/t.csv", "impl,value\na,1\nb,2\n")
    project.configure(f"""
        sweeps:
          all: {{files: "**/*.csv", format: {{name: table, unit: s}}, figures: {{}}}}
          s:
            command: echo took 1 {{a}} {{b}}
            {TOOK}
            launches: 1
            params: {{a: [3.6, 3.10], b: [x y, "x\\_y"]}}
            figures: {{}}
    """)
    output = project.pipeline().output
    assert (output.count("is read as the number 3.1"), output.count("look alike")) == (1, 1)
    assert not project.pipeline().jobs


def test_a_number_beside_a_word_is_a_number_to_derive(project):
    derive = {
        "double": "0 if b == 'auto' else b * 2",
        "is_16": "b == 16",
        "quoted": "b == '16'",
        "label": "'tile' + b",
    }
    measured = {"command": "echo {b} {double}", "params": {"b": ["auto", 16]}, "launches": 1}
    joined = {"combine": ["s"], "derive": {"half": "null if b == 'auto' else b // 2"}}
    project.configure({"sweeps": {"s": measured | {"derive": derive}, "joined": joined}})
    assert "never equals" not in project.pipeline(skip=QUICK).output
    rows = project.table("joined", "summary")
    assert {row["b"]: [row[name] for name in (*derive, "half")] for row in rows} == {
        "16": [32, True, True, "tile16", 8],
        "auto": [0, False, False, "tileauto", None],
    }
