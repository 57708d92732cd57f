"""Lines, bands and stacked areas in a rectangle of a canvas."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np
from rich.cells import cell_len
from textual.geometry import Region

from niche_tui.charts.graphs import Hue, Role, Series, Stroke
from niche_tui.charts.theme import readable_on, symbol
from niche_tui.common.arrays import Bools, Floats, Ints
from niche_tui.tui.drawing.canvas import Canvas, Ink
from niche_tui.tui.drawing.scales import resample

EIGHTHS = " ▁▂▃▄▅▆▇█"
BEAD, POINT, SPECK = "•", "○", "·"
_PATTERNS = {"dashed": (4, 6), "dotted": (1, 2)}  # dots drawn, in every so many
BRAILLE_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


class Plot:
    """Later drawing covers earlier, so areas go first. Whatever lies past `now` is faded."""

    def __init__(
        self, canvas: Canvas, area: Region, x: tuple[float, float], y: tuple[float, float], now: float | None = None
    ) -> None:
        self.canvas, self.theme = canvas, canvas.theme
        self.area = Region(area.x, area.y, max(area.width, 1), max(area.height, 1))
        self.x_range, self.y_range = (x[0], max(x[1], x[0] + 1e-9)), (y[0], max(y[1], y[0] + 1e-12))
        self._faded_from = self.area.width if now is None else max(self.column(now), 0) + 1
        self._backgrounds: dict[tuple[int, int], str] = {}
        self._words: set[tuple[int, int]] = set()  # cells of the canvas that hold a label
        self._lines: Counter[tuple[int, int]] = Counter()

    def column(self, x: float) -> int:
        low, high = self.x_range
        dots = 2 if self.theme.braille else 1
        return round((x - low) / (high - low) * (self.area.width * dots - 1)) // dots

    def row(self, y: float) -> int:
        dots = 4 if self.theme.braille else 1
        return int(self._depths(np.array(y), self.area.height * dots)) // dots

    def line(self, x: Floats, y: Floats, hue: Hue, stroke: Stroke = "solid") -> None:
        """NaN leaves a gap. Lines of niches or treatments take turns where they coincide, and bear their symbols
        where there is no colour."""
        colour, named = self.theme.colour_of(hue), stroke == "solid" and not isinstance(hue, Role)
        if stroke == "points":
            for across, up in zip(x[~np.isnan(y)], y[~np.isnan(y)], strict=True):
                self.put(self.column(across), self.row(up), POINT, colour)
            return
        if stroke == "beaded":
            self._dot(x, y, BEAD, colour, slice(0, None, 2))
            return
        if hue == Role.PARENT and not self.theme.colour:
            stroke = "dotted"
        for column, row, glyph in (self._dotted_line if self.theme.braille else self._boxed_line)(x, y, stroke):
            if named:
                self._lines[column, row] += 1
                if column % self._lines[column, row]:
                    continue
            self.put(column, row, glyph, colour)
        if named and not self.theme.colour:
            self._dot(x, y, symbol(hue), colour, slice(ord(symbol(hue)) % 7, None, 8))

    def scatter(self, clouds: Sequence[tuple[Floats, Floats, Hue]]) -> None:
        """A dot for each point. A cell has one colour, so where clouds share it the later hides the earlier."""
        (low, high), (width, height) = self.x_range, self.area.size
        for x, y, hue in clouds:
            dots = np.zeros((height * 4, width * 2), bool)
            x, y = x[~np.isnan(y)], y[~np.isnan(y)]
            across = np.rint((x - low) / (high - low) * (width * 2 - 1)).clip(0, width * 2 - 1).astype(int)
            dots[self._depths(y, height * 4).astype(int), across] = True
            plain = SPECK if isinstance(hue, Role) else BEAD
            for column, row, glyph in self._braille(dots):
                self.put(column, row, glyph if self.theme.braille else plain, self.theme.colour_of(hue))

    def _dot(self, x: Floats, y: Floats, glyph: str, colour: str, columns: slice) -> None:
        for column, value in list(enumerate(self._columns(x, y).tolist()))[columns]:
            if not np.isnan(value):
                self.put(column, self.row(value), glyph, colour)

    def shade(self, x: Floats, low: Floats, high: Floats, hue: Hue) -> None:
        """A tint behind the lines, the stronger the more of a cell it covers. Without colour it is a stipple."""
        rows, colour = self.area.height * 4, self.theme.colour_of(hue)
        tops, bottoms = (self._depths(self._columns(x, edge), rows) for edge in (high, low))
        for column in np.flatnonzero(bottoms > tops).tolist():
            top, bottom = int(tops[column]), int(bottoms[column])
            for row in range(top // 4, bottom // 4 + 1):
                inside = min(bottom + 1, row * 4 + 4) - max(top, row * 4)
                if self.theme.colour:
                    self._backgrounds[column, row] = self._inked(self.theme.fade(colour, 1 - 0.06 * inside), column)
                    self.put(column, row, " ", colour)
                elif inside > 2:
                    self.put(column, row, "░", colour)

    def lane(self, x: Floats, y: Floats, brightness: Floats) -> None:
        """An area that rises from the bottom, with each column as bright as `brightness` says."""
        low, high = self.y_range
        heights = np.nan_to_num(self._columns(x, y))
        eighths = np.maximum(np.rint((heights - low) / (high - low) * self.area.height * 8), heights > 0)
        levels = np.nan_to_num(self._columns(x, brightness)).tolist()
        for column, (height, level) in enumerate(zip(eighths.astype(int).tolist(), levels, strict=True)):
            colour = self._inked(self.theme.brightness(level), column)
            for floor in range(0, min(height, self.area.height * 8), 8):
                row, filled = self.area.height - 1 - floor // 8, min(height - floor, 8)
                self.canvas.put(self.area.x + column, self.area.y + row, EIGHTHS[filled], Ink(colour))

    def stipple(self, x: Floats, y: Floats, hue: Hue) -> None:
        """An area of dots that rises from the bottom."""
        if not self.theme.braille:
            self.lane(x, y, np.full(len(x), 0.3))
            return
        depths = self._depths(self._columns(x, y, 2), self.area.height * 4)
        for column, row, glyph in self._braille(np.arange(self.area.height * 4)[:, None] >= depths):
            self.put(column, row, glyph, self.theme.colour_of(hue))

    def stream(self, bands: Sequence[Series], *, smooth: bool = False) -> Ints:
        """Shares of a whole, the first at the bottom. Returns, by row and column, the band that has a cell to
        itself, or -1."""
        height = self.area.height
        ends = np.cumsum([self._columns(band.x, band.y) for band in bands], axis=0)
        columns = np.flatnonzero(ends[-1] > 0)
        ends = ends[:, columns] / ends[-1, columns]
        if smooth:
            ends[:, 1:-1] = (ends[:, :-2] + ends[:, 1:-1] + ends[:, 2:]) / 3
        ends = np.rint(ends * height * 8)
        starts = np.vstack([np.zeros(len(columns)), ends[:-1]])
        # A cell has two colours. They are those of the layers that pass a quarter and three quarters of the way up.
        floors = np.arange(height)[::-1, None] * 8
        lower, upper = ((ends[:, None] <= floors + eighth).sum(axis=0) for eighth in (1, 6))
        border = (np.take_along_axis(ends, lower, axis=0) + np.take_along_axis(starts, upper, axis=0)) // 2
        filled = np.where(lower == upper, 0, border - floors).astype(int)
        glyph_and_ink = cache(partial(self._stream_cell, bands))
        faded, specked = np.broadcast_arrays(columns >= self._faded_from, (columns + np.arange(height)[:, None]) % 2)
        for row, cells in enumerate(np.stack([lower, upper, filled, faded, specked], axis=2).tolist()):
            for column, cell in zip(columns.tolist(), cells, strict=True):
                self.canvas.put(self.area.x + column, self.area.y + row, *glyph_and_ink(*cell))
        owners = np.full((height, self.area.width), -1)
        owners[:, columns] = np.where(lower == upper, lower, -1)
        owners[:, self._faded_from : self._faded_from + 1] = -1  # no label lies half in the faded part
        return owners

    def _stream_cell(
        self, bands: Sequence[Series], under: int, over: int, eighths: int, faded: int, specked: int
    ) -> tuple[str, Ink]:
        """Specks show that the others are many, and not one more band."""
        theme, column = self.theme, self._faded_from if faded else 0
        if not theme.colour:
            return theme.fill(bands[under if eighths > 4 else over].hue), Ink(theme.palette.text)
        glyph, colour = EIGHTHS[eighths], theme.band_colour(bands[under])
        if specked and not eighths and bands[over].hue == Role.OTHERS:
            glyph, colour = SPECK, theme.colour_of(Role.UNSKILLED)
        return glyph, Ink(self._inked(colour, column), self._inked(theme.band_colour(bands[over]), column))

    def label_band(self, column: int, row: int, text: str, band: Series) -> None:
        behind = self._inked(self.theme.band_colour(band), column + len(text) // 2)
        ink = Ink(self.theme.palette.muted if band.hue == Role.OTHERS else readable_on(behind), behind)
        if not self.theme.colour:
            column, text, ink = column - 1, f" {text} ", Ink(self.theme.palette.text, bold=True)
        self._write(column, row, text, ink)

    def note(self, y: float, text: str, hue: Hue) -> None:
        """Words near a level line, as far to the right as there are empty cells for them."""
        level, width = self.row(y), cell_len(text) + 2
        for row in (level - 1, level + 1, level - 2, level + 2):
            if 0 <= row < self.area.height and self.area.y + row < self.canvas.height:
                cells = self.canvas.glyphs[self.area.y + row][self.area.x : self.area.right]
                if (column := "".join(cell[:1] or "x" for cell in cells).rfind(" " * width)) >= 0:
                    ink = Ink(self.theme.colour_of(hue), self._backgrounds.get((column + width // 2, row)))
                    self._write(column + 1, row, text, ink)
                    return

    def _write(self, column: int, row: int, text: str, ink: Ink) -> None:
        start, y = self.area.x + column, self.area.y + row
        self._words.update((x, y) for x in range(start, self.canvas.write(start, y, text, ink)))

    def rule(self, x: float, glyph: str, colour: str) -> None:
        """A vertical line. It passes only through cells of one colour, and keeps that, so it hides no data."""
        column = self.column(x)
        if not 0 <= column < self.area.width or self.area.x + column >= self.canvas.width:
            return
        for y in range(self.area.y, min(self.area.bottom, self.canvas.height)):
            if (
                self.canvas.glyphs[y][self.area.x + column] in (" ", SPECK)
                and (self.area.x + column, y) not in self._words
            ):
                behind = self.canvas.inks[y][self.area.x + column].background
                self.canvas.put(self.area.x + column, y, glyph, Ink(readable_on(behind) if behind else colour, behind))

    def put(self, column: int, row: int, glyph: str, colour: str) -> None:
        ink = Ink(self._inked(colour, column), self._backgrounds.get((column, row)))
        self.canvas.put(self.area.x + column, self.area.y + row, glyph, ink)

    def _inked(self, colour: str, column: int) -> str:
        return colour if column < self._faded_from else self.theme.fade(colour, 0.7)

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
        return self._braille((rows >= top) & (rows <= bottom))

    def _braille(self, dots: Bools) -> Iterator[tuple[int, int, str]]:
        """The column, row and glyph of each cell that has a dot."""
        cells = np.einsum("hawb,ab->hw", dots.reshape(self.area.height, 4, self.area.width, 2), BRAILLE_DOTS)
        down, across = np.nonzero(cells)
        for row, column, bits in zip(down.tolist(), across.tolist(), cells[down, across].tolist(), strict=True):
            yield column, row, chr(0x2800 + bits)

    def _boxed_line(self, x: Floats, y: Floats, stroke: Stroke) -> Iterator[tuple[int, int, str]]:
        previous = None
        for column, depth in enumerate(self._depths(self._columns(x, y), self.area.height).tolist()):
            row = None if np.isnan(depth) else int(depth)
            if row is None:
                pass
            elif stroke != "solid" or previous in (None, row):
                yield column, row, {"solid": "─", "dashed": "╌"}.get(stroke, "·")
            elif previous is not None:
                for between in range(min(row, previous) + 1, max(row, previous)):
                    yield column, between, "│"
                yield column, previous, "╮" if row > previous else "╯"
                yield column, row, "╰" if row > previous else "╭"
            previous = row
