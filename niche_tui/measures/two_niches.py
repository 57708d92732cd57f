"""Two niches under sharing and proportionate selection (Horn and Goldberg 1996, with their equation numbers)."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from niche_tui.common.arrays import Floats
from niche_tui.common.records import MAX_POPULATION

EXACT_LIMIT = 1000
"""The largest population for the exact chain, whose times reach 2^(N - 1) and must fit in a float."""


@dataclass(frozen=True)
class TwoNicheModel:
    """Species A and B cover resources fA and fB, fAB of them in common."""

    ratio: float  # fA / fB
    overlap: float  # fAB / fA

    @property
    def _only_a(self) -> float:
        return max(0.0, 1 - self.overlap)

    @property
    def _only_b(self) -> float:
        return max(0.0, 1 / self.ratio - self.overlap)

    @property
    def equilibrium(self) -> float | None:
        """A's share (7). Identical species only drift, and have none."""
        private = self._only_a + self._only_b
        return self._only_a / private if private else None

    @property
    def beta(self) -> float:
        """The part of the distance to equilibrium that is left after each generation (16)."""
        return self.overlap / (self._only_a + self._only_b + self.overlap)

    @property
    def regime(self) -> Literal["drift", "complete overlap", "no overlap", "partial overlap"]:
        if not (self._only_a and self._only_b):
            return "complete overlap" if self._only_a or self._only_b else "drift"
        return "partial overlap" if self.overlap else "no overlap"

    def path(self, start: float, generations: Floats) -> Floats:
        """A's expected share (16)."""
        resting = self.equilibrium or 0.0
        return resting - (resting - start) * self.beta**generations

    def convergence_time(self, population: int) -> float | None:
        """From one copy of A to within one individual of the equilibrium (18).

        The equation has no value if the equilibrium holds one copy or fewer, nor with no overlap, which takes one step.
        """
        copies = (self.equilibrium or 0.0) * population
        if copies <= 1 or not 0 < self.beta < 1:
            return None
        return max(0.0, -math.log(copies - 1) / math.log(self.beta))

    def spread(self, population: int) -> float | None:
        """The standard deviation of A's share around the equilibrium."""
        if (share := self.equilibrium) is None:
            return None
        return math.sqrt(share * (1 - share) / (population * (1 - self.beta**2 * (1 - 1 / population))))

    def log10_extinction_time_approx(self, population: int) -> float:
        """Equation 14. It needs an equilibrium; for drift this is the diffusion limit, 2 N ln 2."""
        if (share := self.equilibrium) is None:
            return math.log10(2 * population * math.log(2))
        return abs(float(np.logaddexp(xlogy(population, share), xlog1py(population, -share))) / math.log(10))

    def log10_extinction_time(self, population: int) -> float:
        """The mean time until a species is lost, from an even split. Exact up to `EXACT_LIMIT`, approximate above."""
        if population <= EXACT_LIMIT:
            return _log10_absorption_time((self.equilibrium or 0.0) * (1 - self.beta), self.beta, population)
        if self.regime != "complete overlap" or self.beta == 1:
            return self.log10_extinction_time_approx(population)
        # Equation 14 would say one generation. In truth the loser shrinks by beta a generation, or faster by drift.
        shrinking = math.log(EXACT_LIMIT / population) / math.log(self.beta)
        drifting = 2 * (population - EXACT_LIMIT) * math.log(2)
        return math.log10(10 ** self.log10_extinction_time(EXACT_LIMIT) + min(shrinking, drifting))

    def smallest_population(self, generations: int) -> int | None:
        """The least whose mean extinction time is this long, if any that can be run is enough."""

        def enough(population: int) -> bool:
            return self.log10_extinction_time(population) >= math.log10(generations) - 1e-12

        low = 2
        for high in (16, 64, 250, 500, EXACT_LIMIT, MAX_POPULATION):  # small chains are much cheaper to solve
            if enough(high):
                found = bisect_left(range(high), True, low, key=enough)
                while found > 3 and enough(found - 2):  # odd and even populations start from different splits
                    found -= 2
                return found
            low = high + 1
        return None


@lru_cache(maxsize=256)
def _log10_absorption_time(base: float, beta: float, population: int) -> float:
    """For the chain n -> Binomial(N, base + beta * n / N) (11), from N // 2.

    States are eliminated without any subtraction (Grassmann, Taksar and Heyman): solving (I - Q) t = 1 loses every
    digit once the time passes 1e15.
    """
    start = population // 2
    states = np.array([start, *range(1, start), *range(start + 1, population)])
    chance = np.minimum(base + beta * states / population, 1)[:, None]
    to = np.append(states, [0, population])
    ways = gammaln(population + 1) - gammaln(to + 1) - gammaln(population - to + 1)
    moves = np.exp(ways + xlogy(to, chance) + xlog1py(population - to, -chance))
    # Two more columns ride along: the chance of absorption, and the time that a visit takes.
    moves = np.column_stack([moves[:, -2:].sum(axis=1), np.ones(len(states)), moves[:, :-2]])
    for row in range(len(states) - 1, -1, -1):
        # A state's row and column take in all the eliminated states at once, and its column becomes visits.
        own, gone = row + 2, slice(row + 1, None)
        moves[row, :own] += moves[row, own + 1 :] @ moves[gone, :own]
        moves[:row, own] += moves[:row, own + 1 :] @ moves[gone, own]
        moves[:row, own] /= moves[row, 0] + moves[row, 2:own].sum()
    return max(0.0, math.log10(moves[0, 1]) - math.log10(moves[0, 0]))
