"""Implicit fitness sharing (Smith, Forrest and Perelson), as in Horn and Goldberg 1996 and McKay 2000."""

from typing import cast

import numpy as np

from niche_tui.common.arrays import Floats
from niche_tui.measures.results import CaseResults
from niche_tui.treatments.treatment import Contest, Treatment


class Shared(Treatment, frozen=True):
    SUMMARY = "Each case's weight is split among all who get it right."
    KEEPS_NICHES = True
    NEEDS_CASES = True
    REMEDY = "lexicase"

    def score(self, contest: Contest) -> Floats:
        results = cast(CaseResults, contest.results).for_sharing()
        # The floor only keeps the pay finite for cases that nobody gets right.
        return results.earn(results.weights / np.maximum(results.cover * results.population, 1e-200))
