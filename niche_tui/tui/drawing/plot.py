"""Lines, bands and stacked areas in a rectangle of a canvas."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

import numpy as np
from textual.geometry import Region

from niche_tui.common.arrays import Floats
from niche_tui.tui.drawing.canvas import Canvas, Ink
from niche_tui.tui.drawing.scales import resample

Stroke = Literal["solid", "dashed", "dotted", "beaded"]
EIGHTHS = " ▁▂▃▄▅▆▇█"
SHADES = "█░▓▒"
_PATTERNS = {"dashed": (4, 6), "dotted": (1, 2), "beaded": (2, 4)}  # dots drawn, in every so many
_BRAILLE_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


class Plot:
    """Later drawing covers earlier, so areas go first. Whatever lies past `now` is faded."""

    def __init__(
        self, canvas: Canvas, area: Region, x: tuple[float, float], y: tuple[float, float], now: float | None = None
    ) -> None:
        self.canvas, self.look = canvas, canvas.look
        self.area = Region(area.x, area.y, max(area.width, 1), max(area.height, 1))
        self.x_range, self.y_range = (x[0], max(x[1], x[0] + 1e-9)), (y[0], max(y[1], y[0] + 1e-12))
        self._faded_from = self.area.width if now is None else self.column(now) + 1
        self._backgrounds: dict[tuple[int, int], str] = {}
        self._lines: Counter[tuple[int, int]] = Counter()
        self._brims: set[tuple[int, int]] = set()  # cells that hold the top edge of an area

    def column(self, x: float) -> int:
        low, high = self.x_range
        dots = 2 if self.look.braille else 1
        return round((x - low) / (high - low) * (self.area.width * dots - 1)) // dots

    def row(self, y: float) -> int:
        dots = 4 if self.look.braille else 1
        return int(self._depths(np.array(y), self.area.height * dots)) // dots

    def line(self, x: Floats, y: Floats, colour: str, stroke: Stroke = "solid", marker: int | None = None) -> None:
        """NaN leaves a gap. Lines that have a `marker`, a series' number, take turns where they coincide, and bear
        that series' symbol where there is no colour."""
        for column, row, glyph in (self._dotted_line if self.look.braille else self._boxed_line)(x, y, stroke):
            if marker is not None:
                self._lines[column, row] += 1
                if column % self._lines[column, row]:
                    continue
            if stroke == "solid" or (column, row) not in self._brims:
                self.put(column, row, glyph, colour)
        if marker is not None and not self.look.colour:
            values = self._columns(x, y)
            for column in range(marker * 3 % 8, len(values), 8):
                if not np.isnan(values[column]):
                    self.put(column, self.row(values[column]), self.look.key(marker), colour)

    def band(self, x: Floats, low: Floats, high: Floats, colour: str) -> None:
        """A tint behind the lines, or without colour a dotted outline."""
        if not self.look.colour or self.area.height < 8:  # a tint is a whole cell high, which would mislead here
            for edge in (low, high):
                self.line(x, edge, self.look.fade(colour, 0.55), "dotted")
            return
        rows = self.area.height * 4
        tops, bottoms = (self._depths(self._columns(x, edge), rows) for edge in (high, low))
        for column in np.flatnonzero(~np.isnan(tops + bottoms)).tolist():
            for row in range(int(tops[column]) // 4, int(bottoms[column]) // 4 + 1):
                inside = min(bottoms[column] + 1, row * 4 + 4) - max(tops[column], row * 4)
                self._backgrounds[column, row] = self._inked(self.look.fade(colour, 1 - 0.04 * inside), column)
                self.put(column, row, " ", colour)

    def stack(self, x: Floats, layers: Sequence[Floats], colours: Sequence[str]) -> None:
        """Areas on top of each other, the first at the bottom."""
        tops = np.cumsum([self._columns(x, layer) for layer in layers], axis=0)
        self._fill(tops, [[colour] * self.area.width for colour in colours])

    def shaded(self, x: Floats, y: Floats, colour_of: Callable[[float], str]) -> None:
        """One area, each column in the colour for its value."""
        tops = self._columns(x, y)
        self._fill(tops[None], [[colour_of(top) for top in np.nan_to_num(tops).tolist()]])

    def _fill(self, tops: Floats, colours: Sequence[Sequence[str]]) -> None:
        """`tops[layer, column]` are where the layers end, and `colours[layer][column]` their colours."""
        low, high = self.y_range
        height, ground = self.area.height, self.look.palette.background
        ends = np.rint(np.nan_to_num((tops - low) / (high - low)) * height * 8)
        ends[-1] = np.maximum(ends[-1], tops[-1] > 0)  # something never looks like nothing
        # A cell has two colours: that of the layer at its bottom, and that of the one which fills most of the rest.
        floors = np.arange(height)[:, None] * 8
        lower = (ends[:, None] <= floors).sum(axis=0)
        filled = np.take_along_axis(np.vstack([ends, np.full(ends.shape[1], np.inf)]), lower, axis=0) - floors
        filled = np.minimum(filled, 8).astype(int)
        upper = (ends[:, None] <= floors + (filled + 8) // 2).sum(axis=0)
        for level, column in zip(*(index.tolist() for index in np.nonzero(lower < len(tops))), strict=True):
            row, eighths, under, over = (
                height - 1 - level,
                filled[level, column],
                lower[level, column],
                upper[level, column],
            )
            colour = self._inked(colours[under][column], column)
            behind = self._inked(colours[over][column], column) if over < len(tops) else ground
            if self.look.colour:
                if eighths == 8 or over < len(tops):
                    self._backgrounds[column, row] = colour if eighths > 4 else behind
                else:
                    self._brims.add((column, row))
                glyph, ink = (" ", Ink(colour, colour)) if eighths == 8 else (EIGHTHS[eighths], Ink(colour, behind))
            elif over < len(tops) or eighths == 8:
                glyph, ink = SHADES[(under if eighths > 3 else over) % len(SHADES)], Ink(colour)
            else:
                glyph, ink = EIGHTHS[eighths], Ink(colour)
            self.canvas.put(self.area.x + column, self.area.y + row, glyph, ink)

    def rule(self, x: float, glyph: str, colour: str) -> None:
        """A vertical line that passes behind the curves."""
        if 0 <= (column := self.column(x)) < self.area.width:
            for row in range(min(self.area.height, self.canvas.height - self.area.y)):
                under = self.canvas.glyphs[self.area.y + row][self.area.x + column : self.area.x + column + 1]
                if under and under[0] in EIGHTHS + SHADES:
                    self.put(column, row, glyph, colour)

    def put(self, column: int, row: int, glyph: str, colour: str) -> None:
        ink = Ink(self._inked(colour, column), self._backgrounds.get((column, row)))
        self.canvas.put(self.area.x + column, self.area.y + row, glyph, ink)

    def _inked(self, colour: str, column: int) -> str:
        return colour if column < self._faded_from else self.look.fade(colour, 0.7)

    def _columns(self, x: Floats, y: Floats, dots: int = 1) -> Floats:
        return resample(x, y, *self.x_range, self.area.width * dots)

    def _depths(self, values: Floats, rows: int) -> Floats:
        low, high = self.y_range
        return np.asarray(np.clip(np.floor((high - values) / (high - low) * rows), 0, rows - 1))

    def _dotted_line(self, x: Floats, y: Floats, stroke: Stroke) -> Iterator[tuple[int, int, str]]:
        width, height = self.area.size
        depths = self._depths(self._columns(x, y, 2), height * 4)
        top = bottom = depths
        if stroke == "solid":  # reach halfway to each neighbour, so that steep parts stay joined
            halfway = (depths[1:] + depths[:-1]) / 2
            before, after = np.append(np.nan, halfway), np.append(halfway, np.nan)
            top = np.fmin(depths, np.ceil(np.fmin(before, after)))
            bottom = np.fmax(depths, np.floor(np.fmax(before, after)))
        else:
            on, period = _PATTERNS[stroke]
            top = np.where(np.arange(width * 2) % period < on, top, np.nan)
        rows = np.arange(height * 4)[:, None]
        dots = ((rows >= top) & (rows <= bottom)).reshape(height, 4, width, 2)
        cells = np.einsum("hawb,ab->hw", dots, _BRAILLE_DOTS)
        down, across = np.nonzero(cells)
        for row, column, bits in zip(down.tolist(), across.tolist(), cells[down, across].tolist(), strict=True):
            yield column, row, chr(0x2800 + bits)

    def _boxed_line(self, x: Floats, y: Floats, stroke: Stroke) -> Iterator[tuple[int, int, str]]:
        previous = None
        for column, depth in enumerate(self._depths(self._columns(x, y), self.area.height).tolist()):
            row = None if np.isnan(depth) else int(depth)
            if row is None or (stroke == "beaded" and column % 2):
                pass
            elif stroke != "solid" or previous in (None, row):
                yield column, row, {"solid": "─", "dashed": "╌"}.get(stroke, "·")
            elif previous is not None:
                for between in range(min(row, previous) + 1, max(row, previous)):
                    yield column, between, "│"
                yield column, previous, "╮" if row > previous else "╯"
                yield column, row, "╰" if row > previous else "╭"
            previous = row
