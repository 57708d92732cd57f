"""One run as the panels need it for one redraw."""

from functools import cached_property
from typing import NamedTuple

from niche_tui.charts.look import Look
from niche_tui.common.arrays import Floats
from niche_tui.common.records import MAX_NICHES, Event, Frame, Niche
from niche_tui.sessions.timeline import Timeline
from niche_tui.treatments import TREATMENTS
from niche_tui.tui.samples import History, Samples

MOST_LINES = 8
MILESTONE_GLYPHS = {"fitted": "◇", "solved": "◆", "extinct": "✕"}


class Mark(NamedTuple):
    generation: int
    text: str
    colour: str


class Scene:
    def __init__(self, timeline: Timeline, cursor: int, view: tuple[int, int], parent: Timeline | None = None) -> None:
        self.timeline, self.view = timeline, view
        self.outline = timeline.header.outline
        self.cursor = min(cursor, len(timeline) - 1)
        self.history = History.of(timeline)
        self._parent = parent

    @cached_property
    def frame(self) -> Frame:
        return self.timeline[self.cursor]

    @cached_property
    def samples(self) -> Samples:
        return self.history.sample(self.timeline, *self.view)

    @property
    def x(self) -> Floats:
        return self.samples["generation"]

    @cached_property
    def parent(self) -> "Scene | None":
        """The run that this one branched from, where it has a future of its own in view."""
        link, (low, high) = self.timeline.header.parent, self.view
        if not link or not self._parent or not max(low, link.generation) < min(high, len(self._parent) - 1):
            return None
        return Scene(self._parent, self.cursor, (max(low, link.generation), high))

    def follow(self, niche: str, figure: str = "share") -> Floats:
        return self.history.follow(self.samples, niche, figure)

    @cached_property
    def followed(self) -> list[Niche]:
        """The niches that get a line: every species if they are few, or else those that lead anywhere in view.

        Those that the present frame does not list are given with shares of 0.
        """
        if 0 < len(self.outline.species) <= MAX_NICHES:
            return self.frame.niches
        listed = {niche.id: niche for niche in self.frame.niches}
        return [
            listed.get(n.id, Niche(n.id, 0, 0, label=n.label)) for n in self.history.leading(self.samples, MOST_LINES)
        ]

    def marks(self, look: Look) -> list[Mark]:
        """Each change of treatment or settings."""
        return [
            Mark(event.generation, describe(event), look.treatment(event.treatment or ""))
            for event in self.timeline.events
        ]

    def niche_name(self, niche: Niche) -> str:
        return niche.label or (niche.id if self.outline.species else niche.id[:4])

    def niche_styles(self, look: Look) -> dict[str, int]:
        """Each followed niche's series number. Programs' niches are too fleeting for their own, and go by rank."""
        if not self.outline.offers.lasting_niches:
            return {niche.id: rank for rank, niche in enumerate(self.frame.niches)}
        return self.history.styles([niche.id for niche in self.followed], len(look.palette.series))


def describe(event: Event) -> str:
    fixed = {key for kind in TREATMENTS.values() for key in kind.WHILE_CHOSEN}
    settings = [
        f"{value}" if isinstance(value, str) else f"{key.removeprefix('fitness_').replace('_', ' ')} {value:.3g}"
        for key, value in event.settings.items()
        if value is not None and key not in fixed
    ]
    return ", ".join(filter(None, [event.treatment, *settings]))
