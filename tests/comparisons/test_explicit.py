import json
from pathlib import Path

import numpy as np
import pytest

from niche_tui.common.records import Settings
from niche_tui.measures.hits import Hits
from niche_tui.treatments import explicit
from niche_tui.treatments.treatment import Contest


def by_definition(matrix, weights, radius):
    weights = weights / weights.sum()
    distances = (matrix[:, None] != matrix[None]) @ weights
    return matrix @ weights / np.maximum(0, 1 - distances / radius).sum(axis=1)


@pytest.mark.parametrize(("individuals", "cases"), [(2, 1), (60, 5), (40, 64), (400, 130)])
@pytest.mark.parametrize("radius", [0.05, 0.25, 1.0])
@pytest.mark.parametrize("weighted", [False, True])
def test_scores_follow_the_definition(individuals, cases, radius, weighted):
    rng = np.random.default_rng(cases)
    matrix = (rng.random(cases) < 0.7) ^ (rng.random((individuals, cases)) < 0.1)
    weights = rng.integers(1, 9, cases).astype(float) if weighted else None
    scores = explicit.Explicit(radius=radius).score(Contest(Hits.of(matrix, weights), Settings(), 0))
    assert scores == pytest.approx(by_definition(matrix, np.ones(cases) if weights is None else weights, radius))


def test_a_row_with_copies_counts_as_that_many_individuals():
    matrix, weights = np.array([[1, 1, 0], [0, 1, 1], [1, 1, 0], [0, 0, 1]], bool), np.array([4.0, 2, 1])
    copies = np.array([3, 5, 2, 0])
    mixture = Hits.of(matrix, weights).of_individuals(slice(None), copies.astype(float))
    scores = explicit.Explicit(radius=0.9).score(Contest(mixture, Settings(), 0))
    assert np.repeat(scores, copies) == pytest.approx(by_definition(np.repeat(matrix, copies, axis=0), weights, 0.9))
    assert np.isfinite(explicit.Explicit(radius=0.01).score(Contest(mixture, Settings(), 0))).all()


def test_a_run_can_switch_to_it_and_distant_species_settle_in_proportion_to_raw_fitness(command):
    arguments = "-t", "raw", "--switch", "1:explicit", "-p", 5000, "-g", 10, "--seed", 1, "--json", "-o", "run.json"
    assert command("run", "two-niche", *arguments)[0] == 0
    largest = json.loads(Path("run.json").read_text())["frames"][-1]["niches"][0]
    assert (largest["id"], largest["expected"]) == ("A", pytest.approx(2 / 3))
    assert largest["share"] == pytest.approx(2 / 3, abs=0.03)
