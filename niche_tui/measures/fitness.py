"""Results where there is one fitness and no cases."""

import zlib
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from niche_tui.common.arrays import Floats, Ints
from niche_tui.measures.distances import Distances
from niche_tui.measures.results import Results


class Yardstick(NamedTuple):
    """How a problem's fitness is to be read, and how its genomes are compared."""

    distances: Callable[[NDArray[Any]], Distances]  # among these genomes
    minimised: bool = False
    floor: float | None = None  # the worst that fitness can be, if that is known


class Fitness(Results):
    """`values` (individuals,) are in the user's units. NaN and infinity of either sign are the worst."""

    def __init__(self, values: Floats, genomes: NDArray[Any], yardstick: Yardstick) -> None:
        self.valid = np.isfinite(values)
        self.values = np.where(self.valid, values, np.nan)
        self.genomes, self.yardstick = genomes, yardstick

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def errors(self) -> Floats:
        """The values, turned so that less is better. They may be negative."""
        return np.where(self.valid, self.values if self.yardstick.minimised else -self.values, np.finfo(float).max)

    @cached_property
    def raw_fitness(self) -> Floats:
        """Measured from the floor, or without one, the share of the population that is no better."""
        if (floor := self.yardstick.floor) is None:
            fitness = 1 - np.searchsorted(np.sort(self.errors), self.errors) / len(self)
        else:
            fitness = np.maximum(floor - self.values if self.yardstick.minimised else self.values - floor, 0)
        return np.where(self.valid, fitness, 0.0)

    @cached_property
    def best(self) -> int:
        return int(self.errors.argmin())

    @property
    def best_value(self) -> float | None:
        return float(self.values[self.best]) if self.valid[self.best] else None

    @property
    def median_value(self) -> float | None:
        """Of those that have one."""
        return 2 * float(np.median(self.values[self.valid] / 2)) if self.valid.any() else None

    @cached_property
    def distances(self) -> Distances:
        return self.yardstick.distances(self.genomes)

    @property
    def mean_distance(self) -> float:
        return self.distances.mean()

    def of_individuals(self, individuals: Ints | slice) -> Self:
        return type(self)(self.values[individuals], self.genomes[individuals], self.yardstick)

    def followed_by(self, others: Self) -> Self:
        values, genomes = np.concatenate([self.values, others.values]), np.concatenate([self.genomes, others.genomes])
        return type(self)(values, genomes, self.yardstick)

    def checksum(self, start: int) -> int:
        return zlib.crc32(self.values.data, start)
