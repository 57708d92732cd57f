"""How far apart individuals are, from 0 to 1. The treatments that work by distance ask for nothing else."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from niche_tui.common.arrays import Floats, Ints

LEAST_RADIUS = 1e-6


class Distances(ABC):
    """Those among some individuals. A subclass gives `between`, and may give faster forms of the rest."""

    SAMPLE = 2000  # about how many pairs an estimate is taken from

    def __init__(self, count: int) -> None:
        self.count = count

    @abstractmethod
    def between(self, these: Ints, those: Ints) -> Floats:
        """(pairs,) from each of `these` to the one at the same place in `those`."""

    def from_one(self, individual: int, others: Ints | None = None) -> Floats:
        """To each of the others, by default everyone."""
        others = np.arange(self.count) if others is None else others
        return self.between(np.full(len(others), individual), others)

    @cached_property
    def distinct(self) -> tuple[Ints, Ints]:
        """The first of each set of known copies, and for each individual the number of its set."""
        return np.arange(self.count), np.arange(self.count)

    def crowds(self, radius: float, copies: Floats | None = None) -> Floats:
        """(individuals,) the sum of `max(0, 1 - distance / radius)` over everyone, itself included."""
        first, number = self.distinct
        sizes = np.bincount(number, copies).astype(float)
        return self._crowds_of(first, sizes, radius)[number]

    def _crowds_of(self, first: Ints, sizes: Floats, radius: float) -> Floats:
        """Among the distinct individuals. Each pair is measured once."""
        crowds = sizes.copy()
        for place in range(1, len(first)):
            near = nearness(self.from_one(first[place], first[:place]), radius)
            crowds[place] += (near * sizes[:place]).sum()
            crowds[:place] += near * sizes[place]
        return crowds

    def leaders(self, fitness: Floats, radius: float) -> Ints:
        """(individuals,) whom each follows. Best first, each that is still free leads the free ones in its radius."""
        first, number = self.distinct
        leader_of = np.empty(self.count, np.int64)
        free = first[np.argsort(-fitness[first], kind="stable")]
        while len(free):
            leader, free = free[0], free[1:]
            near = self.from_one(leader, free) < radius
            leader_of[leader] = leader_of[free[near]] = leader
            free = free[~near]
        return leader_of[first[number]]

    @cached_property
    def _sample(self) -> Floats:
        """Pairs of different individuals: all of them if they are few, or else some that are evenly spread."""
        count = self.count
        if count * (count - 1) // 2 <= self.SAMPLE:
            return self.between(*np.triu_indices(count, 1))
        turns = np.arange(self.SAMPLE)
        these = turns * count // self.SAMPLE
        steps = 1 + (turns * 0.6180339887498949 % 1 * (count - 1)).astype(np.int64)
        return self.between(these, (these + steps) % count)

    def mean(self) -> float:
        """Between two individuals drawn at random, who may be the same one."""
        return float(self._sample.mean()) * (1 - 1 / self.count) if self.count > 1 else 0.0

    def natural_radius(self) -> float:
        """Half the median distance between individuals that differ, to three figures."""
        apart = self._sample[self._sample > 0]
        return max(float(f"{np.median(apart) / 2:.3g}"), LEAST_RADIUS) if len(apart) else 0.25


def nearness(distances: Floats, radius: float) -> Floats:
    """Goldberg and Richardson's triangular sharing function."""
    return np.maximum(0, 1 - distances / radius)
