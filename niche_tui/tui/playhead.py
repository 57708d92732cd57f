"""Where in time the screen is looking, and how that moves."""

import math

from niche_tui.engine.messages import Step
from niche_tui.tui.engine_link import EngineLink
from niche_tui.tui.feeds import Feed

SPEEDS = (0.5, 1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, math.inf)
NARROWEST_VIEW = 10
FIRST_VIEW = 20  # generations


class Playhead:
    """While the engine runs the feeds, pause and speed are the engine's and the cursor either follows it or stands
    in the past. Otherwise they move the cursor through what is stored."""

    def __init__(self, engine: EngineLink, feeds: list[Feed], speed: float | None) -> None:
        self.feeds = feeds
        self.companions: list[Feed] = []  # runs that keep pace with the feeds but are not followed
        self.speed = speed or feeds[0].timeline.settings.speed
        self.origin = 0  # the generation that a race starts from
        self.playing = True
        self.following = self.live
        self.cursor = self.head if self.live else 0
        self._engine = engine
        self._driving = self.steerable
        self._fraction = 0.0
        self._zoom: tuple[int, int] | None = None

    @property
    def live(self) -> bool:
        return any(feed.live for feed in self.feeds)

    @property
    def steerable(self) -> bool:
        return any(feed.steerable for feed in self.feeds)

    @property
    def head(self) -> int:
        """The latest generation there is to show."""
        return max(0, *(len(feed.timeline) - 1 for feed in self.feeds))

    @property
    def limit(self) -> int:
        return max(feed.timeline.limit for feed in self.feeds)

    @property
    def view(self) -> tuple[int, int]:
        """The generations that the charts span."""
        return self._zoom or self._whole

    @property
    def zoomed(self) -> bool:
        return self._zoom is not None

    @property
    def _whole(self) -> tuple[int, int]:
        """It grows with the run. A race shows only a little of the past that its runs share."""
        high = max(self.head, min(self.origin + FIRST_VIEW, self.limit), 1)
        low = max(0, self.origin - (high - self.origin) // 5)
        return (low if self.cursor >= low else 0), high

    def tick(self, seconds: float) -> None:
        self._engine.poll()
        for feed in self.feeds:
            feed.poll()
        if self.following:
            self._move(self.head)
        elif self.playing and not self._driving:
            self._fraction += seconds * (self.limit if math.isinf(self.speed) else self.speed)
            self._move(self.cursor + int(self._fraction))
            self._fraction %= 1
            self.following = self.cursor == self.head
        if not self.live and (self.following or self._driving):
            self.playing = self.following = self._driving = False

    def set_pace(self) -> None:
        self._engine.pace([*self.feeds, *self.companions], self.speed if self.playing else 0)

    def toggle(self) -> None:
        self.playing = not self.playing
        if not self._driving:
            self.following = False
            if self.playing and self.cursor == self.head and not self.live:
                self._move(0)
        self.set_pace()

    def change_speed(self, faster: bool) -> None:
        beyond = [speed for speed in SPEEDS if (speed > self.speed if faster else speed < self.speed)]
        self.speed = (min if faster else max)(beyond, default=self.speed)
        self.set_pace()

    def step(self, generations: int) -> None:
        """Stepping on from the present pauses the engine and has it breed one generation."""
        if generations == 1 and self._driving and self.following:
            self.playing = False
            self.set_pace()
            self._engine.send(Step())
        else:
            self.seek(self.cursor + generations)

    def seek(self, generation: int) -> None:
        self._move(generation)
        self.following = self.live and self.cursor == self.head
        if not self._driving:
            self.playing = self.following

    def zoom(self, factor: float) -> None:
        low, high = self.view
        span = max(NARROWEST_VIEW, round((high - low) * factor))
        self._frame(self.cursor - span // 2, span)

    def _move(self, generation: int) -> None:
        self.cursor = max(0, min(generation, self.head))
        if self._zoom:
            low, high = self._zoom
            self._frame(min(max(low, self.cursor - (high - low)), self.cursor), high - low)

    def _frame(self, start: int, span: int) -> None:
        start = max(0, min(start, self._whole[1] - span))
        self._zoom = (start, start + span) if span < self._whole[1] else None
