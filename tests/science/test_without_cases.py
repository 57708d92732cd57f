"""A kind of problem with one fitness and no cases, which the source knows nothing of."""

import json

import numpy as np
import pytest

import niche_tui
from niche_tui.common import registry
from niche_tui.common.compiled import uniform
from niche_tui.common.errors import InputError
from niche_tui.common.records import Offers, Settings
from niche_tui.measures.distances import Distances
from niche_tui.measures.fitness import Fitness, Yardstick
from niche_tui.measures.niches import Regions
from niche_tui.problems import KINDS
from niche_tui.problems.population import Brood, Cohort, FitnessPopulation, parent_pairs
from niche_tui.problems.problem import Problem


class OnALine(Distances):
    def __init__(self, places):
        super().__init__(len(places))
        self.places = places

    def between(self, these, those):
        return np.abs(self.places[these] - self.places[those])


class ValleySettings(Settings, frozen=True, kw_only=True):
    treatment: str = "explicit"
    population: int = 30
    generations: int = 20


class Valleys(Problem, kw_only=True):
    """The least cost is -7, at 0.25 and at 0.75. There is none below 0.05."""

    SETTINGS = ValleySettings
    OFFERS = Offers(cases=False, lasting_niches=True)

    def minimised(self):
        return True

    def defaults(self):
        return {"radius": None}

    def populate(self, settings, rng):
        return Walkers(settings, rng)


class Walkers(FitnessPopulation):
    def __init__(self, settings, rng):
        super().__init__(settings, rng)
        self.adopt(self.evaluate(np.linspace(0, 1, settings.population)))

    def vary(self, mating, keep_parents):
        steps = np.array([uniform(self.rng) - 0.5 for _ in mating.parents]) / 50
        return Brood((self.cohort.genomes[mating.parents] + steps).clip(0, 1), lambda: parent_pairs(mating.parents))

    def evaluate(self, genomes):
        costs = np.where(genomes < 0.05, np.nan, abs(abs(genomes - 0.5) - 0.25) - 7)
        return Cohort(genomes, Fitness(costs, genomes, Yardstick(OnALine, minimised=True)))

    def describe(self, individual):
        return f"{self.cohort.genomes[individual]:.3f}"

    def regions(self):
        return Regions((self.cohort.genomes > 0.5).astype(int), ["left", "right"])


@pytest.fixture
def valleys(tmp_path):
    KINDS.add("valleys", f"{__name__}:Valleys")
    (tmp_path / "valleys.toml").write_text('kind = "valleys"')
    yield tmp_path / "valleys.toml"
    registry.additions.clear()


def test_frames_give_fitness_in_the_users_units_and_no_errors(valleys, tmp_path):
    run = niche_tui.run(valleys, seed=1, output=tmp_path / "run.json")
    stored = json.loads((tmp_path / "run.json").read_text())
    first = stored["frames"][0]
    places = np.linspace(0, 1, 30)
    costs = abs(abs(places[2:] - 0.5) - 0.25) - 7
    assert (first["best_fitness"], first["median_fitness"]) == pytest.approx((costs.min(), np.median(costs)))
    assert first["mean_distance"] == pytest.approx(abs(places - places[:, None]).mean(), abs=1e-6)
    assert first["invalid"] == 2 and stored["outline"]["minimised"]
    assert not {"best_error", "cover_variance"} & first.keys() and "equilibrium" not in first["niches"][0]
    assert run.timeline.champion_at(20)[1].fitness == min(frame["best_fitness"] for frame in stored["frames"])
    assert stored["settings"]["radius"] == pytest.approx(0.155, abs=0.001)
    assert list(run.branch(at=10).timeline.frames())[-1] == run.timeline[20]


def test_what_needs_cases_is_refused_with_the_reason(valleys):
    with pytest.raises(InputError, match="lexicase does not suit valleys: it needs a result for each of several cases"):
        niche_tui.run(valleys, treatment="lexicase")
    with pytest.raises(InputError, match="sample is a number of cases"):
        niche_tui.run(valleys, sample=3)


@pytest.mark.parametrize(
    ("yardstick", "expected"),
    [
        (Yardstick(OnALine), [0.4, 1, 0, 0.8, 0.8]),
        (Yardstick(OnALine, minimised=True), [1, 0.4, 0, 0.8, 0.8]),
        (Yardstick(OnALine, floor=-4), [1, 9, 0, 4, 4]),
        (Yardstick(OnALine, minimised=True, floor=4), [7, 0, 0, 4, 4]),
    ],
)
def test_fitness_is_from_the_floor_or_else_by_rank(yardstick, expected):
    assert Fitness(np.array([-3, 5, np.nan, 0, 0]), np.zeros(5), yardstick).raw_fitness == pytest.approx(expected)
