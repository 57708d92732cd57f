from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from running import evolution

from niche_tui.common.compiled import seeded
from niche_tui.common.records import Settings
from niche_tui.measures.hits import Hits
from niche_tui.treatments import TREATMENTS
from niche_tui.treatments.treatment import Contest, treatment_of

DRAWS = 40_000


def fitness(hits, settings, generation):
    return treatment_of(settings).score(Contest(hits, settings, generation))


def example(seed, weighted, individuals=9, cases=5):
    rng = np.random.default_rng(seed)
    matrix = (rng.random((individuals, cases)) < 0.45)[rng.integers(individuals, size=individuals)]
    weights = rng.random(cases) + 0.05 if weighted else np.ones(cases)
    return matrix, weights / weights.sum(), Hits.of(matrix, weights if weighted else None)


def plain_raw(matrix, weights):
    return np.array([sum(w for w, hit in zip(weights, row, strict=True) if hit) for row in matrix], float)


def plain_shared(matrix, weights):
    return np.array([sum(weights[c] / matrix[:, c].sum() for c in np.flatnonzero(row)) for row in matrix], float)


def plain_lexicase(matrix, weights):
    """The exact chance of each individual, over every order of the cases."""
    chances = np.zeros(len(matrix))
    for order in permutations(np.flatnonzero(weights)):
        alive, chance, left = np.arange(len(matrix)), 1.0, weights.sum()
        for case in order:
            chance, left = chance * weights[case] / left, left - weights[case]
            alive = alive[matrix[alive, case]] if matrix[alive, case].any() else alive
        chances[alive] += chance / len(alive)
    return chances


def assert_drawn_with(chances, hits, settings):
    parents = treatment_of(settings).select(Contest(hits, settings, 0), DRAWS, seeded(1)).parents
    observed = np.bincount(parents, minlength=len(hits)) / DRAWS
    assert (np.abs(observed - chances) <= 4.5 * np.sqrt(np.abs(chances * (1 - chances)) / DRAWS) + 1e-9).all()


@given(st.integers(0, 9999), st.booleans(), st.integers(1, 300), st.integers(1, 140))
def test_raw_and_shared_scores(seed, weighted, individuals, cases):
    matrix, weights, hits = example(seed, weighted, individuals // 10 + 1, cases)
    assert fitness(hits, Settings(treatment="raw"), 0) == pytest.approx(plain_raw(matrix, weights))
    assert fitness(hits, Settings(treatment="shared"), 0) == pytest.approx(plain_shared(matrix, weights))


@pytest.mark.parametrize(("generation", "raw_part"), [(0, 0), (25, 0), (35, 0.2), (50, 0.5), (75, 1), (100, 1)])
@pytest.mark.parametrize("selection", ["proportionate", "tournament"])
def test_ramped_blends_scaled_scores(generation, raw_part, selection):
    def scaled(scores):
        return scores / scores.mean() if selection == "proportionate" else (scores - scores.min()) / np.ptp(scores)

    matrix, weights, hits = example(3, True)
    wanted = raw_part * scaled(plain_raw(matrix, weights)) + (1 - raw_part) * scaled(plain_shared(matrix, weights))
    found = fitness(hits, Settings(treatment="ramped", selection=selection, generations=100), generation)
    assert scaled(found) == pytest.approx(scaled(wanted))


def test_a_ramp_chosen_in_mid_run_spans_what_remains_and_is_not_restarted():
    run = evolution("two-niche", generations=100)
    for _ in range(20):
        run.step()
    assert run.change({"treatment": "ramped"}).settings == {"ramp_start": 40, "ramp_end": 80}
    run.step()
    assert run.change({"treatment": "ramped"}) is None


@pytest.mark.parametrize("seed", range(4))
def test_proportionate_selection(seed):
    matrix, weights, hits = example(seed, True)
    scores = plain_shared(matrix, weights)
    assert_drawn_with(scores / scores.sum(), hits, Settings(treatment="shared"))


@pytest.mark.parametrize("size", [1, 2, 5])
def test_tournaments_share_ties_evenly(size):
    matrix, _, hits = example(size, False)
    right = matrix.sum(axis=1)
    chances = [((right <= r).mean() ** size - (right < r).mean() ** size) / (right == r).sum() for r in right]
    assert_drawn_with(np.array(chances), hits, Settings(treatment="raw", selection="tournament", tournament_size=size))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("weighted", [False, True])
def test_lexicase(seed, weighted):
    matrix, weights, hits = example(seed, weighted)
    assert_drawn_with(plain_lexicase(matrix, weights), hits, Settings(treatment="lexicase"))


def test_lexicase_among_more_rows_than_fit_in_a_word():
    matrix = np.array([[bit == "1" for bit in f"{row:08b}"] for row in range(256) if row.bit_count() == 4])
    assert_drawn_with(np.full(70, 1 / 70), Hits.of(matrix), Settings(treatment="lexicase"))


def test_lexicase_ignores_cases_without_weight():
    matrix, weights = np.array([[1, 1, 0], [0, 1, 1], [0, 0, 1], [1, 0, 0]], bool), np.array([0.0, 3.0, 1.0])
    assert_drawn_with(plain_lexicase(matrix, weights), Hits.of(matrix, weights), Settings(treatment="lexicase"))


@pytest.mark.parametrize("treatment", [name for name, kind in TREATMENTS.items() if not kind.KEEPS_PARENTS])
@pytest.mark.parametrize("selection", ["proportionate", "tournament", "universal", "continuous"])
@pytest.mark.parametrize("right", [False, True])
def test_equals_are_drawn_equally(treatment, selection, right):
    settings = Settings(treatment=treatment, selection=selection)
    assert_drawn_with(np.full(4, 0.25), Hits.of(np.full((4, 3), right)), settings)
