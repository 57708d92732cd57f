"""Raw fitness: no sharing."""

from niche_tui.common.arrays import Floats
from niche_tui.treatments.treatment import Contest, Treatment


class Raw(Treatment, frozen=True):
    SUMMARY = "No sharing: whoever has the least error does best."

    def score(self, contest: Contest) -> Floats:
        return contest.results.raw_fitness
