"""The generation step: its results never move, and its parts do what they say."""

import json

import numpy as np
import pytest
from running import ROOT, evolution

from niche_tui.common.compiled import below
from niche_tui.engine import checkpoints
from niche_tui.engine.checkpoints import Checkpoints
from niche_tui.problems.bundle import bundled
from niche_tui.problems.population import NOBODY
from niche_tui.treatments.treatment import Mating, Treatment

DIGESTS = json.loads((ROOT / "tests/fixtures/digests.json").read_text())
WITH_VARIATION = ["mux6", "member", "mux6-rules", "seedlings"]


class Pairs(Treatment, frozen=True):
    """Each individual breeds with the next, and the even places keep their parents."""

    KEEPS_PARENTS = True

    def select(self, contest, count, rng):
        below(rng, 2)
        return Mating(np.arange(count), (np.arange(count) + 1) % count)

    def survive(self, contest, children, mating, rng):
        return np.where(mating.parents % 2, mating.parents + len(children), mating.parents)


def stepped(run, generations):
    for _ in range(generations):
        run.step()
    return run


def texts(run):
    return [run.population.describe(i) for i in range(run.settings.population)]


@pytest.mark.parametrize("problem", bundled())
def test_a_seed_gives_the_run_that_it_always_has(problem):
    """If this fails, stored sessions no longer resume."""
    found = {}
    for name in DIGESTS[problem]:
        treatment, selection, *others = name.split()
        settings = dict(other.split("=") for other in others)
        run = evolution(problem, treatment=treatment, selection=selection, population=120, generations=24, **settings)
        found[name] = stepped(run, 24).digest()
    assert found == DIGESTS[problem]


@pytest.mark.parametrize("problem", bundled())
def test_a_copy_goes_on_as_the_original_does_and_leaves_it_alone(problem):
    alone, original = (stepped(evolution(problem, population=80), 5) for _ in range(2))
    same, other = original.copy(), original.copy()
    other.change({"treatment": "raw"})
    for _ in range(60):
        for run in (other, original, same, alone):
            run.step()
    assert original.digest() == same.digest() == alone.digest() != other.digest()
    assert texts(same) == texts(original) == texts(alone)


@pytest.mark.parametrize("problem", ["five-niche", *WITH_VARIATION])
def test_parents_survive_beside_children_of_chosen_mates(problem):
    run = evolution(problem, population=60)
    run._treatment, first, rows = Pairs(), texts(run), run.population.results.matrix()
    stepped(run, 150)  # long enough for programs' dead nodes to be cleared out
    assert texts(run)[::2] == first[::2]
    assert (run.population.results.matrix()[::2] == rows[::2]).all()
    assert (texts(run) != first) == run.problem.OFFERS.variation
    for place, (parent, mate) in enumerate(run.parents().tolist()):
        assert (parent, mate) in [
            (place, NOBODY),
            *([(place, (place + 1) % 60), (NOBODY, NOBODY)] if place % 2 else []),
        ]


def parts(text):
    """A rule's conditions, or every bracketed part and terminal of a program."""
    if text.startswith("IF"):
        return set(text[3:].partition(" THEN")[0].split(" AND "))
    return set(text.replace("(", " ").replace(")", " ").split())


@pytest.mark.parametrize(("problem", "settings"), [("mux11", {"initial_depth": 4}), ("mux11-rules", {"mutation": 0})])
def test_a_crossed_child_has_nothing_that_its_real_parents_lack(problem, settings):
    run = evolution(problem, population=300, crossover=0.6, **settings)
    before = [parts(text) for text in texts(run)]
    run.step()
    pairs, children = run.parents(), [parts(text) for text in texts(run)]
    crossed = [(child, before[a], before[b]) for child, (a, b) in zip(children, pairs, strict=True) if b != NOBODY]
    assert 120 < len(crossed) < 220
    assert np.mean([child <= own for child, own, _ in crossed]) < 0.75
    # A ternary child that ends with too few conditions gets new ones.
    assert np.mean([child <= own | other for child, own, other in crossed]) >= (1 if problem == "mux11" else 0.5)


def test_a_reseeded_rule_has_no_parent():
    assert (stepped(evolution("seedlings", reseeding=1), 1).parents() == NOBODY).all()


def test_checkpoints_stay_within_their_memory_and_spread_over_the_run(monkeypatch):
    monkeypatch.setattr(checkpoints, "FIRST_SPACING", 0)
    run = evolution("two-niche", population=100)
    kept, digests = Checkpoints(4.5 * 100 * run.problem.bytes_per_individual(run.settings)), {}
    for _ in range(30):
        kept.step(run)
        digests[run.generation] = run.digest()
    found = {state.generation: state.digest() for g in range(31) if (state := kept.latest(g))}
    assert 2 <= len(found) <= 4
    assert found.items() <= digests.items()
