"""Clusters by distance, which keep their identity from one generation to the next."""

from typing import NamedTuple

import numpy as np

from niche_tui.common.arrays import Ints
from niche_tui.measures.distances import Distances
from niche_tui.measures.fitness import Fitness
from niche_tui.measures.niches import Regions

LEAST_MEMBERS = 3  # fewer are loners, and get no number
LONER = "loner"


class Clusters(NamedTuple):
    radius: float
    cluster_of: Ints  # (individuals,) places in `numbers`
    numbers: Ints  # (clusters,) each one's lasting number, or 0
    next_number: int

    @classmethod
    def first(cls, fitness: Fitness) -> "Clusters":
        nobody = np.arange(0)
        return cls(cluster_radius(fitness.distances), nobody, nobody, 1).followed(fitness, np.full(len(fitness), -1))

    def followed(self, fitness: Fitness, parents: Ints) -> "Clusters":
        """Those of the next generation, formed best first. `parents` (individuals,) are places in this one, or -1.

        Each takes the number of the cluster that most of its members come from, unless more of those went elsewhere.
        """
        _, cluster_of, sizes = np.unique(
            fitness.distances.leaders(fitness.raw_fitness, self.radius), return_inverse=True, return_counts=True
        )
        inherited = np.append(self.numbers[self.cluster_of], 0)[parents]
        heirs = (inherited > 0) & (sizes[cluster_of] >= LEAST_MEMBERS)
        flows, counts = np.unique(cluster_of[heirs] * self.next_number + inherited[heirs], return_counts=True)
        numbers, taken = np.zeros(len(sizes), np.int64), set()
        for flow in flows[np.argsort(-counts, kind="stable")].tolist():
            cluster, number = divmod(flow, self.next_number)
            if number not in taken and not numbers[cluster]:
                numbers[cluster] = number
                taken.add(number)
        new = np.flatnonzero((numbers == 0) & (sizes >= LEAST_MEMBERS))
        numbers[new[np.argsort(-sizes[new], kind="stable")]] = self.next_number + np.arange(len(new))
        return Clusters(self.radius, cluster_of, numbers, self.next_number + len(new))

    def regions(self) -> Regions:
        ids = [f"cluster {number}" if number else LONER for number in self.numbers.tolist()]
        return Regions(self.cluster_of, ids, ids.__getitem__)


def cluster_radius(first: Distances) -> float:
    """From generation 0's mean distance `d`, as `d * d / 2`.

    Random permutations and trees are nearly as far apart as can be, and one small change moves them a long way. Random
    bits and reals start closer and move less, so they need a radius that is a smaller part of that.
    """
    return max(first.mean() ** 2 / 2, 1e-6)
