"""Raw fitness: no sharing."""

from niche_tui.arrays import Floats
from niche_tui.hits import Hits
from niche_tui.records import Settings


def score(hits: Hits, settings: Settings, generation: int) -> Floats:
    return 1 - hits.errors if hits.unequal_weights is None else hits.earn(hits.weights)
