"""Groups of cases, laid end to end for kernels."""

import math
from collections.abc import Collection
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import at, kernel


class Lanes(NamedTuple):
    cases: Ints
    edges: Ints  # (groups + 1,) where each group starts in `cases`, and where the last ends

    @classmethod
    def of(cls, groups: Collection[Ints]) -> Self:
        cases = np.concatenate([np.arange(0), *groups], dtype=np.int64, casting="unsafe")
        return cls(cases, np.array([0, *accumulate(map(len, groups))]))

    def mean_cover(self, cover: Floats, weights: Floats) -> list[float | None]:
        """Each group's, to six places; None for an empty one. In a group with no weight, the cases count alike."""
        means = np.empty(len(self.edges) - 1)
        _weighted_means(self.cases, self.edges, cover, weights, means)
        return [None if math.isnan(mean) else mean for mean in means.tolist()]


@kernel
def _weighted_means(cases: Ints, edges: Ints, cover: Floats, weights: Floats, means: Floats) -> None:
    for group in range(len(means)):
        plain = weighted = weight = 0.0
        for place in range(at(edges[group]), at(edges[group + 1])):
            case = at(cases[place])
            plain += cover[case]
            weighted += weights[case] * cover[case]
            weight += weights[case]
        mean = weighted / weight if weight > 0 else plain / (edges[group + 1] - edges[group])
        means[group] = np.rint(mean * 1e6) / 1e6
