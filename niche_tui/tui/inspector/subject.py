"""The generation under inspection, and what is known of it."""

import numpy as np

from niche_tui.common.arrays import Bools, unpack
from niche_tui.common.records import Niche
from niche_tui.engine.messages import Inspection, NicheDetails
from niche_tui.tui.feeds import Feed
from niche_tui.tui.scene import Scene


class Subject:
    """The frame is there at once. The engine's inspection comes later, or never."""

    def __init__(self, feed: Feed, generation: int) -> None:
        self.feed = feed
        self.scene = Scene(feed.timeline, generation, (0, max(len(feed.timeline) - 1, 1)))
        self.inspection: Inspection | None = None
        self.lack = "Asking the engine…"  # why there is no inspection

    def about(self, niche: Niche | None) -> NicheDetails | None:
        found = self.inspection.niches if self.inspection and niche else []
        return next((inspection for inspection in found if niche and inspection.id == niche.id), None)

    def solves(self, inspection: NicheDetails) -> Bools:
        return unpack(np.frombuffer(inspection.cases, np.uint64), self.feed.problem.case_count())
