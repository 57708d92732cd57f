"""A population of points, varied by simulated binary crossover and Gaussian mutation."""

from functools import partial

import numpy as np

from niche_tui.common.arrays import Bools, Floats, Ints
from niche_tui.common.compiled import Rng, kernel, uniform
from niche_tui.common.records import MAX_POINTS, Frame, peak_id
from niche_tui.measures.fitness import Fitness, Yardstick
from niche_tui.measures.niches import Regions
from niche_tui.measures.outcome import Verdict
from niche_tui.problems.landscapes.equilibrium import sharing_on
from niche_tui.problems.landscapes.points import PointDistances, packed
from niche_tui.problems.landscapes.problem import LandscapeSettings
from niche_tui.problems.landscapes.terrain import Terrain
from niche_tui.problems.population import NOBODY, Brood, Cohort, FitnessPopulation, parent_pairs
from niche_tui.treatments.explicit import Explicit
from niche_tui.treatments.treatment import Mating, treatment_of


class LandscapePopulation(FitnessPopulation):
    """A genome is a place: from 0 to 1 along each variable's range."""

    def __init__(self, terrain: Terrain, settings: LandscapeSettings, rng: Rng) -> None:
        super().__init__(settings, rng)
        self._terrain, survey = terrain, terrain.survey
        self._yardstick = Yardstick(partial(PointDistances, radius=terrain.radius), floor=survey.floor)
        self._ids = [peak_id(peak) for peak in range(len(survey.heights))]
        places = np.empty((settings.population, terrain.dimensions))
        _scatter(places.ravel(), rng)
        self.adopt(self.evaluate(places))

    def vary(self, mating: Mating, keep_parents: bool) -> Brood:
        """By default a child's mate is the parent before."""
        settings, places = self.settings, self.cohort.genomes
        children = places[mating.parents]
        mates = np.roll(mating.parents, 1) if mating.mates is None else mating.mates.copy()
        _vary(places, mates, settings.crossover, settings.mutation, settings.step, self.rng, children)
        return Brood(children, lambda: parent_pairs(mating.parents, mates))

    def evaluate(self, genomes: Floats) -> Cohort[Fitness]:
        fitness = Fitness(self._terrain.heights(genomes), genomes, self._yardstick)
        return Cohort(genomes, fitness, {"basins": np.where(fitness.valid, self._terrain.basins_of(genomes), -1)})

    def describe(self, individual: int) -> str:
        return self._terrain.text(self.cohort.genomes[individual])

    def _reached(self, levels: Floats) -> Bools:
        """(peaks,) whether anyone in each one's basin is at its level or above."""
        basins = self.cohort.extras["basins"]
        return np.bincount(basins[(self.results.values >= levels[basins]) & (basins >= 0)], minlength=len(levels)) > 0

    def judge(self) -> Verdict:
        return Verdict(
            best_fitness=self.results.best_value, peaks_held=int(self._reached(self._terrain.thresholds).sum())
        )

    def regions(self) -> Regions:
        """The equilibrium predicts only a run whose parents are in proportion to explicitly shared fitness, and that
        has found every peak with a share."""
        explicit = treatment_of(self.settings, "explicit")
        assert isinstance(explicit, Explicit)
        sharing = sharing_on(self._terrain, explicit.reach(self.results), explicit.scaling)
        regions = Regions(self.cohort.extras["basins"], self._ids, self._label, sharing.shares)
        in_force = treatment_of(self.settings) == explicit and not self.settings.in_tournaments
        halfway = (self._terrain.survey.heights + self._terrain.survey.floor) / 2
        found = self._reached(halfway)[sharing.shares * len(self.results) >= 1].all()
        regions.predicted = bool(sharing.exact and in_force and found)
        return regions

    def _label(self, peak: int) -> str:
        return self._terrain.text(self._terrain.survey.places[peak], 3)

    def annotate(self, frame: Frame) -> None:
        """Of a large population the frame gets a sample, with the best of each listed peak in it."""
        places, basins = self.cohort.genomes, self.cohort.extras["basins"]
        held, best = self._reached(self._terrain.thresholds), []
        for niche in frame.niches:
            peak = self._ids.index(niche.id)
            niche.held = bool(held[peak])
            if len(members := np.flatnonzero(basins == peak)):
                best.append(members[self.results.errors[members].argmin()])
        if len(places) > MAX_POINTS:
            spread = np.linspace(0, len(places) - 1, MAX_POINTS - len(best)).astype(np.int64)
            places = places[[*best, *np.argsort(basins, kind="stable")[spread]]]
        frame.points = packed(places)


@kernel
def _scatter(values: Floats, rng: Rng) -> None:
    for i in range(len(values)):
        values[i] = uniform(rng)


@kernel
def _vary(
    places: Floats, mates: Ints, crossover: float, mutation: float, step: float, rng: Rng, children: Floats
) -> None:
    """`children` start as copies of their parents, and `mates` end as NOBODY for those that were not crossed."""
    for i in range(len(children)):
        if uniform(rng) >= crossover:
            mates[i] = NOBODY
        for axis in range(children.shape[1]):
            value = children[i, axis]
            if mates[i] != NOBODY:
                # Deb and Agrawal's spread, with a distribution index of 15: a sixteenth root.
                draw = uniform(rng)
                spread = np.sqrt(np.sqrt(np.sqrt(np.sqrt(2 * draw if draw < 0.5 else 0.5 / (1 - draw)))))
                value += (1 - spread) / 2 * (places[mates[i], axis] - value)
            if uniform(rng) < mutation:
                normal = -6.0  # twelve uniform draws are nearly normal, and need no function that varies by processor
                for _ in range(12):
                    normal += uniform(rng)
                value += step * normal
            children[i, axis] = min(max(value, 0.0), 1.0)
