"""Formulas beside pyoperon, and epsilon-lexicase beside the lexicase package and DEAP. All take turns on one core.

    .venv/bin/pip install pyoperon lexicase
    .venv/bin/python -m benchmarks.formulas [TABLE.csv ...]

Each table's last column is its target, and all its columns are numbers. Four generated tables are always included.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean, median
from types import SimpleNamespace
from typing import NamedTuple

import msgspec
import numpy as np
from deap.base import Fitness
from deap.tools import selAutomaticEpsilonLexicase
from lexicase import epsilon_lexicase_selection
from pyoperon.sklearn import SymbolicRegressor

import niche_tui
from benchmarks.formula_tables import LAWS, table_text
from benchmarks.measuring import interleaved, report
from benchmarks.terminal import Terminal
from niche_tui.comparisons.trials import run_trials
from niche_tui.engine.evolution import Evolution
from niche_tui.problems.formulas.problem import FormulaProblem
from niche_tui.problems.settings import settle
from niche_tui.tables.options import TableOptions

POPULATION, GENERATIONS = 500, 100
GENERATED_ROWS = 600
DEAP_PARENTS = 20  # its time is in proportion to the number of parents


class Score(NamedTuple):
    r2: float  # on the held-out rows
    microseconds: float  # of CPU, for an individual


def ours(problem: FormulaProblem, seed: int, treatment: str) -> Score:
    """A run of `compare`, with all that it measures."""
    values = msgspec.to_builtins(settle(problem, {"treatment": treatment, "seed": seed}))
    grid = list(range(GENERATIONS + 1))
    (trial,) = run_trials(msgspec.json.encode(problem), values, range(seed, seed + 1), grid, True)
    assert trial.test_r2 is not None
    return Score(trial.test_r2, 1e6 * trial.cpu_seconds / (POPULATION * (GENERATIONS + 1)))


def operon(problem: FormulaProblem, seed: int, tuning_steps: int) -> Score:
    """On the same rows, standardised, with the same operators. It answers with its least training error."""
    problem = problem.for_run(settle(problem, {"seed": seed}))
    table, training, held_out = problem.examples(), problem.cases, problem.divided[1]
    inputs, targets = table.values.T, table.numbers
    inputs = (inputs - inputs[training].mean(axis=0)) / inputs[training].std(axis=0)
    model = SymbolicRegressor(
        allowed_symbols="add,sub,mul,aq,constant,variable",
        population_size=POPULATION,
        generations=GENERATIONS,
        max_evaluations=10**9,
        max_length=50 if tuning_steps else 100,
        optimizer_iterations=tuning_steps,
        model_selection_criterion="mean_squared_error",
        random_state=seed,
    )
    began = time.process_time()
    model.fit(inputs[training], targets[training])
    seconds = time.process_time() - began
    r2 = 1 - np.mean((model.predict(inputs[held_out]) - targets[held_out]) ** 2) / targets[held_out].var()
    return Score(float(r2), 1e6 * seconds / (POPULATION * (model.stats_["generations"] + 1)))


def compare_tables(paths: list[Path], seeds: range, tuned_seeds: int) -> None:
    rivals: dict[str, Callable[[FormulaProblem, int], Score]] = {
        "shared": partial(ours, treatment="shared"),
        "lexicase": partial(ours, treatment="lexicase"),
        "pyoperon": partial(operon, tuning_steps=0),
        "pyoperon, tuning constants": partial(operon, tuning_steps=3),
    }
    limits = {"pyoperon, tuning constants": tuned_seeds}
    print(f"| Held-out R², and µs an individual | {' | '.join(rivals)} |\n|---|{'---|' * len(rivals)}")
    rows = []
    for path in paths:
        problem = _problem(path)
        scores: dict[str, list[Score]] = {name: [] for name in rivals}
        for turn, seed in enumerate(seeds):
            for name, rival in rivals.items():
                if turn < limits.get(name, len(seeds)):
                    scores[name].append(rival(problem, seed))
        rows.append({name: Score(*map(median, zip(*each, strict=True))) for name, each in scores.items()})
        print(f"| {path.stem} | {' | '.join(f'{r2:.3f}, {cost:.1f}' for r2, cost in rows[-1].values())} |", flush=True)
    speeds = [row["pyoperon"].microseconds / row["shared"].microseconds for row in rows]
    gaps = [row["shared"].r2 - row["pyoperon"].r2 for row in rows]
    print("\n| What | Measured | Goal |\n|---|---|---|")
    report(
        "shared against pyoperon, speed", f"{median(speeds):.1f} times ({min(speeds):.1f} to {max(speeds):.1f})", "10"
    )
    report("Difference in held-out R²", f"median {median(gaps):+.3f}, mean {mean(gaps):+.3f}", "-0.01")


def compare_lexicase(path: Path) -> None:
    """On the errors of an evolved population, since random ones would end each selection sooner."""
    problem = _problem(path)
    evolution = Evolution(problem, settle(problem, {"seed": 1, "treatment": "lexicase", "cases": 400}))
    for _ in range(30):
        evolution.step()
    errors = np.minimum(evolution.population.results.rows.astype(float), 1e30)
    fitness = type("Errors", (Fitness,), {"weights": (-1.0,) * errors.shape[1]})
    individuals = [SimpleNamespace(fitness=fitness(tuple(row))) for row in errors.tolist()]

    def timed(select: Callable[[], object], repeats: int = 1, share: float = 1) -> float:
        began = time.process_time()
        for _ in range(repeats):
            select()
        return 1000 * (time.process_time() - began) / repeats / share

    trials: dict[str, Callable[[], float]] = {
        "ours": partial(timed, lambda: niche_tui.select_parents(errors=errors, treatment="lexicase"), 20),
        "the lexicase package": partial(timed, lambda: epsilon_lexicase_selection(-errors, POPULATION), 3),
        "DEAP": partial(timed, lambda: selAutomaticEpsilonLexicase(individuals, DEAP_PARENTS), 1, DEAP_PARENTS / 500),
    }
    times = interleaved(trials, 5)
    for name, goal in (("the lexicase package", "5"), ("DEAP", "1,000")):
        result = f"{times[name] / times['ours']:,.1f} times ({times['ours']:.1f} ms and {times[name]:,.0f} ms)"
        report(f"Epsilon-lexicase on {len(errors)} x {errors.shape[1]}, against {name}", result, goal)


def time_large_table(path: Path) -> None:
    """From the command to the first formula on screen; and the most memory that its two processes have then taken."""
    path.write_text(table_text("friedman1", 100_000))
    waits: list[float] = []
    for _ in range(3):
        began = time.perf_counter()
        with Terminal("run", path, "--target", "y", "-g", 30, "-o", path.with_name(f"{len(waits)}.json")) as terminal:
            terminal.until("training R²")
            waits.append(time.perf_counter() - began)
            terminal.until("finished")
            statuses = [
                Path(f"/proc/{pid}/status").read_text() for pid in (terminal.process.pid, terminal.engine().pid)
            ]
    megabytes = sum(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses) / 1024
    report("100,000 rows of 11 numbers, on screen", f"{median(waits):.1f} s, {megabytes:.0f} MB", "3 s, 1 GB")


def _problem(path: Path) -> FormulaProblem:
    return FormulaProblem.of_file(path, TableOptions(path.read_text().partition("\n")[0].rpartition(",")[2]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--seeds", type=int, default=5, help="runs of each on a table, from seed 1")
    parser.add_argument("--tuned-seeds", type=int, default=1, help="of pyoperon with tuning, which is slow")
    arguments = parser.parse_args()
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    with tempfile.TemporaryDirectory() as folder:
        generated = [Path(folder, f"{name}.csv") for name in LAWS if name != "poly10"]
        for path in generated:
            path.write_text(table_text(path.stem, GENERATED_ROWS))
        compare_tables([*arguments.tables, *generated], range(1, arguments.seeds + 1), arguments.tuned_seeds)
        compare_lexicase(generated[0])
        os.sched_setaffinity(0, cores)  # the screen and the engine are two processes
        time_large_table(Path(folder, "large.csv"))


if __name__ == "__main__":
    main()
