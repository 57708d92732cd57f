"""A plot with axes and labels."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from textual.geometry import Region

from niche_tui.common.text import figure
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span
from niche_tui.tui.drawing.plot import Plot
from niche_tui.tui.drawing.scales import multiples, round_step, row_step


class EdgeLabel(NamedTuple):
    value: float
    spans: Sequence[Span]


def as_percent(value: float) -> str:
    return f"{value * 100:g}%"


def as_number(value: float) -> str:
    return f"{value:,.10g}"


def as_count(value: float) -> str:
    return as_number(value) if value == round(value) else ""


class Chart(Plot):
    """Fills `area`, the whole canvas by default, leaving `margin` columns on the right for `label_edge`.

    Ticks stand mid-row, beside their labels. An area that is `filled` to the brim has its ticks at the nearest rows.
    """

    def __init__(
        self,
        canvas: Canvas,
        x: tuple[float, float],
        y: tuple[float, float],
        *,
        y_format: Callable[[float], str] = as_number,
        margin: int = 0,
        now: float | None = None,
        area: Region | None = None,
        filled: bool = False,
    ) -> None:
        area = area or Region(0, 0, canvas.width, canvas.height)
        axis_rows = 0 if area.height < 4 else 1
        height = area.height - axis_rows
        low, high = y[0], max(y[1], y[0] + 1e-9)
        step, pitch = row_step(high - low, max(height - 1, 1))
        labels = {value: y_format(value) for value in multiples(step, low, high)}
        if y_format is as_number and not 1e-4 <= max(abs(low), abs(high)) < 1e7:
            labels = {value: figure(value) for value in labels}
        elif filled:
            labels = {value: y_format(value) for value in ((low, high) if height < 7 else (low, high / 2, high))}
        elif y_format is as_number:
            decimals = max((len(text.partition(".")[2]) for text in labels.values()), default=0)
            labels = {value: f"{value:,.{decimals}f}" if value else "0" for value in labels}
        left = max(map(len, labels.values()), default=0) + 1
        bottom = low - 0.4 * step / pitch
        inside = Region(area.x + left, area.y, area.width - left - margin, height)
        y_range = (low, high) if filled else (bottom, bottom + max(height, 2) * step / pitch)
        super().__init__(canvas, inside, x, y_range, now)
        self._right = area.right
        self._draw_y_axis(labels)
        self._draw_x_axis(axis_rows)

    def label_edge(self, labels: Sequence[EdgeLabel]) -> None:
        """Each label as near to its value's row as the others allow. If rows run short, the first ones get them."""
        kept = sorted(labels[: self.area.height], key=lambda label: -label.value)
        rows: list[int] = []
        for label in kept:
            rows.append(max(self.row(label.value), rows[-1] + 1 if rows else 0))
        for place, (row, label) in enumerate(zip(rows, kept, strict=True)):
            x, y = self.area.right + 1, self.area.y + min(row, self.area.height - len(kept) + place)
            for text, ink in label.spans:
                x = self.canvas.write(x, y, text, ink, self._right - x)

    def label_marks(self, y: int, marks: Sequence[tuple[int, str]], end: int) -> None:
        """On a row of the canvas above the plot. A label gives way to the next, and none goes past column `end`."""
        inside = [(self.area.x + self.column(x), text) for x, text in marks if self.x_range[0] <= x <= self.x_range[1]]
        for place, (x, text) in enumerate(inside):
            before = inside[place - 1][0] + cell_len(inside[place - 1][1]) + 2 if place else 0
            room = (inside[place + 1][0] if place + 1 < len(inside) else end) - x - 1
            self.canvas.write(x, y, "▾", self.theme.palette.text)
            if cell_len(text) <= room:
                self.canvas.write(x + 1, y, text, Ink(self.theme.palette.text, bold=True))
            elif x - cell_len(text) >= before:
                self.canvas.write_right(x, y, text, Ink(self.theme.palette.text, bold=True))

    def _draw_y_axis(self, labels: dict[float, str]) -> None:
        palette, x = self.theme.palette, self.area.x - 1
        by_row = {self.row(value): text for value, text in labels.items()}
        for row in range(self.area.height):
            self.canvas.put(x, self.area.y + row, "┤" if by_row.get(row) else "│", Ink(palette.faint))
            self.canvas.write_right(x, self.area.y + row, by_row.get(row, ""), palette.muted)

    def _draw_x_axis(self, rows: int) -> None:
        palette, (x, _, width, _), y = self.theme.palette, self.area, self.area.bottom
        free = 0
        room = max(len(as_number(round(self.x_range[1]))) + 4, 7 if width < 60 else 12)
        low, high = self.x_range
        whole = high - low >= 1 and low == round(low) and high == round(high)  # as generations are
        step = round_step(max(1 if whole else 0, (high - low) / max(2, width // room)))
        for value in multiples(step, *self.x_range) if rows else ():
            text, column = as_number(value), x + self.column(value)
            if (start := min(column - len(text) // 2, self._right - len(text))) >= free:
                free = self.canvas.write(start, y, text, palette.muted) + 1
