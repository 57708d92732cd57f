"""The generation under inspection, and what is known of it."""

import numpy as np

from niche_tui.arrays import Bools, unpack
from niche_tui.messages import Insight, NicheInsight
from niche_tui.records import Niche
from niche_tui.sources.feeds import Feed
from niche_tui.tui.scene import Scene


class Subject:
    """The frame is there at once. The engine's insight comes later, or never."""

    def __init__(self, feed: Feed, generation: int) -> None:
        self.feed = feed
        self.scene = Scene(feed.timeline, generation, (0, max(len(feed.timeline) - 1, 1)))
        self.insight: Insight | None = None
        self.lack = "Asking the engine…"  # why there is no insight

    def about(self, niche: Niche | None) -> NicheInsight | None:
        found = self.insight.niches if self.insight and niche else []
        return next((insight for insight in found if niche and insight.id == niche.id), None)

    def solves(self, insight: NicheInsight) -> Bools:
        return unpack(np.frombuffer(insight.cases, np.uint64), self.feed.problem.case_count())
