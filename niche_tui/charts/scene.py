"""One run as its charts need it: a span of generations, and a cursor among them."""

from functools import cached_property
from typing import TYPE_CHECKING

from niche_tui.charts.graphs import Hue, Role
from niche_tui.charts.history import Band, History, Samples, bands_of
from niche_tui.common.arrays import Floats
from niche_tui.common.records import Event, Frame
from niche_tui.common.text import error_text
from niche_tui.sessions.narrator import Note
from niche_tui.sessions.timeline import Timeline
from niche_tui.treatments import TREATMENTS
from niche_tui.treatments.treatment import WithinRadius

if TYPE_CHECKING:
    from niche_tui.charts.landscape import LandscapeView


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
    def note(self) -> Note:
        return self.timeline.tally.narrator.at(self.frame)

    @cached_property
    def samples(self) -> Samples:
        return self.history.sample(self.timeline, *self.view, self.cursor)

    @property
    def x(self) -> Floats:
        return self.samples["generation"]

    @cached_property
    def approximate(self) -> bool:
        """Whether the equilibrium is, in any generation that is drawn."""
        return len(self.timeline) > 0 and bool((self.samples["equilibrium_gap"] > 0).any())

    @property
    def aim(self) -> str:
        """The equilibrium's short name."""
        return "≈ equilibrium" if self.approximate else "equilibrium"

    @property
    def aim_in_full(self) -> str:
        return "approximate equilibrium" if self.approximate else "sharing's equilibrium"

    @property
    def standing(self) -> str:
        """How far the equilibrium at the cursor can be relied on."""
        if self.frame.approximate:
            return "approximate"
        if self.frame.unique is False:
            return "not unique"
        return "a prediction" if self.frame.predicted else "a reference"

    @cached_property
    def parent(self) -> "Scene | None":
        """The run that this one branched from, where it has a future of its own in view."""
        link, (low, high) = self.timeline.header.parent, self.view
        if not link or not self._parent or not max(low, link.generation) < min(high, len(self._parent) - 1):
            return None
        return Scene(self._parent, self.cursor, (max(low, link.generation), high))

    def error_text(self, error: float) -> str:
        """A share of the cases, or a graded error in its own units."""
        return error_text(error, self.frame.graded)

    @cached_property
    def radius(self) -> float | None:
        """At the cursor, if the treatment there has one."""
        treatment, radius = TREATMENTS.get(self.frame.treatment), self.timeline.settings_at(self.cursor).get("radius")
        return float(radius) if radius and treatment and issubclass(treatment, WithinRadius) else None

    @cached_property
    def landscape(self) -> "LandscapeView":
        from niche_tui.charts.landscape import LandscapeView

        assert self.outline.landscape
        return LandscapeView(self.outline.landscape, self.frame, self.radius)

    def follow(self, niche: str, figure: str = "share") -> Floats:
        return self.history.follow(self.samples, niche, figure)

    @cached_property
    def bands(self) -> list[Band]:
        """Those at the cursor."""
        return bands_of(self.frame, self.outline)

    @cached_property
    def stream(self) -> list[tuple[Band, Floats]]:
        return self.history.stream(self.samples)

    def hue(self, band: str) -> Hue:
        """The colour that a band has in the stream."""
        if (self.outline.landscape and band in self.history.hues) or any(shown.id == band for shown, _ in self.stream):
            return self.history.hues[band]
        return Role.OTHERS

    @cached_property
    def marks(self) -> list[tuple[int, str]]:
        """Each change of treatment or settings."""
        return [(event.generation, describe(event)) for event in self.timeline.events if event.generation]

    def treatments(self) -> str:
        """Those in force over the view, in words."""
        low, high = self.view
        names = [self.timeline[low].treatment]
        names += [
            event.treatment for event in self.timeline.events if event.treatment and low < event.generation < high
        ]
        return ", then ".join(names) if len(names) <= 2 else f"{names[0]}, then others"


def describe(event: Event) -> str:
    fixed = {key for kind in TREATMENTS.values() for key in kind.WHILE_CHOSEN}
    settings = [
        f"{value}" if isinstance(value, str) else f"{key.removeprefix('fitness_').replace('_', ' ')} {value:.3g}"
        for key, value in event.settings.items()
        if value is not None and key not in fixed
    ]
    stream = "" if event.stream is None else f"future {event.stream}"
    return ", ".join(filter(None, [event.treatment, *settings, stream]))
