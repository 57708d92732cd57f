"""A panel of rows to choose from. Only the rows in sight are drawn, so any number is quick.

Textual's OptionList and DataTable measure every row first, which takes seconds for 65,536 cases.
"""

from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message

from niche_tui.tui.drawing.canvas import Canvas, Ink
from niche_tui.tui.panel import Panel


class ListPanel(Panel):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)"),
        Binding("down,j", "move(1)"),
        Binding("pageup", "page(-1)"),
        Binding("pagedown", "page(1)"),
        Binding("home", "page(-10000000)"),
        Binding("end", "page(10000000)"),
    ]

    class Moved(Message):
        """The selection has changed."""

    class Overshot(Message):
        """An arrow key has run off one end."""

        def __init__(self, step: int) -> None:
            super().__init__()
            self.step = step

    HEADING_ROWS = 0
    selected = 0
    _first = 0

    def count(self) -> int:
        raise NotImplementedError

    def draw_row(self, row: Canvas, index: int) -> None:
        raise NotImplementedError

    def draw_heading(self, row: Canvas) -> None:
        """If there are `HEADING_ROWS`."""

    def when_empty(self) -> str:
        return ""

    def draw(self, canvas: Canvas) -> None:
        count, palette = self.count(), canvas.palette
        if not count:
            canvas.write_wrapped(0, self.when_empty(), palette.muted)
            return
        heading = Canvas(canvas.width - 2, min(self.HEADING_ROWS, canvas.height), canvas.theme)
        self.draw_heading(heading)
        canvas.paste(2, 0, heading)
        rows = canvas.height - heading.height
        self.selected = max(0, min(self.selected, count - 1))
        self._first = max(0, min(self._first, self.selected, count - rows), self.selected - rows + 1)
        for y, index in enumerate(range(self._first, min(count, self._first + rows)), heading.height):
            row = Canvas(canvas.width - 2, 1, canvas.theme)
            self.draw_row(row, index)
            canvas.paste(2, y, row)
            if index == self.selected:
                canvas.write(0, y, "▸", palette.text if self.has_focus else palette.faint)
                if self.has_focus:
                    canvas.inks[y] = [
                        Ink(ink.colour, ink.background or palette.surface, True) for ink in canvas.inks[y]
                    ]

    def select(self, index: int) -> None:
        self.selected = max(0, min(index, self.count() - 1))
        self.refresh()
        self.post_message(self.Moved())

    def action_move(self, step: int) -> None:
        if not 0 <= self.selected + step < self.count():
            self.post_message(self.Overshot(step))
        self.select(self.selected + step)

    def action_page(self, pages: int) -> None:
        self.select(self.selected + pages * max(1, self.size.height - 2))

    def on_click(self, event: events.Click) -> None:
        row = event.y - 1 - self.HEADING_ROWS
        if row >= 0 and event.y < self.size.height - 1 and self._first + row < self.count():
            self.select(self._first + row)

    def on_mouse_scroll_up(self) -> None:
        self.select(self.selected - 1)

    def on_mouse_scroll_down(self) -> None:
        self.select(self.selected + 1)
