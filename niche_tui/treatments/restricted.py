"""Restricted tournament selection (Harik, 1995), a generation at a time."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.compiled import Rng, kernel
from niche_tui.measures.results import Results
from niche_tui.treatments.selection import draw_places, shuffled
from niche_tui.treatments.treatment import Contest, Mating, Treatment

MOST_PAIRS = 2**18  # that are measured at once


class Restricted(Treatment, frozen=True, kw_only=True):
    SUMMARY = "Each child replaces the nearest of a random few, if it is better."
    KEEPS_NICHES = True
    KEEPS_PARENTS = True
    REMEDY_FOR_CLUSTERS = None

    window: Annotated[int, Meta(ge=1, le=1000)] = 20  # how many a child is compared with

    def select(self, contest: Contest, count: int, rng: Rng) -> Mating:
        parents = shuffled(np.arange(count), rng)
        return Mating(parents, np.roll(parents, 1))

    def survive(self, contest: Contest, children: Results, mating: Mating, rng: Rng) -> Ints:
        """Windows are drawn from the parents' generation. Of the children that claim one place, the best gets it."""
        everyone, count = contest.results.followed_by(children), len(children)
        distances, survivors, block = everyone.distances, np.arange(count), MOST_PAIRS // self.window
        for start in range(count, 2 * count, block):
            young = np.arange(start, min(start + block, 2 * count))
            windows = draw_places(len(young) * self.window, count, rng)
            nearest = distances.between(young.repeat(self.window), windows).reshape(len(young), -1).argmin(axis=1)
            _replace(young, windows[np.arange(len(young)) * self.window + nearest], everyone.raw_fitness, survivors)
        return survivors


@kernel
def _replace(young: Ints, places: Ints, fitness: Floats, survivors: Ints) -> None:
    for child in range(len(young)):
        if fitness[young[child]] > fitness[survivors[places[child]]]:
            survivors[places[child]] = young[child]
