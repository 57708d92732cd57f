"""A user's problem gives the right results, exactly repeatably, and is evaluated no more than it must be."""

import importlib.util
import math
import random
import re
import subprocess
import sys
import threading
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from own_code import EXAMPLES, SMALL, frames, written
from running import ROOT, opened, shell, start_order

import niche_tui
from niche_tui.catalogue import glance
from niche_tui.engine.inspection import inspect
from niche_tui.problems.files import load_problem
from niche_tui.treatments.treatment import suited

PAIRS = [(name, treatment) for name, path in EXAMPLES.items() for treatment in suited(load_problem(str(path)).offers())]


class Counted:
    def __init__(self):
        self.seen = []

    def create(self, rng):
        return tuple(rng.integers(100, size=6).tolist())

    def mutate(self, genes, rng):
        return genes if rng.random() < 0.5 else (*genes[1:], int(rng.integers(100, 10**9)))

    def fitness(self, genes):
        self.seen.append(genes)
        return -sum(genes)


@pytest.mark.parametrize(("name", "treatment"), PAIRS)
def test_a_branch_equals_the_same_switch_made_from_the_start(name, treatment):
    parent = niche_tui.run(EXAMPLES[name], treatment="raw", output="parent.json", **SMALL)
    switched = niche_tui.run(EXAMPLES[name], treatment="raw", switches={5: treatment}, **SMALL)
    branch = niche_tui.load("parent.json").branch(5, treatment, problem=EXAMPLES[name])
    assert frames(branch) == frames(switched)
    assert frames(switched)[:5] == frames(parent)[:5]
    assert treatment == "raw" or frames(switched)[-1].digest != frames(parent)[-1].digest


def test_the_tour_is_the_circle():
    summary = niche_tui.run(EXAMPLES["tour"], population=100, generations=60, seed=1).summary
    tour = eval(summary["best"])
    assert {(a - b) % 12 for a, b in pairwise(tour)} in ({1}, {11})
    assert summary["best_fitness"] == pytest.approx(-24 * math.sin(math.pi / 12))
    assert summary["solved_at"] is not None


def test_a_toolbox_is_minimised_in_its_own_units_and_main_is_not_run(capsys):
    result = niche_tui.run(EXAMPLES["sphere_deap"], population=100, generations=40, seed=1)
    best = result.summary["best_fitness"]
    assert best == pytest.approx(sum(x * x for x in eval(result.summary["best"])) - 7)
    assert -7 <= best < -6.99 < frames(result)[0].best_fitness
    assert "main ran" not in capsys.readouterr().out
    assert "individual, mutate, mate, evaluate, but not select, main" in result.header.outline.reading


def test_several_minimised_values_are_cases():
    result = niche_tui.run(EXAMPLES["trees_deap"], treatment="lexicase", population=100, generations=20, seed=1)
    assert (result.header.outline.offers.graded, result.header.outline.cases) == (True, 7)
    names = {"add": int.__add__, "sub": int.__sub__, "mul": int.__mul__}
    assert [eval(result.summary["best"], names | {"ARG0": x}) for x in (-9, 20)] == [73, 421]


def test_a_function_beside_a_toolbox_wins():
    file = written("def errors(point):\n    return [abs(x) for x in point]", start=EXAMPLES["sphere_deap"].read_text())
    assert niche_tui.run(file, treatment="lexicase", **SMALL).header.outline.cases == 5


def test_maxsat_counts_the_clauses_that_its_best_leaves_false():
    summary = niche_tui.run("maxsat", **SMALL).summary
    from niche_tui.problems.bundle import bundled

    names = {}
    exec(bundled()["maxsat"].read_text(), names)
    bits = [bit == "1" for bit in summary["best"]]
    clauses = zip(names["VARIABLES"].tolist(), names["SIGNS"].tolist(), strict=True)
    false = sum(all(bits[v] != sign for v, sign in zip(*clause, strict=True)) for clause in clauses)
    assert summary["best_error"] == pytest.approx(false / 340, abs=1e-4)


@pytest.mark.parametrize("name", ["tour", "cubic", "trees_deap"])
def test_runs_that_share_a_process_do_not_disturb_each_other_or_the_caller(name):
    alone = frames(niche_tui.run(EXAMPLES[name], **SMALL))
    runs = [opened(start_order(str(EXAMPLES[name]), **SMALL | {"seed": seed})) for seed in (3, 4)]
    random.seed(8), np.random.seed(8)
    together, drawn = [], []
    while not runs[0].done:
        together.append([run.advance() for run in runs])
        drawn.append((random.random(), np.random.rand()))
    assert [pair[0].digest for pair in together] == [frame.digest for frame in alone]
    assert together[-1][1].digest != alone[-1].digest
    python, numpy = random.Random(8), np.random.RandomState(8)
    assert drawn == [(python.random(), numpy.rand()) for _ in drawn]


def test_changing_arguments_in_place_makes_no_difference():
    pure = """
        def create(rng): return [[0, 0], [0, 0]]
        def mutate(rows, rng): return [[rows[0][0] + int(rng.integers(3)), rows[0][1]], rows[1]]
        def crossover(a, b, rng): return [a[0], b[0]]
        def fitness(rows): return rows[0][0] + rows[1][0]
    """
    rough = """
        def create(rng): return [[0, 0], [0, 0]]
        def mutate(rows, rng):
            rows[0][0] += int(rng.integers(3))
            return rows
        def crossover(a, b, rng):
            a[1] = b.pop(0)
            return a
        def fitness(rows): return rows[0].pop(0) + rows[1].pop(0)
    """
    one, other = (niche_tui.run(written(text, f"{n}/p.py", ""), **SMALL) for n, text in enumerate((pure, rough)))
    assert frames(one) == frames(other)


def test_an_unchanged_copy_is_not_evaluated_again():
    problem = Counted()
    niche_tui.run(problem, **SMALL)
    evolved = problem.seen[2:]  # the first two check that it is repeatable
    assert len(set(evolved)) == len(evolved)
    assert 30 + 100 < len(evolved) < 30 + 260


def test_a_live_run_is_branched_and_inspected_without_evaluating_its_past(monkeypatch):
    monkeypatch.setattr("niche_tui.engine.checkpoints.FIRST_SPACING", 0)
    problem = Counted()
    parent = niche_tui.run(problem, **SMALL)
    past, problem.seen = set(problem.seen), []
    assert list(inspect(parent.timeline, 9, parent._checkpoints))[-1].generation == 9
    assert problem.seen == []
    parent.branch(12, generations=13)
    assert 0 < len(problem.seen) <= 30
    assert past.isdisjoint(problem.seen)


def test_jobs_give_the_same_run_even_when_evaluations_draw_random_numbers():
    file = written("""
        import os, random
        def fitness(bits):
            open(f"process-{os.getpid()}", "w").close()
            return sum(bits) + random.gauss(0, 1)
    """)
    assert frames(niche_tui.run(file, jobs=2, **SMALL)) == frames(niche_tui.run(file, **SMALL))
    assert len(list(Path().glob("process-*"))) > 1


@pytest.mark.parametrize("name", ["sphere_deap", "trees_deap"])
def test_jobs_give_the_same_run_for_a_toolbox(name):
    assert frames(niche_tui.run(EXAMPLES[name], jobs=2, **SMALL)) == frames(niche_tui.run(EXAMPLES[name], **SMALL))


def test_a_module_and_an_object_give_what_the_file_gives():
    spec = importlib.util.spec_from_file_location("machine", EXAMPLES["machine"])
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    functions = SimpleNamespace(**{k: v for k, v in vars(module).items() if not k.startswith("_")})
    wanted = frames(niche_tui.run(EXAMPLES["machine"], **SMALL))
    assert frames(niche_tui.run(module, **SMALL)) == wanted
    assert frames(niche_tui.run(functions, jobs=2, **SMALL)) == wanted


def test_objects_with_the_same_functions_keep_their_own_data():
    class Near(Counted):
        def __init__(self, target):
            self.target = target

        def fitness(self, genes):
            return -abs(genes[0] - self.target)

    low, high = (niche_tui.run(Near(target), **SMALL) for target in (-50, -500))
    assert -60 < low.branch(3).summary["best_fitness"] <= -50
    assert high.branch(3).summary["best_fitness"] <= -500


def test_each_file_gets_its_own_neighbours():
    for folder, bonus in (("a", 100), ("b", 200)):
        written(f"BONUS = {bonus}", f"{folder}/helpers.py", "")
        file = written("from helpers import BONUS\ndef fitness(bits): return BONUS", f"{folder}/mine.py")
        assert niche_tui.run(file, **SMALL).summary["best_fitness"] == bonus


def test_stop_is_heard_in_the_middle_of_a_generation(monkeypatch):
    monkeypatch.setattr("niche_tui.problems.python.evaluation.TASK_SECONDS", 0)
    stop = threading.Event()

    class Stopping(Counted):
        def fitness(self, genes):
            if len(self.seen) == 40:
                stop.set()
            return super().fitness(genes)

    result = niche_tui.run(problem := Stopping(), stop=stop, **SMALL)
    assert (result.summary["status"], len(result.timeline), len(problem.seen)) == ("stopped", 1, 41)


def test_clusters_keep_their_identity():
    file = written(
        """
        def create(rng): return [float(rng.choice([0, 100]) + rng.random())]
        def mutate(point, rng): return [point[0] + rng.normal(0, 0.1)]
        def fitness(point): return -5 if point[0] < 50 else -4
        """,
        start="",
    )
    run = frames(niche_tui.run(file, treatment="crowding", population=60, generations=30, seed=1))
    assert {frozenset(niche.id for niche in frame.niches) for frame in run} == {frozenset(("cluster 1", "cluster 2"))}
    assert len({(niche.id, niche.best_fitness) for frame in run for niche in frame.niches}) == 2


def test_a_comparison_gives_what_each_run_gives_alone():
    written("def score(bits): return sum(bits[::2]) - sum(bits[1::2])", "helpers.py", "")
    file = written("from helpers import score\ndef fitness(bits): return score(bits)")
    size = {"population": 10, "generations": 3}
    runs = niche_tui.compare(file, treatments=["raw", "crowding"], runs=3, seed=1, **size).table("runs")
    alone = [niche_tui.run(file, treatment=run.treatment, seed=run.seed, **size) for run in runs.itertuples()]
    assert runs["best_fitness"].tolist() == [run.summary["best_fitness"] for run in alone]


@pytest.mark.slow
def test_the_manual_runs_as_written():
    manual = (ROOT / "docs" / "python-problems.md").read_text(encoding="utf-8")
    for text, name in re.findall(r"```python\n(# (\S+)\n.*?)```", manual, re.DOTALL):
        Path(name).write_text(text)
    for command in re.findall(r"^niche-tui (.* (?:--headless|--problem) .*)", manual, re.MULTILINE):
        assert shell(*command.split()).returncode == 0
    printed = subprocess.run([sys.executable, "race.py"], capture_output=True, text=True, check=True).stdout
    assert printed.split()[::2] == ["explicit", "crowding"]


def test_the_list_of_sessions_shows_the_shortfall_from_the_best_fitness():
    run = niche_tui.run(EXAMPLES["sphere_deap"], output="out.json", **SMALL)
    values = [frame.best_fitness for frame in frames(run)]
    assert set(glance(Path("out.json")).trend) == {value - min(values) for value in values}
