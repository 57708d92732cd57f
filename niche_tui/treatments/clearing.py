"""Clearing (Pétrowski, 1996), with one winner in each niche."""

import numpy as np

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import Rng
from niche_tui.measures.results import Results
from niche_tui.treatments.selection import draw_parents
from niche_tui.treatments.treatment import Contest, Mating, WithinRadius


class Clearing(WithinRadius, frozen=True, kw_only=True):
    SUMMARY = "Only the best within each radius breeds, and it survives."
    KEEPS_NICHES = True
    KEEPS_PARENTS = True
    RADIUS_ON_HITS = 0.05  # a wider one leaves too few winners to breed from

    def score(self, contest: Contest) -> Floats:
        scores, winners = np.zeros(len(contest.results)), self._winners(contest.results)
        scores[winners] = contest.results.raw_fitness[winners]
        return scores

    def select(self, contest: Contest, count: int, rng: Rng) -> Mating:
        """The cleared are left out of the draw, or a tournament with no winner in it would choose one of them."""
        winners = self._winners(contest.results)
        drawn = draw_parents(contest.results.raw_fitness[winners], count, contest.settings, rng)
        return Mating(winners[drawn], elite=winners[: count // 2])

    def survive(self, contest: Contest, children: Results, mating: Mating, rng: Rng) -> Ints:
        """The winners take up to half the places. They come last, so that a child as good as one displaces it."""
        assert mating.elite is not None
        return np.concatenate([len(contest.results) + np.arange(len(children) - len(mating.elite)), mating.elite])

    def _winners(self, results: Results) -> Ints:
        """Best first."""
        fitness = results.raw_fitness
        winners = np.unique(results.distances.leaders(fitness, self.reach(results)))
        return winners[np.argsort(-fitness[winners], kind="stable")]
