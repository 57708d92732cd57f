"""Drawings with a time axis."""

from typing import cast

from textual import events

from niche_tui.charts.scene import Scene
from niche_tui.tui.drawing.canvas import Canvas
from niche_tui.tui.drawing.plot import Plot
from niche_tui.tui.panel import Drawing, Panel
from niche_tui.tui.timed import TimedScreen


class TimeDrawing(Drawing):
    @property
    def timed(self) -> TimedScreen:
        return cast(TimedScreen, self.screen)


class Seeker(TimeDrawing):
    """A drawing with a time axis: a click or a drag along it moves the cursor, and the wheel zooms."""

    axis: tuple[int, int, tuple[float, float]] | None = None
    """Its first column, its width, and the generations that it spans."""

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.on_mouse_move(event)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if self.axis and event.button == 1:
            start, width, (low, high) = self.axis
            if start - 1 <= event.x <= start + width:
                self.timed.seek(round(low + (high - low) * min(max((event.x - start) / max(width - 1, 1), 0), 1)))

    def on_mouse_scroll_up(self) -> None:
        self.timed.action_zoom(0.5)

    def on_mouse_scroll_down(self) -> None:
        self.timed.action_zoom(2)


class TimePanel(Panel, Seeker):  # Textual matches CSS and queries by the first base only
    """A panel of one scene, by default the first. `draw_scene` is called only once there is a frame."""

    @property
    def scene(self) -> Scene:
        return self.timed.scenes[0]

    def draw_scene(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def draw(self, canvas: Canvas) -> None:
        if len(self.scene.timeline):
            self.draw_scene(canvas)
        elif self is self.screen.query(TimePanel).first():
            waiting = "Starting the engine…", "The first start ever compiles it,", "which takes a few seconds."
            lines = waiting if self.timed.playhead.steerable else ("No generation has been recorded yet.",)
            canvas.write_centred(
                [(line, canvas.palette.muted if n else canvas.palette.text) for n, line in enumerate(lines)]
            )

    @property
    def now(self) -> int | None:
        """The cursor, if there is a future to fade."""
        playhead = self.timed.playhead
        return playhead.cursor if playhead.cursor < playhead.head else None

    def mark_time(self, plot: Plot) -> None:
        """Draw the changes and the cursor on a finished plot, and let the mouse seek along it."""
        if self.now is not None:
            plot.rule(self.now, "│", plot.theme.palette.text)
        for generation in self.changes():
            plot.rule(generation, "┊", plot.theme.palette.muted)
        self.axis = plot.area.x + self.INSET[0], plot.area.width, plot.x_range

    def changes(self) -> list[int]:
        return [generation for generation, _ in self.scene.marks]
