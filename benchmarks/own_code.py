"""A problem in Python: recorded runs beside DEAP's `eaSimple`, the gain from `jobs`, and the wait for a branch.

    python -m benchmarks.own_code FOLDER

The folder holds three unedited examples from DEAP's repository, which `EXAMPLES` names.
"""

import os
import random
import runpy
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command sets it, before numpy loads

from deap import algorithms, tools

import niche_tui
from benchmarks.measuring import interleaved, report
from niche_tui.engine.messages import Resume, Start
from niche_tui.problems.files import load_problem
from niche_tui.problems.settings import header_for, settle
from niche_tui.tui.engine_link import EngineLink

EXAMPLES: dict[str, dict[str, Any]] = {
    "onemax_short.py": {"population": 300, "crossover": 0.5, "mutation": 0.2, "tournament_size": 3},
    "multiplexer.py": {"population": 40, "crossover": 0.8, "mutation": 0.1, "tournament_size": 7},
    "symbreg_epsilon_lexicase.py": {"population": 300, "crossover": 0.5, "mutation": 0.1, "tournament_size": 3},
}
"""Each script's own sizes and rates. The last has one fitness, so both sides give it tournaments."""
GENERATIONS, SEEDS = 40, range(1, 41)  # how large trees grow is chance, so a few seeds would mislead
COSTLY = """
import time

def create(rng): return rng.random(10)
def mutate(point, rng): return point + rng.normal(0, 0.05, 10)

def fitness(point):
    until = time.process_time() + 0.01
    while time.process_time() < until:
        pass
    return -(point**2).sum()
"""


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def against_deap(script: Path, settings: dict[str, Any]) -> None:
    problem = load_problem(str(script))
    toolbox = runpy.run_path(str(script))["toolbox"]
    toolbox.register("select", tools.selTournament, tournsize=settings["tournament_size"])

    def theirs(seed: int) -> None:
        random.seed(seed)
        rates = settings["crossover"], settings["mutation"]
        algorithms.eaSimple(toolbox.population(settings["population"]), toolbox, *rates, GENERATIONS, verbose=False)

    def ours(seed: int) -> None:
        niche_tui.run(problem, generations=GENERATIONS, seed=seed, output=True, progress=False, **settings)

    ours(0)
    times = [(seconds(partial(ours, seed)), seconds(partial(theirs, seed))) for seed in SEEDS]
    mine, deap = (sum(column) / len(SEEDS) for column in zip(*times, strict=True))
    report(script.name, f"{mine:.2f} s against {deap:.2f} s: {mine / deap:.2f} of the time", "1 or less")


def with_jobs() -> None:
    run = partial(niche_tui.run, "costly.py", generations=10, seed=1, output=True, progress=False)
    times = interleaved({jobs: partial(seconds, partial(run, jobs=jobs)) for jobs in (1, 2)}, 3)
    report("10 ms evaluations, 2 jobs", f"{times[1] / times[2]:.2f} times as fast as one", "1.8")


def branch_wait() -> None:
    """As the screen asks for it, while the run goes on."""
    problem, engine = load_problem("costly.py"), EngineLink()
    header = header_for(problem, settle(problem, {"population": 100, "generations": 1000, "seed": 1}))
    engine.load(header, "costly.py", jobs=2)

    def wait(done: Callable[[], object]) -> None:
        while not done():
            time.sleep(0.005)
            engine.poll()

    parent = engine.open(Start(header))
    engine.pace([parent], float("inf"))
    wait(lambda: len(parent.timeline) > 205)
    branch = engine.open(Resume(str(parent.timeline.path), 200, "explicit"), parent.timeline)
    report("a branch at generation 200", f"{seconds(partial(wait, lambda: branch.under_way)):.2f} s", "1 s")
    engine.close()


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # DEAP's, about a class that is created twice
    examples = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("costly.py").write_text(COSTLY)
        for name, chosen in EXAMPLES.items():
            against_deap(examples / name, chosen)
        with_jobs()
        branch_wait()
