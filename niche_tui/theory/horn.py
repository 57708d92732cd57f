"""Two niches under sharing and proportionate selection (Horn and Goldberg 1996, with their equation numbers)."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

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
        if population > EXACT_LIMIT:
            return self.log10_extinction_time_approx(population)
        return _log10_absorption_time((self.equilibrium or 0.0) * (1 - self.beta), self.beta, population)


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
    absorbed, time = moves[:, -2:].sum(axis=1), np.ones(len(states))
    for last in range(len(states) - 1, 0, -1):
        visits = moves[:last, last] / (moves[last, :last].sum() + absorbed[last])
        moves[:last, :last] += np.outer(visits, moves[last, :last])
        absorbed[:last] += visits * absorbed[last]
        time[:last] += visits * time[last]
    return max(0.0, math.log10(time[0]) - math.log10(absorbed[0]))
