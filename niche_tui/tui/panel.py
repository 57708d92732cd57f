"""Widgets that draw themselves on a canvas."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, Protocol, Self, cast

from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from niche_tui.charts.theme import Theme
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span, span_width


class _Themed(Protocol):
    chart_theme: Theme


class _Row(Strip):
    """A plain strip that is "divided" into one piece caches itself. Every paint would then be left to the cycle
    collector, whose pauses make the keys stutter."""

    def divide(self, cuts: Iterable[int]) -> Sequence[Strip]:
        inside = [cut for cut in cuts if cut <= self.cell_length]
        return [self] if inside == [self.cell_length] else super().divide(inside)


class Drawing(Widget):
    """Override `draw`, and call `refresh` when there is something new."""

    _painted: tuple[Size, list[Strip]] | None = None

    @property
    def theme(self) -> Theme:
        return cast(_Themed, self.app).chart_theme

    def draw(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def paint(self) -> Canvas:
        canvas = Canvas(*self.size, self.theme)
        self.draw(canvas)
        return canvas

    def refresh(self, *regions: Region, repaint: bool = True, layout: bool = False, recompose: bool = False) -> Self:
        self._painted = None
        return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)

    def render_lines(self, crop: Region) -> list[Strip]:
        # These widgets have no CSS borders or padding, so Textual's pass over every segment would be wasted.
        if self._painted is None or self._painted[0] != self.size:
            size, rows, background = self.size, self.paint().rows(), self.background_colors[1]
            for line_filter in self.get_line_filters():
                rows = [line_filter.apply(row, background) for row in rows]
            self._painted = size, [_Row(row, size.width) for row in rows]
        return [strip.crop(crop.x, crop.right) for strip in self._painted[1][crop.y : crop.bottom]]


class Panel(Drawing, can_focus=True):
    """A drawing in a titled frame. `draw` gets the inside, which starts at `INSET`."""

    TITLE = ""
    GUIDE: ClassVar[str] = ""
    """What the help screen tells a student about it."""
    INSET = (2, 1)

    def legend(self) -> list[list[Span]]:
        """Items for the top edge. Those that do not fit go on the bottom edge."""
        return []

    def heading(self) -> list[Span]:
        return [(self.TITLE, Ink(self.theme.palette.text, bold=True))]

    def remarks(self, *texts: str) -> list[list[Span]]:
        """A legend of plain words, without the empty ones."""
        return [[(text, self.theme.palette.muted)] for text in texts if text]

    def paint(self) -> Canvas:
        canvas = Canvas(*self.size, self.theme)
        left, top = self.INSET
        if canvas.width > 2 * left + 4 and canvas.height > 2 * top:
            inside = Canvas(canvas.width - 2 * left, canvas.height - 2 * top, canvas.theme)
            self.draw(inside)
            canvas.paste(left, top, inside)
        self._draw_frame(canvas)
        return canvas

    def _draw_frame(self, canvas: Canvas) -> None:
        palette, right, bottom = canvas.palette, canvas.width - 1, canvas.height - 1
        edge = Ink(palette.muted if self.has_focus else palette.faint)
        corners, across, down = ("┏┓┗┛", "━", "┃") if self.has_focus else ("╭╮╰╯", "─", "│")
        for y in range(1, bottom):
            canvas.put(0, y, down, edge)
            canvas.put(right, y, down, edge)
        canvas.write(0, bottom, corners[2] + across * (right - 1) + corners[3], edge)
        canvas.write(0, 0, corners[0] + across * (right - 1) + corners[1], edge)
        used = canvas.write_spans(1, 0, [(" ", edge), *self.heading(), (" ", edge)])
        canvas.put(right, 0, corners[1], edge)
        items = self.legend()
        for y, room in ((0, right - used - 2), (bottom, right - 2)):
            spans: list[Span] = []
            while items and span_width(spans) + span_width(items[0]) + 2 <= room:
                spans += [(" ", edge), *items.pop(0), (" ", edge)]
            canvas.write_spans(right - 1 - span_width(spans), y, spans)
