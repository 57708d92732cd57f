"""Explicit fitness sharing (Goldberg and Richardson, 1987)."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from niche_tui.common.arithmetic import power
from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import Rng
from niche_tui.common.records import Offers, Values
from niche_tui.measures.distances import nearness
from niche_tui.measures.results import Results
from niche_tui.treatments.selection import draw_places
from niche_tui.treatments.treatment import Contest, WithinRadius


class Explicit(WithinRadius, frozen=True, kw_only=True):
    SUMMARY = "Raw fitness, divided among the neighbours within a radius."
    KEEPS_NICHES = True
    SHARES = True
    RADIUS_ON_HITS = 0.25

    scaling: Annotated[float, Meta(gt=0, le=1000)] = 1.0  # the power that fitness is raised to before it is shared

    @classmethod
    def defaults(cls, offers: Offers) -> Values:
        """Crowds vary far more than fitness does, so where one individual is the answer, fitness needs the help."""
        if offers.team:
            return {}
        if offers.cases and not offers.graded:
            return {"scaling": 12.0}
        return {"scaling": 4.0}

    def score(self, contest: Contest) -> Floats:
        results = contest.results
        crowds = results.distances.crowds(self.reach(results), results.copies)
        # The floor only keeps the score finite for a row with no copies and no neighbours.
        return np.asarray(self._scaled(results) / np.maximum(crowds, 1e-200))

    def select_continuously(self, contest: Contest, count: int, rng: Rng) -> Ints:
        results = contest.results
        fitness, distances, radius = self._scaled(results), results.distances, self.reach(results)
        first, number = distances.distinct
        crowds, parents = np.ones(len(first)), np.empty(count, np.int64)
        for parent in range(count):
            rivals = draw_places(contest.settings.tournament_size, len(results), rng)
            parents[parent] = winner = rivals[(fitness[rivals] / crowds[number[rivals]]).argmax()]
            crowds += nearness(distances.from_one(winner, first), radius)
        return parents

    def _scaled(self, results: Results) -> Floats:
        fitness = results.raw_fitness
        if self.scaling == 1 or not fitness.any():
            return fitness
        with np.errstate(all="ignore"):
            return power(fitness / fitness.max(), self.scaling)
