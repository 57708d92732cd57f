"""Scripts and individuals as people really write them."""

import math
from dataclasses import dataclass, make_dataclass
from pathlib import Path

import numpy as np
import pytest
from own_code import EXAMPLES, SMALL, frames, written

import niche_tui
from niche_tui.problems.files import load_problem
from niche_tui.problems.python.distance import ShapeDistances
from niche_tui.problems.python.individuals import Member, same
from niche_tui.problems.python.shapes import Shape

DEAP = EXAMPLES["sphere_deap"].read_text()
Line = make_dataclass("Line", ["weights", "bias"])


@dataclass
class Partial:
    key: int
    hidden: int

    def __eq__(self, other):
        return self.key == other.key


@pytest.mark.parametrize(
    ("one", "other", "wanted"),
    [
        ([1, 2, 3, 4], [1, 2, 4, 3], 2 / 4),
        ("abcd", "abx", 2 / 4),
        ([[0, 1], [1, 1]], [[0, 0], [1, 1]], 1 / 4),
        ({1, 2, 3}, {2, 3, 4}, 2 / 4),
        (("+", "x", ("-", "y")), ("+", "x", "y"), 1 - 3 / 7),
        (np.zeros(2), np.array([0.3, 0.0]), math.sqrt(1 / 2)),
        (Line([0.0, 1.0], 5.0), Line([2.0, 1.0], 5.0), math.sqrt(1 / 3)),
        ({"rate": 0.1, "kind": "a", "size": 3}, {"rate": 0.1, "kind": "b", "size": 9}, math.sqrt(2 / 3)),
    ],
)
def test_default_distances(one, other, wanted):
    code = type("Code", (), {"name": "test"})
    distances = ShapeDistances(code, [Member(one), Member(other)], Shape([one, other]))
    assert distances.between(np.array([0, 0]), np.array([1, 0])) == pytest.approx([wanted, 0])


def test_close_reals_are_close_whatever_holds_them():
    first = [Line([0.0, 0.0], 0.0), Line([10.0, 10.0], 10.0)]
    pair = [Member(Line([5.0, 5.0], 5.0)), Member(Line([5.1, 4.9], 5.1))]
    distances = ShapeDistances(type("Code", (), {"name": "test"}), pair, Shape(first))
    assert distances.between(np.array([0]), np.array([1])) == pytest.approx([0.01])


def test_only_what_is_wholly_equal_is_the_same():
    assert same([1.5, (2, "a")], [1.5, (2, "a")])
    assert same({1, 9, 17}, {17, 9, 1})
    assert not same([1], [1.0])
    assert not same([Partial(1, 2)], [Partial(1, 3)])


def test_an_attribute_that_mutation_sets_is_inherited_and_evaluated():
    script = """
        def grow(point):
            point.age = getattr(point, "age", 0) + 1
            return (point,)

        toolbox.register("mutate", grow)
        toolbox.register("evaluate", lambda point: (-getattr(point, "age", 0),))
    """
    run = niche_tui.run(written(script, start=DEAP), crossover=0, mutation=1, **SMALL)
    assert [frame.best_fitness for frame in frames(run)] == [-age for age in range(13)]


def test_operators_can_read_their_parents_fitness():
    script = """
        def mate(a, b):
            assert a.fitness.values == toolbox.evaluate(a)
            return tools.cxBlend(a, b, 0.3)

        toolbox.register("mate", mate)
    """
    assert niche_tui.run(written(script, start=DEAP), **SMALL).summary["status"] == "finished"


def test_names_that_the_script_uses_itself_are_passed_over():
    script = """
        goal = 300
        def distance(a, b): return abs(a - b)
        TABLE = [[distance(a, b) for a in range(3)] for b in range(goal)]
        def fitness(point): return point[0]
        def report(best): return best.fitness.values
    """
    problem = load_problem(written(script, start=DEAP))
    assert (problem.goal, problem.minimise) == (None, False)
    assert "something else: distance, goal" in problem.reading()


def test_an_individual_with_a_nan_is_never_the_best():
    script = "def errors(bits): return [float('nan'), 1] if sum(bits) < 17 else [1, 3]"
    run = niche_tui.run(written(script), population=30, generations=150, seed=2, mutation=1, treatment="raw")
    assert (run.summary["best_error"], sum(eval(run.summary["best"])) >= 17) == (2, True)
    assert frames(run)[0].champion is None


def test_a_neighbours_generator_and_a_change_of_folder_are_kept_in_hand():
    written("import random\nchance = random.Random(5)", "sub/noise.py", "")
    script = """
        import os
        import noise
        os.chdir(os.path.dirname(__file__))
        def fitness(bits): return sum(bits) + noise.chance.random()
    """
    run = niche_tui.run(file := written(script, "sub/mine.py"), output="out.json", **SMALL)
    assert Path("sub/../out.json").is_file()
    assert frames(niche_tui.load("out.json").branch(5, problem=file)) == frames(run)
