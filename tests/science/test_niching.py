"""The treatments that work by distance, and the selection schemes, against plain references."""

import math
from pathlib import Path

import numpy as np
import pytest
from running import ROOT, evolution

import niche_tui
from niche_tui.common.compiled import below, seeded
from niche_tui.common.errors import InputError
from niche_tui.common.records import Settings
from niche_tui.measures.distances import Distances
from niche_tui.measures.fitness import Fitness, Yardstick
from niche_tui.measures.graded import GradedErrors
from niche_tui.measures.hits import Hits
from niche_tui.problems.landscapes.points import PointDistances
from niche_tui.treatments.clearing import Clearing
from niche_tui.treatments.crowding import Crowding
from niche_tui.treatments.explicit import Explicit
from niche_tui.treatments.ramped import Ramped
from niche_tui.treatments.raw import Raw
from niche_tui.treatments.restricted import Restricted
from niche_tui.treatments.shared import Shared
from niche_tui.treatments.treatment import Contest

SORTS = ["hits", "weighted hits", "errors", "line", "plane"]
each_sort = pytest.mark.parametrize("sort", SORTS)
CONTINUOUS = Settings(selection="continuous", tournament_size=3)


def example(sort, count, seed=1):
    """Results with some copies, and by definition their fitness and their matrix of distances."""
    rng = np.random.default_rng(seed)
    chosen = rng.integers(2 * count, size=count)
    if sort.endswith("hits"):
        matrix = ((rng.random(128) < 0.6) ^ (rng.random((2 * count, 128)) < 0.15))[chosen]
        weights = rng.random(128) if sort.startswith("weighted") else np.ones(128)
        hits = Hits.of(matrix, weights if sort.startswith("weighted") else None)
        shares = weights / weights.sum()
        return hits, (matrix * shares).sum(axis=1), ((matrix[:, None] != matrix) * shares).sum(axis=2)
    if sort == "errors":
        errors = (rng.exponential(size=(2 * count, 37)) * rng.random((2 * count, 1)))[chosen]
        rewards, means = np.exp(-errors / (4 * np.median(errors))), errors.mean(axis=1)
        return GradedErrors.of(errors), (means[:, None] <= means).mean(axis=1), abs(rewards[:, None] - rewards).mean(2)
    places = rng.random((2 * count, 1 if sort == "line" else 2))[chosen]
    values = np.sin(9 * places).sum(axis=1)
    distances = np.array([[math.dist(a, b) for b in places] for a in places]) / math.sqrt(places.shape[1])
    return Fitness(values, places, Yardstick(lambda some: PointDistances(some, 0.1), floor=-2)), values + 2, distances


def generations(sort, count):
    everyone, fitness, distances = example(sort, 2 * count)
    parents, children = everyone.of_individuals(slice(count)), everyone.of_individuals(slice(count, None))
    return Contest(parents, Settings(), 0), children, fitness, distances


def plain_tournaments(score, count, seed):
    """`score(individual, parents so far)`"""
    rng, parents = seeded(seed), []
    for _ in range(count):
        parents.append(max([below(rng, count) for _ in range(3)], key=lambda rival: round(score(rival, parents), 12)))
    return parents


@each_sort
def test_distances(sort):
    results, _, distances = example(sort, 30)
    assert np.array([results.distances.from_one(i) for i in range(30)]) == pytest.approx(distances)
    assert results.mean_distance == pytest.approx(distances.mean())


def test_the_mean_distance_of_many_is_estimated_closely():
    results, _, distances = example("plane", 400)
    assert results.mean_distance == pytest.approx(distances.mean(), rel=0.03)


@each_sort
@pytest.mark.parametrize(("radius", "scaling"), [(0.05, 1), (0.26, 12), (1, 0.5)])
def test_explicit(sort, radius, scaling):
    results, fitness, distances = example(sort, 600 if sort == "line" else 50)
    wanted = fitness**scaling / np.maximum(0, 1 - distances / radius).sum(axis=1)
    scores = Explicit(radius=radius, scaling=scaling).score(Contest(results, Settings(), 0))
    assert scores / scores.sum() == pytest.approx(wanted / wanted.sum())


@pytest.mark.parametrize("dimensions", [1, 2])
@pytest.mark.parametrize("radius", [1e-6, 0.003, 0.125, 1])
def test_crowds_of_points_in_heaps_and_on_the_edges(dimensions, radius):
    rng = np.random.default_rng(2)
    heaps = rng.integers(3, size=(1200, dimensions)) / 2
    places = np.clip(heaps + rng.normal(0, radius, heaps.shape), 0, 1)
    distances = np.linalg.norm(places[:, None] - places, axis=2) / math.sqrt(dimensions)
    wanted = np.maximum(0, 1 - distances / radius).sum(axis=1)
    assert PointDistances(places, 0.1).crowds(radius) == pytest.approx(wanted, rel=1e-6)


@pytest.mark.parametrize("dimensions", [1, 2])
def test_under_the_least_radius_only_copies_are_neighbours(dimensions):
    places = np.repeat([[0.2], [0.9], [0.2], [1.0]], dimensions, axis=1)
    assert PointDistances(places, 0.1).crowds(1e-300).tolist() == [2, 1, 2, 1]


@each_sort
@pytest.mark.parametrize("radius", [0.01, 0.12, 0.26])
def test_clearing(sort, radius):
    results, fitness, distances = example(sort, 40)
    winners = []
    for individual in sorted(range(40), key=lambda i: -fitness[i]):
        if all(distances[individual, winner] >= radius for winner in winners):
            winners.append(individual)
    clearing, contest = Clearing(radius=radius), Contest(results, Settings(selection="tournament"), 0)
    assert clearing.score(contest) == pytest.approx(np.where(np.isin(range(40), winners), fitness, 0))
    mating = clearing.select(contest, 40, seeded(1))
    assert set(mating.parents) <= set(winners)
    survivors = clearing.survive(contest, results, mating, seeded(1)).tolist()
    assert len(set(survivors)) == 40 and [place for place in survivors if place < 40] == winners[:20]


@each_sort
@pytest.mark.parametrize("count", [2, 30, 31])
def test_crowding(sort, count):
    contest, children, fitness, d = generations(sort, count)
    mating = Crowding().select(contest, count, seeded(2))
    assert sorted(mating.parents) == list(range(count))
    duels = [(mating.parents[-1], 2 * count - 1)] if count % 2 else []
    for pair in range(0, count - 1, 2):
        (a, b), c, e = mating.parents[pair : pair + 2], count + pair, count + pair + 1
        assert mating.mates[pair : pair + 2].tolist() == [b, a]
        duels += [(a, c), (b, e)] if d[a, c] + d[b, e] <= d[a, e] + d[b, c] else [(a, e), (b, c)]
    wanted = [child if fitness[child] >= fitness[parent] else parent for parent, child in sorted(duels)]
    assert Crowding().survive(contest, children, mating, seeded(2)).tolist() == wanted


@each_sort
@pytest.mark.parametrize("window", [1, 7])
def test_restricted(sort, window):
    contest, children, fitness, distances = generations(sort, 30)
    rng, wanted = seeded(3), list(range(30))
    for child in range(30, 60):
        nearest = min([below(rng, 30) for _ in range(window)], key=lambda place: distances[child, place])
        if fitness[child] > fitness[wanted[nearest]]:
            wanted[nearest] = child
    restricted = Restricted(window=window)
    assert (
        restricted.survive(contest, children, restricted.select(contest, 30, seeded(0)), seeded(3)).tolist() == wanted
    )


@pytest.mark.parametrize(
    ("treatment", "pairs"),
    [(Explicit(radius=0.2), 40 * 39 // 2), (Clearing(radius=1), 39), (Crowding(), 80), (Restricted(window=5), 200)],
)
def test_a_slow_distance_is_asked_for_no_more_pairs_than_are_needed(treatment, pairs):
    asked = []

    class Counted(Distances):
        def between(self, these, those):
            asked.extend(these)
            return np.full(len(these), 0.5)

    results = Fitness(np.arange(40.0), np.arange(40), Yardstick(lambda genomes: Counted(len(genomes))))
    mating = treatment.select(contest := Contest(results, Settings(), 0), 40, seeded(1))
    if treatment.KEEPS_PARENTS:
        treatment.survive(contest, results, mating, seeded(1))
    assert len(asked) == pairs


def test_universal_sampling_gives_each_its_due_to_within_one_and_exactly_on_average():
    results, fitness, _ = example("line", 25)
    contest, due = Contest(results, Settings(selection="universal"), 0), 25 * fitness / fitness.sum()
    draws = [Raw().select(contest, 25, seeded(seed)).parents for seed in range(600)]
    counts = np.array([np.bincount(parents, minlength=25) for parents in draws])
    assert (abs(counts - due) < 1).all() and counts.mean(axis=0) == pytest.approx(due, abs=0.08)
    assert len({parents[0] for parents in draws}) > 20  # neighbours in the list become mates


@each_sort
def test_continuous_tournaments_under_explicit(sort):
    results, fitness, distances = example(sort, 40)

    def score(rival, parents):
        return fitness[rival] ** 2 / (1 + np.maximum(0, 1 - distances[rival, parents] / 0.3).sum())

    chosen = Explicit(radius=0.3, scaling=2).select(Contest(results, CONTINUOUS, 0), 40, seeded(4)).parents
    assert chosen.tolist() == plain_tournaments(score, 40, 4)


@pytest.mark.parametrize(("treatment", "raw_part"), [(Shared(), 0), (Ramped(ramp_start=0, ramp_end=10), 0.3)])
def test_continuous_tournaments_under_implicit_sharing(treatment, raw_part):
    hits, fitness, _ = example("weighted hits", 100)
    matrix = hits.matrix()
    spread = np.ptp(matrix @ (hits.weights / matrix.sum(axis=0)))

    def score(rival, parents):
        shared = matrix[rival] @ (hits.weights / (1 + matrix[parents].sum(axis=0))) * (len(parents) + 1) / 100
        return (1 - raw_part) * shared / spread + raw_part * fitness[rival] / np.ptp(fitness)

    chosen = treatment.select(Contest(hits, CONTINUOUS, 3), 100, seeded(5)).parents
    assert chosen.tolist() == plain_tournaments(score, 100, 5)


def test_continuous_tournaments_keep_the_niche_that_plain_ones_lose():
    def losses(selection):
        runs = (niche_tui.run("two-niche", selection=selection, population=50, seed=seed) for seed in range(8))
        return sum(run.summary["surviving"] == 1 for run in runs)

    assert losses("continuous") == 0 and losses("tournament") >= 4


def test_a_scheme_or_a_treatment_that_cannot_act_says_so():
    with pytest.warns(UserWarning, match="Nothing is shared under raw"):
        niche_tui.run("peaks", treatment="raw", selection="continuous", generations=1)
    with pytest.warns(UserWarning, match="selection has no effect under crowding"):
        niche_tui.run("peaks", treatment="crowding", selection="universal", generations=1)
    with pytest.raises(InputError, match=r"crowding does not suit two-niche: .* only a copy"):
        niche_tui.run("two-niche", treatment="crowding")


def test_explicit_solves_mux6_by_default():
    def solves(seed):
        run = evolution("mux6", treatment="explicit", population=100, seed=seed)
        return any(run.step() or run.population.judge().solved for _ in range(100))

    assert sum(map(solves, range(1, 101))) >= 85


@pytest.mark.parametrize("graded", [False, True])
def test_select_parents_favours_the_fit_under_explicit_by_default(graded):
    """Ninety that are much alike and good, and ten that are all different and poor."""
    rng = np.random.default_rng(1)
    errors = rng.random((100, 50)) * (rng.random((100, 50)) < np.repeat([0.05, 0.5], [90, 10])[:, None])
    given = {"errors": errors} if graded else {"hits": errors == 0}
    assert np.mean(niche_tui.select_parents(count=2000, treatment="explicit", seed=1, **given) >= 90) < 0.1
    assert graded or np.mean(niche_tui.select_parents(treatment="explicit", scaling=1, seed=1, **given) >= 90) > 0.5


def test_what_format_1_stored_has_no_scaling():
    session = niche_tui.load(ROOT / "tests/fixtures/programs-format-1.json")
    frames = list(session.timeline.frames())
    assert "explicit" in {frame.treatment for frame in frames[:-1]}
    branch = session.branch(at=len(frames) - 1, generations=len(frames) + 2, output="branch.json")
    assert branch.header.settings["scaling"] == niche_tui.load(Path("branch.json")).header.settings["scaling"] == 1
    assert niche_tui.load(ROOT / "tests/fixtures/comparison-format-1.json").comparison.settings["scaling"] == 1
