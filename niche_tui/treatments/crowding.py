"""Deterministic crowding (Mahfoud, 1992)."""

import numpy as np

from niche_tui.common.arrays import Ints
from niche_tui.common.compiled import Rng
from niche_tui.measures.results import Results
from niche_tui.treatments.selection import shuffled
from niche_tui.treatments.treatment import Contest, Mating, Treatment


class Crowding(Treatment, frozen=True):
    SUMMARY = "Random pairs breed, and each child replaces the nearer parent if it is no worse."
    KEEPS_NICHES = True
    KEEPS_PARENTS = True

    def select(self, contest: Contest, count: int, rng: Rng) -> Mating:
        """Children 0 and 1 are of one pair, and so on. An odd one out is crossed with the first."""
        parents = shuffled(np.arange(count), rng)
        return Mating(parents, parents[(np.arange(count) ^ 1) % count])

    def survive(self, contest: Contest, children: Results, mating: Mating, rng: Rng) -> Ints:
        assert mating.mates is not None
        everyone, count = contest.results.followed_by(children), len(children)
        distances, fitness = everyone.distances, everyone.raw_fitness
        young, paired = count + np.arange(count), slice(count // 2 * 2)
        straight, crossed = (
            distances.between(young[paired], elders[paired]).reshape(-1, 2).sum(axis=1)
            for elders in (mating.parents, mating.mates)
        )
        rivals = mating.parents.copy()
        rivals[paired] = np.where(np.repeat(crossed < straight, 2), mating.mates[paired], mating.parents[paired])
        survivors = np.empty(count, np.int64)
        survivors[rivals] = np.where(fitness[young] >= fitness[rivals], young, rivals)
        return survivors
