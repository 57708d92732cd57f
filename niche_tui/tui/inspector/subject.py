"""What the inspector's panels share: a generation, what is known of it, and what is selected."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from niche_tui.charts.scene import Scene
from niche_tui.common.arrays import Bools, Ints, unpack
from niche_tui.common.records import Champion, Niche
from niche_tui.engine.messages import Inspection, NicheDetails
from niche_tui.tui.feeds import Feed

if TYPE_CHECKING:
    from niche_tui.problems.problem import Scatter


class Subject:
    """The frame is there at once. The engine's inspection comes later, or never."""

    def __init__(self, feed: Feed, generation: int) -> None:
        self.feed = feed
        self.niche_row = self.case_row = 0
        self.on_cases = False  # which list was selected last
        self.by_cover = False  # the order of the cases
        self.move_to(generation)

    def move_to(self, generation: int) -> None:
        self.scene = Scene(self.feed.timeline, generation, (0, max(len(self.feed.timeline) - 1, 1)))
        self.inspection: Inspection | None = None
        self.lack = ""  # why there is no inspection
        vars(self).pop("scatters", None)

    @property
    def champion(self) -> Champion | None:
        found = self.feed.timeline.champion_at(self.scene.cursor)
        return found[1] if found else None

    @cached_property
    def scatters(self) -> "tuple[Scatter, Scatter] | None":
        return self.feed.problem.scatters(self.champion) if self.champion else None

    @property
    def niche(self) -> Niche | None:
        niches = self.scene.frame.niches
        return niches[min(self.niche_row, len(niches) - 1)] if niches else None

    @property
    def member(self) -> str:
        """The selected niche's smallest or best, once that is known. A fixed species has only its name."""
        about = self.about(self.niche)
        return about.member if about and about.member and not self.scene.outline.species else ""

    @property
    def case_order(self) -> Ints:
        cover = self.inspection.cover if self.inspection else []
        return np.argsort(cover, kind="stable") if self.by_cover else np.arange(len(cover))

    def about(self, niche: Niche | None) -> NicheDetails | None:
        if not self.inspection or not niche:
            return None
        return next((details for details in self.inspection.niches if details.id == niche.id), None)

    def solves(self, details: NicheDetails) -> Bools:
        return unpack(np.frombuffer(details.cases, np.uint64), self.feed.problem.case_count())
