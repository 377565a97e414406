"""Gridbench logs for tests."""

import statistics


def header(runs=3):
    return (
        "./gridbenchmark --size 8x8x2 --print-runs\n"
        "Benchmark   , Precision, Domain size,,, Blocks,,, Threads,,, Kernel-only execution time\n"
        "            ,          , X, Y, Z, X, Y, Z, X, Y, Z, Average, Median, Minimum, Maximum"
        + "".join(f", Run {run + 1:2}   " for run in range(runs))
        + "\n"
    )


def row(name="laplap-unstr-naive", samples=(30, 10, 20), threads=32, median=None, printed=True):
    median = statistics.median_high(samples) if median is None else median
    times = [sum(samples) // len(samples), median, min(samples), max(samples)]
    times += samples if printed else []
    shape = f"   8,   8,   2,   1,   4,   2,{threads:4},   2,   1"
    return f"{name:<36},    double,{shape}" + "".join(f",{time:10}" for time in times) + "\n"
