"""Implicit fitness sharing (Smith, Forrest and Perelson), as in Horn and Goldberg 1996 and McKay 2000."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import Rng, below, kernel
from niche_tui.measures.results import CaseResults
from niche_tui.treatments.treatment import Contest, Treatment

BLOCK = 64  # parents a call, since a kernel cannot be interrupted


class Shared(Treatment, frozen=True):
    SUMMARY = "Each case's weight is split among all who get it right."
    KEEPS_NICHES = True
    NEEDS_CASES = True
    SHARES = True
    REMEDY = "lexicase"

    def score(self, contest: Contest) -> Floats:
        results = cast(CaseResults, contest.results).for_sharing()
        # The floor only keeps the pay finite for cases that nobody gets right.
        return results.earn(results.weights / np.maximum(results.cover * results.population, 1e-200))

    def select_continuously(self, contest: Contest, count: int, rng: Rng) -> Ints:
        return share_continuously(contest, np.zeros(len(contest.results)), count, rng)


def share_continuously(contest: Contest, bonuses: Floats, count: int, rng: Rng) -> Ints:
    """Tournaments on shared fitness plus `bonuses` (individuals,), which are on the scale of `Shared.score`."""
    results, parents = cast(CaseResults, contest.results).for_sharing(), np.empty(count, np.int64)
    rewards, size = results.matrix(), contest.settings.tournament_size
    takers, pay = np.ones(results.cases), results.weights.copy()
    for start in range(0, count, BLOCK):
        _tournaments(rewards, results.weights, bonuses, size, start, takers, pay, rng, parents)
    return parents


@kernel
def _tournaments(
    rewards: NDArray[Any],
    weights: Floats,
    bonuses: Floats,
    size: int,
    start: int,
    takers: Floats,
    pay: Floats,
    rng: Rng,
    parents: Ints,
) -> None:
    """`takers` (cases,) are the rewards of the parents so far, and 1 for the contestant."""
    for parent in range(start, min(start + BLOCK, len(parents))):
        winner, best = 0, -np.inf
        for _ in range(size):
            rival, earned = below(rng, len(rewards)), 0.0
            for case in range(len(pay)):
                earned += rewards[rival, case] * pay[case]
            # As if a whole population had been chosen, so that the bonus counts the same throughout.
            score = earned * (parent + 1) / len(rewards) + bonuses[rival]
            if score > best:
                winner, best = rival, score
        parents[parent] = winner
        for case in range(len(pay)):
            takers[case] += rewards[winner, case]
            pay[case] = weights[case] / takers[case]
