"""Ancestry against a brute-force record of every individual and its parents."""

import random
import statistics
import tracemalloc
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from deap import base, tools

import niche_tui
from niche_tui.engine.ancestry import Tracer, trace
from niche_tui.engine.checkpoints import Checkpoints
from niche_tui.engine.rebuilding import rebuild
from niche_tui.measures.lineage import NONE, Clades, Pedigree


def traced(timeline, at=None):
    tracing = trace(timeline, at)
    while True:
        try:
            next(tracing)
        except StopIteration as done:
            return done.value


def everyone(timeline, at):
    """A list for each generation, of all its individuals. Mastery and guilds are worked out anew, from the rewards."""
    history, chance = [], timeline[0].cover
    for evolution in rebuild(timeline, at, Checkpoints(0)):
        population, groups = evolution.population, evolution.problem.lanes()
        results, people = population.results, []
        pairs = evolution.parents().tolist() if history else [(NONE, NONE)] * len(results)
        for place, pair in enumerate(pairs):
            one = SimpleNamespace(generation=len(history), text=population.describe(place), mastered=set())
            one.parent, one.mate = (None if parent == NONE else history[-1][parent] for parent in pair)
            one.cost = float(results.errors[place])
            if groups:
                rewards, one.score = results.matrix(slice(place, place + 1))[0], one.cost
                one.results = results.rows[place].copy()
                skills = {
                    name: (rewards[cases].mean() - start) / max(1 - start, 1e-9)
                    for (name, cases), start in zip(groups.items(), chance, strict=True)
                }
                one.mastered = {name for name, skill in skills.items() if skill >= 0.9 - 1e-9}
                leaning = max(skills, key=skills.get) if max(skills.values()) >= 0.1 else None
                one.niche = "solution" if place in population.solutions() else frozenset(one.mastered) or leaning
                if population.lasting_niches:
                    one.niche = one.results.tobytes()
            else:
                regions = population.regions()
                one.score = one.results = float(results.values[place])
                one.niche = regions.ids[regions.niche_of[place]]
            people.append(one)
        history.append(people)
    return history


def clades_of(history):
    """Gives each individual its large clade, or None. Returns the sizes of those, by generation."""
    founded = {}
    for people in history:
        for one in people:
            if one.parent and one.parent.niche == one.niche:
                one.founder = one.parent.founder
            else:
                one.founder = founded.setdefault(one.niche, one) if one.generation == 0 else one
    large = {
        founder
        for people in history
        for founder, count in Counter(id(one.founder) for one in people).items()
        if count >= 2 and count * 20 >= len(people)
    }
    sizes = {}
    for generation, people in enumerate(history):
        for one in people:
            inherited = one.parent.clade if one.parent else None
            one.clade = id(one.founder) if id(one.founder) in large else inherited
            sizes.setdefault(one.clade, [0] * len(history))[generation] += 1
    return sizes


def check(timeline, at):
    ancestry, history = traced(timeline, at), everyone(timeline, at)
    sizes, size = clades_of(history), len(history[0])
    ours = [[0] * clade.first + [round(share * size) for share in clade.shares] for clade in ancestry.clades]
    ours = [counts + [0] * (at + 1 - len(counts)) for counts in ours]
    assert sorted(counts for counts in ours if any(counts)) == sorted(sizes.values())
    assert [ancestor.generation for ancestor in ancestry.ancestors] == list(range(at + 1))

    least = min(one.cost for one in history[at])
    one = next(one for one in history[at] if one.text == ancestry.best and one.cost == pytest.approx(least))
    for ancestor in reversed(ancestry.ancestors):
        if one is None:
            assert ancestor.generation < ancestry.reseeded_at
            assert ancestor.error is ancestor.origin is ancestor.clade is None
            continue
        assert (ancestor.error if timeline.header.outline.offers.cases else ancestor.fitness) == one.score
        assert set(ancestor.mastered) == one.mastered
        assert ours[ancestor.clade] == sizes[one.clade]
        assert ancestor.worse_than_median == (one.cost > statistics.median(o.cost for o in history[one.generation]))
        check_birth(ancestor, one)
        one = one.parent
    return ancestry


def check_birth(ancestor, one):
    if not one.parent:
        assert ancestor.origin == ("reseeded" if one.generation else "founder")
        assert not ancestor.gained + ancestor.lost
        return
    origin = "crossover" if one.mate else "mutation"
    assert ancestor.origin == ("unchanged" if np.array_equal(one.results, one.parent.results) else origin)
    assert {change.group for change in ancestor.gained} == one.mastered - one.parent.mastered
    assert {change.group for change in ancestor.lost} == one.parent.mastered - one.mastered
    for change in ancestor.gained:
        assert change.source == ("mate" if one.mate and change.group in one.mate.mastered else origin)
    if ancestor.mate:
        assert one.mate.score in (ancestor.mate.error, ancestor.mate.fitness)


@pytest.mark.parametrize(
    ("problem", "treatment"),
    [
        *(("mux6", name) for name in ("raw", "shared", "lexicase", "explicit", "clearing", "crowding", "restricted")),
        ("member", "shared"),
        ("mux6-rules", "shared"),
        ("mux6-rules", "crowding"),
        ("poly10", "shared"),
        ("poly10", "restricted"),
        ("peaks", "explicit"),
        ("himmelblau", "crowding"),
        ("maxsat", "shared"),
    ],
)
def test_it_agrees_with_a_record_of_all_parents(problem, treatment):
    generations = 8 if problem == "poly10" else 30
    run = niche_tui.run(problem, treatment=treatment, population=44, generations=generations, seed=3)
    check(run.timeline, generations)


def test_across_switches_and_on_a_branch():
    run = niche_tui.run("mux6", population=60, generations=30, seed=2, switches={8: "crowding", 14: "shared"})
    branch = run.branch(20, "lexicase", generations=40)
    for at in (0, 8, 20):
        assert check(branch.timeline, at) == traced(run.timeline, at)
    line = check(branch.timeline, 40).line
    assert line[-1].error == pytest.approx(branch.timeline[40].best_error)
    assert {"mate", "crossover"} <= {change.source for ancestor in line for change in ancestor.gained}


def test_nobody_stands_before_a_reseeded_individual():
    run = niche_tui.run("seedlings", population=20, generations=15, seed=1, reseeding=0.5)
    ancestry = check(run.timeline, 15)
    assert ancestry.reseeded_at
    assert ancestry.line[0].origin == "reseeded"


def test_one_fitness_in_python_is_followed_through_clusters():
    problem = SimpleNamespace(
        create=lambda rng: rng.random(2).tolist(),
        mutate=lambda point, rng: (point + rng.normal(0, 0.05, 2)).tolist(),
        fitness=lambda point: -abs(point[0] - 0.5) * abs(point[1] - 0.2),
    )
    assert len(check(niche_tui.run(problem, population=40, generations=15, seed=1).timeline, 15).clades) > 2


def test_less_may_be_better():
    class Cost(base.Fitness):
        weights = (-1.0,)

    class Point(list):
        def __init__(self):
            super().__init__([random.random(), random.random()])
            self.fitness = Cost()

    toolbox = base.Toolbox()
    toolbox.register("individual", Point)
    toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=0.3, indpb=1)
    toolbox.register("evaluate", lambda point: (point[0] ** 2 + point[1] ** 2,))
    timeline = niche_tui.run(SimpleNamespace(toolbox=toolbox), population=30, generations=15, seed=1).timeline
    assert timeline.header.outline.minimised
    assert check(timeline, 15).line[-1].fitness == timeline[15].best_fitness


def test_a_graded_group_that_is_lost_with_no_change_is_put_down_to_the_standard():
    """The first case's error is fixed. As the second's shrinks, so does the scale on which both are judged."""
    problem = SimpleNamespace(
        create=lambda rng: float(rng.uniform(50, 100)),
        mutate=lambda size, rng: size * float(rng.uniform(0.3, 1)),
        errors=lambda size: [1.0 if size < 60 else 200.0, size, size, size],
    )
    run = niche_tui.run(problem, treatment="raw", population=40, generations=25, seed=1)
    lost = [change for ancestor in traced(run.timeline).line for change in ancestor.lost]
    assert [change.source for change in lost if change.group == "case 1"] == ["standard"]


def test_a_long_run_has_every_ancestor_and_a_sample_of_counts(monkeypatch):
    timeline = niche_tui.run("mux6", population=40, generations=50, seed=1).timeline
    whole = traced(timeline)
    monkeypatch.setattr("niche_tui.engine.ancestry.MOST_COUNTS", 7)
    sampled = traced(timeline)
    assert sampled.counted == [0, 8, 16, 24, 32, 40, 48, 50]
    assert sampled.ancestors == whole.ancestors
    for few, every in zip(sampled.clades, whole.clades, strict=True):
        for generation, share in zip(sampled.counted[few.first :], few.shares, strict=False):
            assert share == every.shares[generation - every.first]


def test_memory_follows_the_surviving_lineages():
    """Under drift, with every child unlike its parent, which is the most that there can be to forget."""
    size, generations, rng = 500, 1000, np.random.default_rng(1)
    Pedigree(np.zeros(2)).line(0), Clades(np.zeros(2, int)).census(0)  # loads the kernels
    tracemalloc.start()
    pedigree, clades = Pedigree(np.zeros(size)), Clades(np.zeros(size, int))
    for generation in range(1, generations):
        parents = rng.integers(size, size=size)
        pedigree.add(parents, np.ones(size, bool), np.full(size, float(generation)))
        clades.add(generation, parents, rng.integers(50, size=size), recorded=True)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert pedigree.line(0).tolist() == list(range(generations))
    assert peak < size * generations * 8 / 3  # a record of nothing but the parents would take three times as much


@pytest.mark.parametrize("treatment", ["shared", "restricted"])
def test_a_real_run_keeps_a_small_part_of_all_who_lived(treatment):
    timeline = niche_tui.run("mux6", treatment=treatment, population=200, generations=300, seed=1).timeline
    history = rebuild(timeline, 300, Checkpoints(0))
    tracer, most = Tracer(timeline, next(history), 300), 0
    for evolution in history:
        tracer.add(evolution)
        most = max(most, len(tracer.pedigree))
    assert most < 200 * 300 / 10
