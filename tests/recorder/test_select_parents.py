"""The treatments, as an outside loop calls them."""

import numpy as np
import pytest

from niche_tui import select_parents
from niche_tui.common.compiled import seeded
from niche_tui.engine.evolution import Evolution
from niche_tui.problems.files import load_problem
from niche_tui.problems.settings import settle
from niche_tui.treatments import TREATMENTS
from niche_tui.treatments.treatment import Contest, treatment_of

HITS = [[1, 1, 0], [1, 1, 0], [1, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize(("treatment", "share"), [("raw", 1 / 7), ("shared", 1 / 3), ("lexicase", 1 / 3)])
def test_the_lone_specialist_is_drawn_as_often_as_theory_says(treatment, share):
    assert np.mean(select_parents(HITS, 20_000, treatment, seed=1) == 3) == pytest.approx(share, abs=0.015)


@pytest.mark.filterwarnings("ignore:The setting")
@pytest.mark.parametrize("treatment", [name for name, kind in TREATMENTS.items() if not kind.KEEPS_PARENTS])
def test_it_draws_what_the_engine_draws(treatment):
    problem, chosen = (
        load_problem("mux6"),
        {"selection": "tournament", "tournament_size": np.int64(3), "generations": 10},
    )
    settings = settle(problem, {"treatment": treatment, "seed": 0, "tournament_size": 3, "generations": 10})
    hits = Evolution(problem, settings).population.results
    ours = select_parents(errors=~hits.matrix(), tolerance=0, treatment=treatment, seed=9, generation=5, **chosen)
    assert (
        ours.tolist()
        == treatment_of(settings).select(Contest(hits, settings, 5), len(hits), seeded(9)).parents.tolist()
    )


def test_without_a_seed_each_call_draws_afresh():
    assert select_parents(HITS, 100).tolist() != select_parents(HITS, 100).tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"treatment": "sharde"}, "Did you mean 'shared'"),
        ({"tournament": 3}, "Did you mean 'tournament_size'"),
        ({"treatment": "ramped"}, "needs generation"),
        ({"count": -1}, "0 or more"),
        ({"count": 4 / 2}, "count= needs a whole number"),
    ],
)
def test_a_wrong_argument_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        select_parents(HITS, **arguments)


@pytest.mark.filterwarnings("error")
def test_a_tournament_size_asks_for_tournaments():
    assert np.mean(select_parents(HITS, 20_000, "raw", tournament_size=2, seed=1) == 3) == pytest.approx(
        1 / 16, abs=0.01
    )


@pytest.mark.parametrize(
    ("arguments", "idle"),
    [
        ({"selection": "proportionate", "tournament_size": 3}, "tournament_size"),
        ({"treatment": "lexicase", "selection": "tournament"}, "selection"),
        ({"radius": 0.1}, "radius"),
        ({"population": 10}, "population"),
        ({"generations": 10}, "generations"),
    ],
)
def test_a_setting_without_effect_is_reported(arguments, idle):
    with pytest.warns(UserWarning, match=f"{idle} has no effect"):
        select_parents(HITS, **arguments)
