"""Recording real DEAP, and the manual's examples."""

import random
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from deap import algorithms, base, tools

from niche_tui import Recorder
from niche_tui.session.reading import read_session

MANUAL = (Path(__file__).parents[2] / "docs" / "python-api.md").read_text(encoding="utf-8")
EXAMPLES = {name: text for text, name in re.findall(r"```python\n(# (\S+)\n.*?)```", MANUAL, re.DOTALL)}


class Fitness(base.Fitness):
    weights = (1.0,)


class Individual(list):
    def __init__(self, bits):
        super().__init__(bits)
        self.fitness = Fitness()


def evolve(stats):
    random.seed(3)
    np.random.seed(3)
    toolbox = base.Toolbox()
    toolbox.register("evaluate", lambda individual: (sum(individual) + np.random.random() / 10,))
    toolbox.register("mate", tools.cxTwoPoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=0.05)
    toolbox.register("select", tools.selTournament, tournsize=3)
    population = [Individual(random.choices([0, 1], k=20)) for _ in range(30)]
    return algorithms.eaSimple(population, toolbox, 0.5, 0.2, 8, stats=stats, verbose=False)


def statistics(kind):
    stats = tools.Statistics(sum)
    stats = tools.MultiStatistics(ones=stats, size=tools.Statistics(len)) if kind == "multi" else stats
    stats.register("max", max)
    return stats if kind else None


@pytest.mark.parametrize("kind", [None, "single", "multi"])
def test_the_logbook_and_the_seeded_result_are_unchanged(tmp_path, kind):
    def noisy_errors(individual):
        return [1 - bit + (random.random() + np.random.random()) / 10 for bit in individual]

    with Recorder(tmp_path / "run.json") as recorder:
        population, logbook = evolve(recorder.stats(noisy_errors, statistics(kind), tolerance=0.5))
    alone, their_logbook = evolve(statistics(kind))
    assert (population, logbook, str(logbook)) == (alone, their_logbook, str(their_logbook))
    session = read_session(recorder.path)
    assert len(session) == 9
    assert session[8].mean_error == pytest.approx(1 - np.mean(population))
    assert session.summary().best.count("1") == round(20 * (1 - session.summary().best_error))


@pytest.mark.parametrize(
    ("name", "saved", "frames"), [("loop.py", "loop.json", 100), ("deap_example.py", "deap.json", 41)]
)
def test_the_manuals_example_runs_and_solves_its_problem(name, saved, frames):
    Path(name).write_text(EXAMPLES[name])
    runpy.run_path(name)
    session = read_session(Path(saved))
    assert (len(session), session.status, session.summary().best_error) == (frames, "finished", 0)
