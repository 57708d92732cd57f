"""Lexicase on graded errors: the semi-dynamic epsilon-lexicase of La Cava, Helmuth, Spector and Moore (2019)."""

import numpy as np

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import Rng, at, below, kernel
from niche_tui.measures.graded import GradedErrors, Matrix


def choose_by_errors(errors: GradedErrors, epsilon: float | None, rng: Rng, parents: Ints) -> None:
    """Without an `epsilon`, each case's is the median absolute deviation of its finite errors."""
    by_case = np.ascontiguousarray(errors.rows.T)
    epsilons, medians = np.full(errors.cases, epsilon or 0.0), np.zeros(errors.cases)
    if epsilon is None:
        _deviations(np.sort(by_case), medians, epsilons)
    # An error that is just epsilon from the best must stay within it, whatever rounding its unit brings.
    rounding = 8 * float(np.finfo(by_case.dtype).eps)
    epsilons += np.where(epsilons > 0, rounding * (epsilons + medians), 0)
    # Individuals with one row survive or fall together, so only distinct rows compete.
    first, row_of = errors.distinct
    sizes = np.bincount(row_of)
    members, starts = np.argsort(row_of, kind="stable"), np.cumsum(sizes) - sizes
    rows, pool = by_case.take(first, axis=1), np.empty(len(first), np.int32)
    _filter(rows, epsilons, rounding, np.arange(errors.cases), sizes, starts, pool, rng, parents)
    parents[:] = members[parents]


@kernel
def _deviations(ordered: Matrix, medians: Floats, deviations: Floats) -> None:
    """Each row is sorted, so the deviations come in order of size by walking outwards from its middle."""
    for case in range(len(ordered)):
        values, count = ordered[case], ordered.shape[1]
        while count and values[count - 1] == np.inf:
            count -= 1
        if not count:
            continue
        median = (float(values[(count - 1) // 2]) + float(values[count // 2])) / 2
        left, right, previous, latest = (count - 1) // 2, (count - 1) // 2 + 1, 0.0, 0.0
        for _ in range(count // 2 + 1):
            under = median - values[at(left)] if left >= 0 else np.inf
            over = values[at(right)] - median if right < count else np.inf
            previous, latest = latest, min(under, over)
            left, right = left - (under <= over), right + (under > over)
        medians[case], deviations[case] = median, latest if count % 2 else (previous + latest) / 2


@kernel
def _filter(
    by_case: Matrix,
    epsilons: Floats,
    rounding: float,
    order: Ints,
    sizes: Ints,
    starts: Ints,
    pool: Ints,
    rng: Rng,
    parents: Ints,
) -> None:
    """Row `r` has `sizes[r]` members, from place `starts[r]` on. `parents` get such places."""
    for parent in range(len(parents)):
        alive = len(pool)
        for row in range(alive):
            pool[row] = row
        for step in range(len(order)):
            if alive == 1:
                break
            drawn = step + below(rng, len(order) - step)
            case = order[drawn]
            order[drawn], order[step] = order[step], case
            errors, best = by_case[at(case)], np.inf
            for place in range(alive):
                error = errors[at(pool[place])]
                best = error if error < best else best
            limit = best * (1 + rounding) + epsilons[case] if epsilons[case] else best
            kept = 0
            for place in range(alive):
                row = pool[at(kept)] = pool[place]
                kept += errors[at(row)] <= limit
            alive = kept
        members = 0
        for place in range(alive):
            members += sizes[at(pool[place])]
        chosen, place = below(rng, members), 0
        while chosen >= sizes[pool[place]]:
            chosen, place = chosen - sizes[pool[place]], place + 1
        parents[parent] = starts[pool[place]] + chosen
