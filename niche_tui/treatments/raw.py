"""Raw fitness: no sharing."""

from niche_tui.common.arrays import Floats
from niche_tui.treatments.treatment import Contest, Treatment


class Raw(Treatment, frozen=True):
    SUMMARY = "Fitness is the weight of the cases that an individual gets right."

    def score(self, contest: Contest) -> Floats:
        hits = contest.results
        return 1 - hits.errors if hits.unequal_weights is None else hits.earn(hits.weights)
