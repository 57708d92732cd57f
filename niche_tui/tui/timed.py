"""A screen that shows runs against time, under one cursor."""

import math
import time
from typing import ClassVar

from textual.binding import Binding, BindingType

from niche_tui.charts.scene import Scene
from niche_tui.common.text import duration
from niche_tui.tui.bars import Fact, Hint
from niche_tui.tui.base import BaseScreen
from niche_tui.tui.drawing.canvas import Ink
from niche_tui.tui.feeds import Feed
from niche_tui.tui.playhead import Playhead

POLL_SECONDS = 0.04
REDRAW_SECONDS = 0.075


class TimedScreen(BaseScreen):
    """Takes in every frame at each poll, but redraws only as often as leaves the keys quick."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "toggle_play", "Pause or play"),
        Binding("right", "step(1)", "Step one generation on"),
        Binding("left", "step(-1)", "Step one generation back; a live run goes on"),
        Binding("shift+right,pagedown", "leap(1)", "Leap a tenth of the view on", key_display="pgdn"),
        Binding("shift+left,pageup", "leap(-1)", "Leap a tenth of the view back", key_display="pgup"),
        Binding("home", "first", "Go to generation 0"),
        Binding("end", "present", "Return to the present, or go to the end"),
        Binding("n", "event(1)", "Jump to the next event"),
        Binding("p", "event(-1)", "Jump to the previous event"),
        Binding("plus,equals_sign", "speed(True)", "Faster", key_display="+"),
        Binding("minus", "speed(False)", "Slower"),
        Binding("z", "zoom(0.5)", "Zoom in on the time axis"),
        Binding("x", "zoom(2)", "Zoom out"),
    ]

    def __init__(self, feeds: list[Feed], speed: float | None) -> None:
        super().__init__()
        self.playhead = Playhead(self.niche_app.engine, feeds, speed)
        self.scenes = self._scenes()
        self._polled = self._next_redraw = time.monotonic()
        self._shown: object = None

    def on_mount(self) -> None:
        self.set_interval(POLL_SECONDS, self._poll)

    def on_screen_resume(self) -> None:
        self._polled = time.monotonic()
        self.playhead.set_pace()
        self.redraw()

    def polled(self) -> None:
        """A subclass's chance to act on what has arrived."""

    def _poll(self) -> None:
        now, playhead = time.monotonic(), self.playhead
        playhead.tick(now - self._polled if self.is_active else 0)
        self._polled = now
        if self.is_active:
            self.polled()
        if self.is_current and now >= self._next_redraw and self._state() != self._shown:
            self.redraw()

    def _state(self) -> object:
        playhead = self.playhead
        feeds = [(len(feed.timeline), feed.timeline.status) for feed in (*playhead.feeds, *playhead.companions)]
        return playhead.cursor, playhead.playing, feeds, self._sign_of_life()

    def _sign_of_life(self) -> str:
        """Of the latest record, or the progress within a generation, where nothing else shows that work goes on."""
        for feed in self.playhead.feeds:
            if feed.live and feed.progress:
                return f"evaluated {feed.progress[0]:,} of {feed.progress[1]:,}"
        ages = [age for feed in self.playhead.feeds if (age := feed.quiet_seconds()) is not None]
        return f"last record {duration(min(ages))} ago" if ages else ""

    def _scenes(self) -> list[Scene]:
        cursor, view = self.playhead.cursor, self.playhead.view
        return [Scene(feed.timeline, cursor, view, feed.parent) for feed in self.playhead.feeds]

    def redraw(self) -> None:
        self.scenes, self._shown = self._scenes(), self._state()
        self._next_redraw = time.monotonic() + REDRAW_SECONDS
        super().redraw()

    def position(self) -> list[Fact]:
        """The generation, and how it is moving."""
        playhead, palette = self.playhead, self.niche_app.chart_theme.palette
        speed = "max" if math.isinf(playhead.speed) else f"{playhead.speed:g}/s"
        if playhead.steerable and not playhead.following:
            state = f"◀ past, run {'at' if playhead.playing else 'paused at'} {playhead.head:,}", palette.text
        elif playhead.playing:
            state = "● live" if playhead.following and not playhead.steerable else f"▶ {speed}", palette.text
        elif playhead.cursor < playhead.head or playhead.live:
            state = f"‖ paused {speed}", palette.text
        else:
            ending = max((feed.timeline.status for feed in playhead.feeds), key=lambda status: status != "finished")
            state = f"■ {'stopped' if ending == 'interrupted' else ending}", palette.muted
        known = all("generations" in feed.timeline.header.settings for feed in playhead.feeds)
        generation = f"{playhead.cursor:,}", Ink(palette.text, bold=True)
        total = f"/{playhead.limit:,}" if known else ""
        facts = [Fact([("gen ", palette.muted), generation, (total, palette.muted)]), Fact([state], 2)]
        return [*facts, Fact([(self._sign_of_life(), palette.muted)])] if self._sign_of_life() else facts

    def hints(self) -> list[Hint]:
        playhead = self.playhead
        return [
            *([Hint("end", "now", "present")] if playhead.live and not playhead.following else []),
            Hint("space", "pause" if playhead.playing else "play ", "toggle_play"),
            Hint("←→", "step", "step(1)"),
            Hint("+-", "speed", "speed(True)"),
        ]

    def seek(self, generation: int) -> None:
        self.playhead.seek(generation)
        self.redraw()

    def action_toggle_play(self) -> None:
        self.playhead.toggle()
        self.redraw()

    def action_step(self, generations: int) -> None:
        self.playhead.step(generations)
        self.redraw()

    def action_leap(self, direction: int) -> None:
        low, high = self.playhead.view
        self.seek(self.playhead.cursor + direction * max(2, (high - low) // 10))

    def action_first(self) -> None:
        self.seek(0)

    def action_present(self) -> None:
        self.seek(self.playhead.head)

    def action_event(self, direction: int) -> None:
        cursor, timelines = self.playhead.cursor, [feed.timeline for feed in self.playhead.feeds]
        moments = [event.generation for timeline in timelines for event in timeline.events]
        moments += [milestone.generation for timeline in timelines for milestone in timeline.tally.outcome.milestones]
        if distances := [(moment - cursor) * direction for moment in moments if (moment - cursor) * direction > 0]:
            self.seek(cursor + direction * min(distances))
        else:
            self.niche_app.tell(f"There is no {'later' if direction > 0 else 'earlier'} event.")

    def action_speed(self, faster: bool) -> None:
        self.playhead.change_speed(faster)
        self.redraw()

    def action_zoom(self, factor: float) -> None:
        self.playhead.zoom(factor)
        self.redraw()
