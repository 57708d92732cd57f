"""Himmelblau's function beside pymoo's NicheGA, and a recorded population of 10,000. All take turns on one core.

.venv/bin/pip install pymoo
.venv/bin/python -m benchmarks.landscapes
"""

import argparse
import os
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
from pymoo.algorithms.soo.nonconvex.ga_niching import NicheGA
from pymoo.core.problem import Problem
from pymoo.optimize import minimize

import niche_tui
from benchmarks.measuring import interleaved, report
from niche_tui.comparisons.trials import run_trials
from niche_tui.problems.files import load_problem
from niche_tui.problems.settings import settle

POPULATION, GENERATIONS = 200, 200
RUNS = 10  # of ours, for each of pymoo's
CROWD, CROWD_GENERATIONS = 10_000, 30
TREATMENTS = ("explicit", "clearing", "crowding", "restricted")


class Himmelblau(Problem):  # type: ignore[misc]
    """With the whole population in one call, which is pymoo's fastest form."""

    def __init__(self) -> None:
        super().__init__(n_var=2, n_obj=1, xl=-6.0, xu=6.0)

    def _evaluate(self, points: Any, out: dict[str, Any], *_: object, **__: object) -> None:
        x, y = points.T
        out["F"] = (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2


def pymoo() -> float:
    """Microseconds of CPU for each individual that it evaluates."""
    began = time.process_time()
    result = minimize(Himmelblau(), NicheGA(pop_size=POPULATION), ("n_gen", GENERATIONS), seed=1)
    return float(1e6 * (time.process_time() - began) / result.algorithm.evaluator.n_eval)


def compared(treatment: str) -> float:
    """The same for runs of `compare`, with all that it measures."""
    problem = load_problem("himmelblau")
    settings = settle(problem, {"treatment": treatment, "population": POPULATION, "generations": GENERATIONS})
    grid = list(range(GENERATIONS + 1))
    trials = run_trials(msgspec.json.encode(problem), msgspec.to_builtins(settings), range(1, RUNS + 1), grid, True)
    return 1e6 * sum(trial.cpu_seconds for trial in trials) / (RUNS * POPULATION * len(grid))


def recorded(treatment: str) -> float:
    """Generations a second, with every frame measured."""
    began = time.process_time()
    niche_tui.run("himmelblau", treatment=treatment, population=CROWD, generations=CROWD_GENERATIONS, seed=1)
    return CROWD_GENERATIONS / (time.process_time() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    niche_tui.run("himmelblau", generations=1)  # start-up is not counted, for either
    trials: dict[str, Callable[[], float]] = {name: partial(compared, name) for name in TREATMENTS}
    costs = interleaved({"pymoo": pymoo} | trials, rounds)
    print("| What | Measured | Goal |\n|---|---|---|")
    report("pymoo's NicheGA", f"{costs['pymoo']:.0f} µs")
    for name in TREATMENTS:
        result = f"{costs[name]:.2f} µs, {costs['pymoo'] / costs[name]:.0f} times as fast"
        report(f"`compare` under `{name}`", result, "50 times")
    for name, pace in interleaved({name: partial(recorded, name) for name in TREATMENTS}, rounds).items():
        report(f"A recorded population of {CROWD:,} under `{name}`", f"{pace:.0f} generations a second", "10")


if __name__ == "__main__":
    main()
