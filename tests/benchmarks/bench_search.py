"""Replays searches on recorded GPU tuning spaces, beside random, Optuna and Kernel Tuner.

Arguments: the number of seeds, and the names of the rivals to run.
"""

import contextlib
import importlib.util
import io
import itertools
import json
import math
import os
import random
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from harness import show

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.search.recorded import Recorded, replay

BUDGET, HALF = 100, 50
KERNEL_TUNER = ("genetic_algorithm", "simulated_annealing", "greedy_ils", "pso", "diff_evo")


def ours(recorded, seed, together=1):
    return list(replay(recorded.space, recorded.cost, seed, BUDGET, together=together).values())


def at_random(recorded, seed):
    return random.Random(seed).sample(list(recorded.times.values()), BUDGET)


def optuna_tpe(recorded, seed):
    """A configuration that is not allowed, or was tried before, costs it none of the budget."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study, tried = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed)), {}
    worst = max(filter(math.isfinite, recorded.times.values()))
    for _ in range(4 * BUDGET):
        trial = study.ask()
        key = tuple(itertools.starmap(trial.suggest_categorical, recorded.grid.items()))
        if key in recorded.times:
            tried[key] = recorded.times[key]
        study.tell(trial, min(recorded.times.get(key, worst), worst))
        if len(tried) == BUDGET:
            break
    return list(tried.values())


def kernel_tuner_with(strategy, folder, recorded, seed):
    import kernel_tuner

    cache = folder / f"{recorded.name}.json"
    if not cache.exists():
        cache.write_text(json.dumps(kernel_tuner_cache(recorded)))
    random.seed(seed)
    np.random.seed(seed)
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        results, _ = kernel_tuner.tune_kernel(
            *("kernel", "__global__ void kernel() {}", 1, [], recorded.grid),
            restrictions=[recorded.where],
            strategy=strategy,
            strategy_options={"max_fevals": BUDGET},
            cache=str(cache),
            simulation_mode=True,
            lang="CUDA",
            quiet=True,
        )
    tried = dict.fromkeys(tuple(result[name] for name in recorded.names) for result in results)
    return [recorded.times[key] for key in tried if key in recorded.times]


def kernel_tuner_cache(recorded):
    spent = dict.fromkeys(("compile_time", "verification_time", "benchmark_time"), 0)
    entries = {
        ",".join(map(str, key)): dict(zip(recorded.names, key, strict=True))
        | spent
        | {"time": time if time < math.inf else "RuntimeFailedConfig"}
        for key, time in recorded.times.items()
    }
    head = {"device_name": recorded.name, "kernel_name": "kernel", "problem_size": 1}
    head |= {"tune_params_keys": recorded.names, "tune_params": recorded.grid, "objective": "time"}
    return head | {"cache": entries}


def shares(search, spaces, seeds):
    """The mean share of the best after half the budget and after all, and each space's latter."""
    runs = [[search(recorded, seed) for seed in range(seeds)] for recorded in spaces]
    table = np.array(
        [
            [[recorded.share_of_best(times[:end]) for end in (HALF, BUDGET)] for times in own]
            for recorded, own in zip(spaces, runs, strict=True)
        ]
    )
    half, whole = table.mean(axis=(0, 1))
    each = " ".join(f"{share:.2f}" for share in table[..., 1].mean(axis=1))
    return whole, f"{half:.3f} after {HALF}; by space {each}"


def started_elsewhere(spaces, seeds):
    """Each GPU after the others with the same kernel, as a sweep's last problem comes."""
    alone = {
        (it.name, seed): replay(it.space, it.cost, seed, HALF)
        for it in spaces
        for seed in range(seeds)
    }
    cold, warm = [], []
    for recorded, seed in itertools.product(spaces, range(seeds)):
        others = [it for it in spaces if it.kernel == recorded.kernel and it is not recorded]
        elsewhere = [alone[it.name, seed] for it in others]
        costs = replay(recorded.space, recorded.cost, seed, HALF, elsewhere)
        cold.append(recorded.share_of_best(alone[recorded.name, seed].values()))
        warm.append(recorded.share_of_best(costs.values()))
    detail = f"{np.mean(cold):.3f} alone"
    show(f"Share of the best after {HALF}, starting from other GPUs", np.mean(warm), detail=detail)


def main():
    if not (corpus := os.environ.get("BENCHSWEEP_CORPUS")):
        raise SystemExit("Set BENCHSWEEP_CORPUS to a folder whose spaces/ has the recorded runs.")
    spaces = list(map(Recorded, sorted(Path(corpus, "spaces").glob("*.csv.gz"))))
    seeds, wanted = int(sys.argv[1]) if sys.argv[1:] else 5, sys.argv[2:]
    with tempfile.TemporaryDirectory() as folder:
        rivals = {"random": at_random}
        if importlib.util.find_spec("optuna"):
            rivals["optuna"] = optuna_tpe
        if importlib.util.find_spec("kernel_tuner"):
            rivals |= {it: partial(kernel_tuner_with, it, Path(folder)) for it in KERNEL_TUNER}
        best_rival = 0.0
        for name in wanted or rivals:
            share, detail = shares(rivals[name], spaces, seeds)
            show(f"Share of the best after {BUDGET}: {name}", share, detail=detail)
            best_rival = max(best_rival, share)
    started = time.process_time()
    share, detail = shares(ours, spaces, seeds)
    each = (time.process_time() - started) / (len(spaces) * seeds * BUDGET)
    show(f"Share of the best after {BUDGET}: benchsweep", share, at_least=0.95, detail=detail)
    show("  over the best rival's", share / best_rival, at_least=1)
    show("  processor time to choose a configuration, in ms", 1000 * each, at_most=50)
    share, detail = shares(partial(ours, together=4), spaces, seeds)
    show("  choosing four at a time", share, detail=detail)
    started_elsewhere(spaces, seeds)


if __name__ == "__main__":
    main()
