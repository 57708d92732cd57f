"""Graded errors, against plain Python."""

import math
import random
from itertools import permutations
from statistics import median

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from running import evolution, stored

import niche_tui
from niche_tui import Recorder, select_parents
from niche_tui.charts.scene import Scene
from niche_tui.common.records import Settings
from niche_tui.measures.graded import GradedErrors
from niche_tui.measures.niches import Niches
from niche_tui.treatments.shared import Shared
from niche_tui.treatments.treatment import Contest

DRAWS = 40_000
CHOOSERS = [
    ("raw", {}),
    ("raw", {"tournament_size": 3}),
    ("shared", {}),
    ("shared", {"tournament_size": 3}),
    ("lexicase", {}),
]


def example(seed, individuals=8, cases=4, whole=False):
    rng = np.random.default_rng(seed)
    errors = rng.integers(0, 6, (individuals, cases)) * 1.0 if whole else rng.lognormal(0, 2, (individuals, cases))
    return errors[rng.integers(individuals, size=individuals)]


def plain_rewards(errors):
    wrong = [abs(error) for error in errors.flat if error and math.isfinite(error)]
    if len(set(wrong)) < 2:
        return (errors == 0) * 1.0
    scale = 4 * median(wrong)
    return np.array([[math.exp(-abs(e) / scale) if math.isfinite(e) else 0 for e in row] for row in errors])


def plain_epsilon(column):
    finite = [error for error in column if math.isfinite(error)] or [0]
    return median(abs(error - median(finite)) for error in finite)


def survivors(errors, order, epsilons):
    alive = list(range(len(errors)))
    for case in order:
        best = min(errors[i, case] for i in alive)
        alive = [i for i in alive if errors[i, case] <= (best + epsilons[case]) * (1 + 1e-12)]
    return alive


def shares(errors, treatment, draws=DRAWS, **settings):
    chosen = select_parents(errors=errors, count=draws, treatment=treatment, seed=1, **settings)
    return np.bincount(chosen, minlength=len(errors)) / draws


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("epsilon", [None, 0, 1])
def test_epsilon_lexicase_draws_with_the_exact_probabilities(seed, whole, epsilon):
    errors = example(seed, 7 + seed % 2, whole=whole)
    if seed > 3:
        errors[seed, 1], errors[0, 2:] = np.inf, np.inf
    epsilons = [plain_epsilon(column) if epsilon is None else epsilon for column in errors.T]
    chances = np.zeros(len(errors))
    for order in permutations(range(4)):
        alive = survivors(errors, order, epsilons)
        chances[alive] += 1 / len(alive) / 24
    found = shares(errors, "lexicase", **({} if epsilon is None else {"epsilon": epsilon}))
    assert (np.abs(found - chances) <= 4.5 * np.sqrt(np.abs(chances * (1 - chances)) / DRAWS) + 1e-9).all()


def test_epsilon_lexicase_agrees_with_a_plain_one_on_a_larger_matrix():
    errors, rng = example(0, 40, 30), random.Random(0)
    epsilons = [plain_epsilon(column) for column in errors.T]
    plain = [rng.choice(survivors(errors, rng.sample(range(30), 30), epsilons)) for _ in range(4000)]
    assert shares(errors, "lexicase") == pytest.approx(np.bincount(plain, minlength=40) / 4000, abs=0.015)


@given(st.integers(0, 999), st.integers(1, 40), st.integers(1, 50), st.booleans(), st.sampled_from(["f4", "f8"]))
def test_rewards_cover_and_shared_fitness(seed, individuals, cases, whole, precision):
    errors = example(seed, individuals, cases, whole).astype(precision)
    errors[0, 0] = np.inf
    graded, rewards = GradedErrors(errors), plain_rewards(errors.astype(float))
    assert graded.matrix() == pytest.approx(rewards, abs=1e-6)
    assert graded.cover == pytest.approx(rewards.mean(axis=0), abs=1e-6)
    assert graded.mean_distance == pytest.approx(np.abs(rewards[:, None] - rewards).mean(), abs=1e-6)
    if whole:  # or the plain rewards of a hard case could all round to 0
        wanted = (rewards / np.maximum(rewards.sum(axis=0), 1e-300)).mean(axis=1)
        assert Shared().score(Contest(graded, Settings(), 0)) == pytest.approx(wanted, abs=1e-6)


@given(st.integers(0, 999), st.integers(2, 120), st.integers(1, 60), st.booleans())
def test_the_equilibrium_meets_the_certificate(seed, individuals, cases, whole):
    graded = GradedErrors.of(example(seed, individuals, cases, whole))
    niches = Niches.of(graded)
    rewards, resting = graded.matrix()[graded.distinct[0]], niches.equilibrium.shares
    paying = rewards.any(axis=0)
    if paying.any():
        gains = (rewards[:, paying] / (resting @ rewards[:, paying])).mean(axis=1)
        assert gains.max() < 1 + 1e-8 and gains[resting > 0].min() > 1 - 1e-8


@pytest.mark.parametrize(("treatment", "settings"), CHOOSERS)
@pytest.mark.parametrize("whole", [False, True])
def test_the_unit_changes_no_choice(treatment, settings, whole):
    errors = example(1, 200, 60, whole)
    found = [shares(errors * unit, treatment, 2000, **settings).tolist() for unit in (1, 0.1, -7e-30, 3e40)]
    assert found[1:] == found[:1] * 3


@pytest.mark.parametrize(("treatment", "settings"), CHOOSERS)
@pytest.mark.parametrize("penalty", [1e30, np.inf, np.nan])
def test_a_penalty_on_one_case_for_everyone_upsets_nothing(treatment, settings, penalty):
    errors = example(2, 10, 40)
    penalised = np.column_stack([errors, np.full(10, penalty)])
    assert shares(penalised, treatment, **settings) == pytest.approx(shares(errors, treatment, **settings), abs=0.015)


def test_an_individual_that_is_worse_everywhere_is_drawn_less():
    errors = [[0.01, 0.02, 0.01], [50, 70, 90], [900, 800, 700], [np.nan] * 3]
    for treatment, settings in CHOOSERS:
        first, second, third, invalid = shares(errors, treatment, **settings)
        assert first > second - 0.01 and second > third >= invalid - 0.001
    assert shares(errors[:3], "lexicase")[2] == 0


def test_errors_of_0_and_1_are_hits():
    errors = (example(3, 30, 20) > 1) * 5.0
    with Recorder("graded.json") as graded, Recorder("hits.json") as hits:
        one, other = graded.log(errors=errors), hits.log(errors == 0)
    assert (one.cover, one.equilibrium_cover, one.guilds) == (other.cover, other.equilibrium_cover, other.guilds)
    assert one.best_error == pytest.approx(5 * other.best_error)


def test_wild_and_near_perfect_individuals_leave_the_picture_alone():
    errors = np.random.default_rng(0).random((100, 24)) * 10
    wild = errors.copy()
    wild[0], wild[1], wild[2], wild[3, 0] = 1e-12, 1e308, np.nan, -np.inf
    with Recorder("run.json") as recorder:
        usual, upset = recorder.log(errors=errors), recorder.log(errors=wild)
        recorder.log(errors=np.full((2, 24), np.nan))
    assert upset.cover == pytest.approx(usual.cover, abs=0.03)
    assert (upset.best_error, upset.invalid) == (pytest.approx(1e-12), 1)
    assert upset.median_error == pytest.approx(usual.median_error, rel=0.02)
    assert (stored("run.json")["summary"]["best_error"], stored("run.json")["summary"]["solved_at"]) == (
        pytest.approx(1e-12),
        None,
    )


def test_a_tolerance_metrics_and_lost_cases_are_recorded():
    with Recorder("run.json", cases=["a", "b"]) as recorder:
        recorder.log(errors=[[0.1, 3]], tolerance=0.5)
        recorder.log(errors=[[0.1, 3]], tolerance=0.5, metrics={"test": np.float32(2), "=1+1": np.nan})
        recorder.log(errors=[[0.1, 3]], tolerance=[0, 4], metrics={"test": -1})
    frames = stored("run.json")["frames"]
    assert [(frame.get("tolerance"), frame["lost"]) for frame in frames] == [
        (0.5, ["b"]),
        (None, ["b"]),
        ([0, 4], ["a"]),
    ]
    assert niche_tui.load("run.json").table()["test"].tolist()[1:] == [2, -1]


def test_a_sample_of_one_case_decides_every_draw():
    errors = np.ones((6, 6)) - np.eye(6)
    winners = [set(select_parents(errors=errors, treatment="lexicase", sample=1, seed=seed)) for seed in range(60)]
    assert {len(each) for each in winners} == {1} and set.union(*winners) == set(range(6))


@pytest.mark.parametrize("problem", ["five-niche", "two-niche", "mux6", "member", "mux6-rules", "seedlings"])
def test_every_kind_can_select_on_a_sample_and_still_branch_exactly(problem):
    assert evolution(problem, sample=2, population=40).population.seen.cases == 2
    small = {"sample": 2, "seed": 1, "population": 40, "generations": 12}
    straight = niche_tui.run(problem, switches={5: "lexicase"}, **small)
    assert straight.branch(at=5).table().equals(straight.table())
    assert niche_tui.run(problem, **small).branch(5, "lexicase").table().equals(straight.table())


def test_rewards_are_right_to_the_last_digit_or_so():
    errors = np.concatenate([[0, 1e-300, 229.9], np.random.default_rng(1).uniform(0, 229, 2000)])
    rewards = GradedErrors(np.array([[*errors, 230, 1e290, np.inf]]), 1.0).rewards[0]
    assert rewards.tolist() == pytest.approx([*map(math.exp, -errors), 0, 0, 0], rel=5e-16, abs=0)
    assert rewards[0] == 1


def test_a_generation_without_a_finite_error_is_given_no_figure_for_it():
    with Recorder("run.json") as recorder:
        for errors in [[900, 1000], [950, 990]], [None, None], [[800, 700], [950, 990]]:
            recorder.log(errors=errors)
    run = niche_tui.load("run.json")
    assert run.table()["best_error"].tolist() == pytest.approx([950, math.nan, 750], nan_ok=True)
    scene = Scene(run.timeline, 1, (0, 2))
    assert scene.samples["median_error"].tolist() == pytest.approx([960, math.nan, 860], nan_ok=True)
    assert scene.error_text(scene.frame.best_error) == "none"
