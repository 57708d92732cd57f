"""Explicit fitness sharing (Goldberg and Richardson, 1987)."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from niche_tui.common.arrays import Floats
from niche_tui.treatments.treatment import Contest, Treatment


class Explicit(Treatment, frozen=True, kw_only=True):
    SUMMARY = "Raw fitness, divided among neighbours within a radius."
    KEEPS_NICHES = True

    radius: Annotated[float, Meta(gt=0, le=1)] | None = 0.25

    def score(self, contest: Contest) -> Floats:
        results = contest.results
        crowds = results.distances.crowds(self.radius or results.distances.natural_radius(), results.copies)
        # The floor only keeps the score finite for a row with no copies and no neighbours.
        return np.asarray(results.raw_fitness / np.maximum(crowds, 1e-200))
