"""Recording real DEAP, and the manual's examples."""

import pickle
import random
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from deap import algorithms, base, tools

from niche_tui import Recorder
from niche_tui.sessions.reading import read_session

MANUAL = (Path(__file__).parents[2] / "docs" / "python-api.md").read_text(encoding="utf-8")
EXAMPLES = {name: text for text, name in re.findall(r"```python\n(# (\S+)\n.*?)```", MANUAL, re.DOTALL)}


class Fitness(base.Fitness):
    weights = (1.0,)


class Individual(list):
    def __init__(self, bits):
        super().__init__(bits)
        self.fitness = Fitness()


def toolbox_for_bits():
    toolbox = base.Toolbox()
    toolbox.register("evaluate", lambda individual: (sum(individual) + np.random.random() / 10,))
    toolbox.register("mate", tools.cxTwoPoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=0.05)
    toolbox.register("select", tools.selTournament, tournsize=3)
    toolbox.register("generate", lambda: [Individual(random.choices([0, 1], k=20)) for _ in range(30)])
    toolbox.register("update", len)
    return toolbox


def evolve(stats):
    random.seed(3)
    np.random.seed(3)
    toolbox = toolbox_for_bits()
    return algorithms.eaSimple(toolbox.generate(), toolbox, 0.5, 0.2, 8, stats=stats, verbose=False)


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


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "saved", "frames"),
    [("loop.py", "loop.json", 100), ("deap_example.py", "deap.json", 41), ("study.py", "rescued.json", 401)],
)
def test_the_manuals_example_runs_and_solves_its_problem(name, saved, frames):
    Path(name).write_text(EXAMPLES[name])
    runpy.run_path(name)
    session = read_session(Path(saved))
    assert (len(session), session.status, session.summary().best_error) == (frames, "finished", 0)


@pytest.mark.parametrize("between", ["nothing", "a checkpoint", "a migration"])
def test_a_run_in_stages_counts_each_generation_once(between):
    toolbox = toolbox_for_bits()
    population = toolbox.generate()
    with Recorder("run.json", generations=12) as recorder:
        for _ in range(3):
            algorithms.eaSimple(population, toolbox, 0.5, 0.2, 4, stats=recorder.stats(list), verbose=False)
            if between == "a checkpoint":
                population = pickle.loads(pickle.dumps([list(bits) for bits in population]))
                population = list(map(Individual, population))
            elif between == "a migration":
                population[:5] = toolbox.generate()[:5]
    assert read_session(recorder.path).summary().generations == 12


def test_an_elitist_loop_that_reads_the_fields_each_time_loses_no_generation():
    toolbox = toolbox_for_bits()
    elite = toolbox.generate()[:2]
    with Recorder("run.json") as recorder:
        stats = recorder.stats(list)
        for _ in range(5):
            assert stats.fields == []
            stats.compile(elite + toolbox.generate())
    assert len(read_session(recorder.path)) == 5


def test_generate_and_update_in_stages_loses_no_generation_and_finishes_unclosed():
    script = f"""
import runpy
from deap import algorithms
from niche_tui import Recorder
toolbox, stats = runpy.run_path({__file__!r})["toolbox_for_bits"](), Recorder("run.json", generations=10).stats(list)
for _ in range(2):
    algorithms.eaGenerateUpdate(toolbox, 5, stats=stats, verbose=False)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    session = read_session(Path("run.json"))
    assert (len(session), session.status) == (10, "finished")


def test_a_regression_names_its_true_best():
    def errors_of(individual):
        return [(bit - place / 20) * 30 for place, bit in enumerate(individual)]

    seen = []

    def metrics(population):
        seen.extend((np.abs(errors_of(individual)).mean(), str(individual)) for individual in population)
        return {"ones": np.mean(population)}

    with Recorder("run.json") as recorder:
        population, _ = evolve(recorder.stats(errors=errors_of, metrics=metrics))
    session = read_session(recorder.path)
    assert session.summary().best_error == pytest.approx(min(seen)[0])
    assert session.summary().best in {text for error, text in seen if error == pytest.approx(min(seen)[0])}
    assert session[8].metrics == {"ones": np.mean(population)}
