"""Lexicase selection (Spector, 2012), with weighted cases."""

from typing import cast

import numpy as np

from niche_tui.common.arrays import Floats, Ints, Words, pack
from niche_tui.common.compiled import Rng, below, count_bits, kernel, uniform
from niche_tui.common.records import Offers, Settings, Size
from niche_tui.measures.graded import GradedErrors
from niche_tui.measures.hits import Hits
from niche_tui.treatments.epsilon_lexicase import choose_by_errors
from niche_tui.treatments.treatment import Contest, Mating, Treatment


class Lexicase(Treatment, frozen=True, kw_only=True):
    SUMMARY = "Each parent is whoever lasts longest through the cases, in random order."
    KEEPS_NICHES = True
    NEEDS_CASES = True
    REMEDY = None

    # With graded errors, how near the best an individual must be to last. By default, each case's own spread.
    epsilon: Size | None = None

    @classmethod
    def used_settings(cls, settings: Settings, offers: Offers | None = None) -> set[str]:
        return {"epsilon"} if offers is None or offers.graded else set()

    def select(self, contest: Contest, count: int, rng: Rng) -> Mating:
        parents = np.empty(count, np.int64)
        if isinstance(contest.results, Hits):
            _choose(contest.results, rng, parents)
        else:
            choose_by_errors(cast(GradedErrors, contest.results), self.epsilon, rng, parents)
        return Mating(parents)


def _choose(hits: Hits, rng: Rng, parents: Ints) -> None:
    paying = (hits.weights > 0) & (hits.cover > 0)
    if hits.unequal_weights is not None and paying.any():
        hits = hits.on_cases(np.flatnonzero(paying))
        paying = hits.cover > 0
    # Whoever hits every case that anyone does comes through every order.
    members = (
        np.flatnonzero(hits.misses == hits.cases - np.count_nonzero(paying)) if paying.any() else np.arange(len(hits))
    )
    if len(members):
        parents[:], sizes = 0, np.array([len(members)])
    else:
        # Individuals with one row survive or fall together, so only distinct rows compete.
        first, row_of = hits.distinct
        passers = pack(np.ascontiguousarray(hits.matrix(first).T))
        telling, alive = np.flatnonzero(paying & (hits.cover < 1)), np.empty(passers.shape[1], np.uint64)
        sums = np.zeros(0 if hits.unequal_weights is None else len(telling) + 1)
        _filter(passers, telling, hits.weights, sums, rng, alive, parents)
        members, sizes = np.argsort(row_of, kind="stable"), np.bincount(row_of)
    _draw_members(members, np.cumsum(sizes), sizes, rng, parents)


@kernel
def _filter(passers: Words, order: Ints, weights: Floats, sums: Floats, rng: Rng, alive: Words, winners: Ints) -> None:
    """`passers[case]` is the set of distinct rows that hit the case. `order` is shuffled only as far as is needed.

    `sums` is empty if the cases weigh the same. Otherwise it becomes a Fenwick tree of their weights, as in `order`.
    """
    weighted = len(sums) > 0
    for place in range(len(sums) - 1):
        _add_weight(sums, place, weights[order[place]])
    for parent in range(len(winners)):
        for word in range(len(alive)):
            alive[word] = ~np.uint64(0)
        for step in range(len(order)):
            if weighted:
                drawn = _draw_by_weight(sums, step, rng)
                change = weights[order[drawn]] - weights[order[step]]
                _add_weight(sums, step, change)
                _add_weight(sums, drawn, -change)
            else:
                drawn = step + below(rng, len(order) - step)
            case = order[drawn]
            order[drawn] = order[step]
            order[step] = case
            left = 0
            for word in range(len(alive)):
                left += count_bits(alive[word] & passers[case, word])
            if left:
                for word in range(len(alive)):
                    alive[word] &= passers[case, word]
            if left == 1:
                break
        for word in range(len(alive)):
            if alive[word]:
                winners[parent] = word * 64 + count_bits(alive[word] - np.uint64(1))


@kernel
def _add_weight(sums: Floats, place: int, weight: float) -> None:
    node = place + 1
    while node < len(sums):
        sums[node] += weight
        node += node & -node


@kernel
def _weight_before(sums: Floats, place: int) -> float:
    total = 0.0
    while place:
        total += sums[place]
        place -= place & -place
    return total


@kernel
def _draw_by_weight(sums: Floats, start: int, rng: Rng) -> int:
    """A place from `start` on."""
    count, passed = len(sums) - 1, _weight_before(sums, start)
    point = passed + uniform(rng) * (_weight_before(sums, count) - passed)
    place, stride = 0, 1
    while 2 * stride <= count:
        stride *= 2
    while stride:
        if place + stride <= count and sums[place + stride] <= point:
            place += stride
            point -= sums[place]
        stride //= 2
    return min(max(place, start), count - 1)


@kernel
def _draw_members(members: Ints, ends: Ints, sizes: Ints, rng: Rng, winners: Ints) -> None:
    """Replace each winning row by one of the individuals that have it."""
    for parent in range(len(winners)):
        row = winners[parent]
        winners[parent] = members[ends[row] - 1 - below(rng, sizes[row])]
