"""Held-out accuracy, rules and time on six public tables, beside scikit-eLCS on the same splits.

    python benchmarks/tables.py FOLDER [--elcs]

docs/tables.md says which files the folder must hold. The exit status is 1 if an accuracy goal is missed.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command sets it, before numpy loads

import numpy as np

from niche_tui.common.records import Settings
from niche_tui.engine.evolution import Evolution
from niche_tui.engine.run import Run
from niche_tui.problems.rules.problem import TableProblem
from niche_tui.problems.settings import header_for, settle
from niche_tui.sessions.journal import Journal
from niche_tui.tables.options import TableOptions


class Source(NamedTuple):
    file: str
    target: str
    ignore: list[str]
    goal: float


class Score(NamedTuple):
    accuracy: float
    rules: float
    seconds: float


SOURCES = {
    "MONK-1": Source("monks-1.test", "1", [], 0.99),
    "mushroom": Source("agaricus-lepiota.data", "1", [], 0.99),
    "tic-tac-toe": Source("tic-tac-toe.data", "10", [], 0.98),
    "votes": Source("house-votes-84.data", "1", [], 0.94),
    "Wisconsin": Source("breast-cancer-wisconsin.data", "11", ["1"], 0.94),
    "car": Source("car.data", "7", [], 0.93),
}


def ours(problem: TableProblem, settings: Settings) -> Score:
    """A whole run, with every frame measured and saved."""
    began = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        run = Run(Evolution(problem, settings), Journal(Path(folder, "run.json"), header_for(problem, settings)))
        while not run.done:
            run.advance()
        summary = run.finish()
    return Score(summary.test_accuracy or 0, len(summary.rules), time.process_time() - began)


def theirs(problem: TableProblem, settings: Settings) -> Score:
    """With its default settings, but told which columns are categories. Only its training is timed."""
    from skeLCS import eLCS

    table, (training, _, held_out) = problem.examples(), problem.rows()
    values, classes = table.values.T, table.classes
    most_categories = max(len(column.categories) for column in table.columns)
    model = eLCS(random_state=settings.seed, discrete_attribute_limit=max(10, most_categories))
    # It takes the rows in the order given, and some of the files are sorted by class.
    training = np.random.default_rng(settings.seed).permutation(training)
    training = training[~np.isnan(values[training]).all(axis=1)]  # with the one empty row of votes, it never returns
    began = time.process_time()
    model.fit(values[training], classes[training])
    seconds = time.process_time() - began
    accuracy = float(np.mean(model.predict(values[held_out]) == classes[held_out]))
    return Score(accuracy, len(model.population.popSet), seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--elcs", action="store_true", help="also run scikit-eLCS, which must be installed")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    parser.add_argument("--treatment", default="shared")
    arguments = parser.parse_args()
    learners = {"niche-tui": ours} | ({"eLCS": theirs} if arguments.elcs else {})

    print("| Table | Goal |", *(f"{name} accuracy | rules | CPU seconds |" for name in learners))
    print("|---" * (2 + 3 * len(learners)) + "|")
    missed = []
    for name, source in SOURCES.items():
        problem = TableProblem.of_file(arguments.folder / source.file, TableOptions(source.target, source.ignore))
        runs = [settle(problem, {"seed": seed, "treatment": arguments.treatment}) for seed in arguments.seeds]
        warm_up = settle(problem, {"generations": 2, "treatment": arguments.treatment})
        ours(problem.for_run(warm_up), warm_up)
        scores = [[learn(problem.for_run(run), run) for learn in learners.values()] for run in runs]
        means = [Score(*mean) for mean in np.mean(scores, axis=0)]
        cells = (f"{mean.accuracy:.3f} | {mean.rules:.1f} | {mean.seconds:.2f} |" for mean in means)
        print(f"| {name} | {source.goal} |", *cells, flush=True)
        missed += [name] if means[0].accuracy < source.goal else []
    if missed:
        sys.exit(f"Below the goal: {', '.join(missed)}")


if __name__ == "__main__":
    main()
