"""Lexicase selection (Spector, 2012), with weighted cases."""

import numpy as np

from niche_tui.arrays import Floats, Ints, Words, pack
from niche_tui.compiled import Rng, below, count_bits, kernel, uniform
from niche_tui.hits import Hits


def choose(hits: Hits, rng: Rng, parents: Ints) -> None:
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
        _filter(passers, telling, hits.weights, hits.unequal_weights is None, rng, alive, parents)
        members, sizes = np.argsort(row_of, kind="stable"), np.bincount(row_of)
    _draw_members(members, np.cumsum(sizes), sizes, rng, parents)


@kernel
def _filter(passers: Words, order: Ints, weights: Floats, equal: bool, rng: Rng, alive: Words, winners: Ints) -> None:
    """`passers[case]` is the set of distinct rows that hit the case. `order` is shuffled only as far as is needed."""
    for parent in range(len(winners)):
        for word in range(len(alive)):
            alive[word] = ~np.uint64(0)
        for step in range(len(order)):
            drawn = step + below(rng, len(order) - step) if equal else _draw_by_weight(order, step, weights, rng)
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
def _draw_by_weight(order: Ints, start: int, weights: Floats, rng: Rng) -> int:
    total = 0.0
    for place in range(start, len(order)):
        total += weights[order[place]]
    point = uniform(rng) * total
    for place in range(start, len(order) - 1):
        point -= weights[order[place]]
        if point < 0:
            return place
    return len(order) - 1


@kernel
def _draw_members(members: Ints, ends: Ints, sizes: Ints, rng: Rng, winners: Ints) -> None:
    """Replace each winning row by one of the individuals that have it."""
    for parent in range(len(winners)):
        row = winners[parent]
        winners[parent] = members[ends[row] - 1 - below(rng, sizes[row])]
