"""Implicit fitness sharing (Smith, Forrest and Perelson), as in Horn and Goldberg 1996 and McKay 2000."""

import numpy as np

from niche_tui.arrays import Floats
from niche_tui.hits import Hits
from niche_tui.records import Settings


def score(hits: Hits, settings: Settings, generation: int) -> Floats:
    # The floor only keeps the pay finite for cases that nobody gets right.
    return hits.earn(hits.weights / np.maximum(hits.cover * hits.population, 1e-200))
