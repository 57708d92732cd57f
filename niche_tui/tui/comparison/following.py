"""What both screens of a comparison share: they keep up with it while it grows."""

import time
from collections.abc import Callable

from textual import events

from niche_tui.comparisons.records import Comparison
from niche_tui.comparisons.wording import origin, progress
from niche_tui.tui.bars import Fact
from niche_tui.tui.base import BaseScreen
from niche_tui.tui.comparison.panels import TablePanel
from niche_tui.tui.drawing.canvas import Ink, Span, shorten

BAR = 12


def _state(comparison: Comparison) -> object:
    return comparison.done, comparison.status, comparison.outcome_p_values


class FollowingScreen(BaseScreen):
    AUTO_FOCUS = "TablePanel"

    def __init__(self, latest: Callable[[], Comparison]) -> None:
        super().__init__()
        self.latest = latest
        self.comparison = latest()

    def fill_in(self) -> None:
        """Give the panels what they should show now."""
        raise NotImplementedError

    def action_open(self) -> None:
        raise NotImplementedError

    def on_screen_resume(self) -> None:
        self.fill_in()
        self.redraw()

    def on_mount(self) -> None:
        self.fill_in()
        self.set_timer(0.25, self._follow)

    def _follow(self) -> None:
        began, old, new = time.monotonic(), self.comparison, self.latest()
        if self.is_current and _state(new) != _state(old):
            self.comparison = new
            self.fill_in()
            self.redraw()
            if new.error:
                self.niche_app.tell(new.error, bad=True)
        if self.comparison.status == "running":  # a large comparison is redrawn less often, to leave time for keys
            self.set_timer(0.25 + 10 * (time.monotonic() - began), self._follow)

    def on_list_panel_moved(self) -> None:
        self.fill_in()
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and isinstance(event.widget, TablePanel):
            self.action_open()

    def redraw(self) -> None:
        super().redraw()
        self.query(TablePanel).refresh(layout=True)

    def facts(self) -> list[Fact]:
        comparison, palette = self.comparison, self.niche_app.chart_theme.palette
        state: list[Span] = [(progress(comparison), palette.text)]
        if comparison.status == "running":
            filled = BAR * comparison.done // comparison.planned
            state = [("━" * filled, palette.text), ("─" * (BAR - filled) + " ", palette.faint), *state]
        else:
            state.append((f", {comparison.status}", palette.text if comparison.status == "finished" else palette.bad))
        return [
            Fact([(shorten(comparison.outline.name, 24), Ink(palette.text, bold=True))]),
            Fact(state),
            Fact([(origin(comparison), palette.muted)], 1),
            Fact([(f"up to generation {comparison.limit:,}", palette.muted)], 2),
        ]
