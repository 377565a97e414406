"""Small SystemDS plans for tests, and a machine whose rates are round numbers."""

from dataclasses import replace

from benchsweep.machine_profile import Profile
from benchsweep.systemds.walk import estimate_plan

MIB = 2**20
RATES = {
    "gflops": 2,
    "cores": 4,
    "heap_mib": 4096,
    "memory_bandwidth_mib_s": 1024,
    "disk_read_mib_s": 200,
    "disk_write_mib_s": 100,
}
#: On that machine, both operations a second and bytes a second.
RATE = 2**30
ONE = "1.SCALAR.INT64.true"
SCALAR_OUT = "_Var9.SCALAR.FP64"


def dense(rows, cols):
    return 152 + 8 * rows * cols


def m(name):
    return f"{name}.MATRIX.FP64"


def literal(value):
    kind = {int: "INT64", float: "FP64", str: "STRING"}[type(value)]
    return f"{value}.SCALAR.{kind}.true"


def create(name, rows=-1, cols=-1, nonzeros=-1):
    return (
        f"CP createvar {name} scratch/{name} true MATRIX binary {rows} {cols} 1000 {nonzeros} copy"
    )


def file(name, rows, cols, nonzeros=-1, fmt="binary", path="data/x"):
    return f"CP createvar pREAD{name} {path} false MATRIX {fmt} {rows} {cols} -1 {nonzeros} copy"


def rand(name, rows, cols, sparsity=1.0, low=0.0, high=1.0):
    shape = f"{literal(rows)} {literal(cols)}"
    settings = f"1000 {low} {high} {sparsity} 7 uniform 1.0 2"
    return [create(name, rows, cols), f"CP rand {shape} {settings} {m(name)}"]


def largest(name):
    return f"CP uamax {m(name)} {SCALAR_OUT} 2"


def write(source, path, fmt):
    return f"CP write {source} {literal(path)} {literal(fmt)} {literal('')} -1"


def flat(items):
    return [line for item in items for line in ([item] if isinstance(item, str) else flat(item))]


def block(heading, *items):
    return [heading, *(f"--{line}" for line in flat(items))]


def generic(*items):
    return block("GENERIC (lines 1-1) [recompile=false]", *items)


def loop(bounds, *items, kind="FOR"):
    header = [f"CP assignvar {literal(bound)} __pred.SCALAR.INT64" for bound in bounds]
    return block(f"{kind} (lines 0-0)", header, *items)


def function(name, *items):
    return block(f"FUNCTION .defaultNS::{name} [recompile=false]", *items)


def call(name, outputs, **arguments):
    bound = [f"{formal}={m(actual)}" for formal, actual in arguments.items()]
    counts = f"{len(bound)} {len(outputs)}"
    return " ".join([f"CP FCall .defaultNS {name} true {counts}", *bound, *outputs])


def plan_text(*blocks, functions=()):
    """The first instruction of a plan that has no functions is on line 4."""
    sections = [block("FUNCTIONS", functions) if functions else [], block("MAIN PROGRAM", *blocks)]
    return "\n".join(["PROGRAM ( size CP/MR = 0/0 )", *block("", sections)[1:], ""])


def estimate(folder, *blocks, functions=(), returns=None, **rates):
    path = folder / "plan.txt"
    path.write_text(plan_text(*blocks, functions=functions))
    return estimate_plan(path, replace(Profile(**RATES), **rates), returns)


def last_visit(folder, *instructions, **rates):
    return estimate(folder, generic(*instructions), **rates).steps[-1].visit
