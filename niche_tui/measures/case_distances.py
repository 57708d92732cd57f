"""Distance between behaviours: the mean difference in reward over the cases."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from niche_tui.common.arrays import Floats, Ints, Words
from niche_tui.common.compiled import at, count_bits, kernel
from niche_tui.measures.distances import Distances
from niche_tui.measures.results import CaseResults

BLOCK = 256  # rows a call: the work is quadratic, and a kernel cannot be interrupted
LANES = 16


class CaseDistances(Distances):
    def __init__(self, results: CaseResults) -> None:
        super().__init__(len(results))
        self._results = results

    @cached_property
    def distinct(self) -> tuple[Ints, Ints]:
        return self._results.distinct


class HitDistances(CaseDistances):
    """The weight of the cases on which two rows of hits differ."""

    def between(self, these: Ints, those: Ints) -> Floats:
        hits, distances = self._results, np.empty(len(these))
        if hits.unequal_weights is None:
            _count_differences(hits.rows, these, those, distances)
            return distances / hits.cases
        _weigh_differences(hits.rows, these, those, hits.weights, distances)
        return distances

    def _crowds_of(self, first: Ints, sizes: Floats, radius: float) -> Floats:
        hits, crowds = self._results, sizes.copy()
        rows, equal = hits.rows[first], hits.unequal_weights is None
        for start in range(0, len(rows), BLOCK):
            _add_neighbours(rows, start, sizes, hits.weights / radius, equal, crowds)
        return crowds


class RewardDistances(CaseDistances):
    """`rewards` (individuals, cases) are on one scale, and the cases weigh the same."""

    def __init__(self, results: CaseResults, rewards: NDArray[Any]) -> None:
        super().__init__(results)
        self._rewards = rewards

    def between(self, these: Ints, those: Ints) -> Floats:
        totals = np.empty(len(these))
        _sum_differences(self._rewards, these, those, np.empty(LANES, self._rewards.dtype), totals)
        return totals / self._results.cases


@kernel
def _count_differences(rows: Words, these: Ints, those: Ints, counts: Floats) -> None:
    for pair in range(len(counts)):
        i, j, differing = at(these[pair]), at(those[pair]), 0
        for word in range(rows.shape[1]):
            differing += count_bits(rows[i, word] ^ rows[j, word])
        counts[pair] = differing


@kernel
def _weigh_differences(rows: Words, these: Ints, those: Ints, weights: Floats, distances: Floats) -> None:
    for pair in range(len(distances)):
        distances[pair] = _weight_apart(rows, these[pair], those[pair], weights)


@kernel
def _weight_apart(rows: Words, i: int, j: int, weights: Floats) -> float:
    """It stops counting at 1."""
    distance = 0.0
    for word in range(rows.shape[1]):
        bits = rows[i, word] ^ rows[j, word]
        while bits and distance < 1:
            distance += weights[word * 64 + count_bits(~bits & (bits - np.uint64(1)))]
            bits &= bits - np.uint64(1)
    return min(distance, 1.0)


@kernel
def _add_neighbours(rows: Words, start: int, copies: Floats, steps: Floats, equal: bool, crowds: Floats) -> None:
    """Each pair of rows is met once. `steps[case]` is the distance, in radii, that differing on that case adds."""
    for i in range(start, min(start + BLOCK, len(rows))):
        crowd = 0.0
        for j in range(i):
            if equal:
                differing = 0
                for word in range(rows.shape[1]):
                    differing += count_bits(rows[i, word] ^ rows[j, word])
                distance = differing * steps[0]
            else:
                distance = _weight_apart(rows, i, j, steps)
            nearness = max(0.0, 1 - distance)
            crowd += nearness * copies[j]
            crowds[j] += nearness * copies[i]
        crowds[i] += crowd


@kernel
def _sum_differences(rewards: NDArray[Any], these: Ints, those: Ints, lanes: NDArray[Any], totals: Floats) -> None:
    """Several running sums side by side, which the processor can add at once, in the same order on any."""
    cases = rewards.shape[1]
    whole = cases // LANES * LANES
    for pair in range(len(totals)):
        one, other = rewards[at(these[pair])], rewards[at(those[pair])]
        for lane in range(len(lanes)):
            lanes[lane] = 0
        for start in range(0, whole, LANES):
            for lane in range(LANES):
                lanes[lane] += abs(one[at(start + lane)] - other[at(start + lane)])
        total = 0.0
        for case in range(whole, cases):
            total += abs(one[case] - other[case])
        for lane in range(LANES):
            total += lanes[lane]
        totals[pair] = total
