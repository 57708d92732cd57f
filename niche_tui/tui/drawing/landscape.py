"""Drawing a landscape with the population on it: a profile for one variable, and a shaded map for two."""

from collections import Counter
from functools import cache

import numpy as np
from textual.geometry import Region

from niche_tui.charts.landscape import CONTOURS, LandscapeView, Summit, cells_of
from niche_tui.charts.theme import Theme, blend
from niche_tui.common.arrays import Floats, Ints
from niche_tui.common.text import figure, percent
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span, span_width
from niche_tui.tui.drawing.plot import BRAILLE_DOTS, EIGHTHS
from niche_tui.tui.drawing.scales import multiples, round_step

PLAIN_SHADES = "    ░░░▒▒"  # for each contour, where there is no colour
CROWD = 0.02  # the share of the population in one cell that gets the largest dot


def draw_landscape(canvas: Canvas, view: LandscapeView, area: Region, *, bare: bool) -> None:
    """A `bare` one has no axes, no radius and no theory."""
    if area.width >= 8 and area.height >= 2:
        (Profile if view.terrain.dimensions == 1 else Map)(canvas, view, area, bare).draw()


class Picture:
    """What both forms do. A peak has its colour for as long as it is settled, and is grey otherwise."""

    def __init__(self, canvas: Canvas, view: LandscapeView, area: Region, bare: bool) -> None:
        self.canvas, self.theme, self.view = canvas, canvas.theme, view
        self.outer, self.area, self.bare = area, area, bare or area.height < 5 or area.width < 20
        self._settled = view.settled
        self._taken: set[tuple[int, int]] = set()  # cells of the canvas that no label may cover

    def colour(self, basin: int) -> str:
        return self.theme.colour_of(basin) if basin in self._settled else self.theme.fade(self.theme.palette.muted, 0.3)

    def put(self, column: int, row: int, glyph: str, ink: Ink) -> None:
        self.canvas.put(self.area.x + column, self.area.y + row, glyph, ink)

    def behind(self, column: int, row: int) -> str | None:
        """The colour that most of a cell has."""
        x, y = self.area.x + column, self.area.y + row
        glyph, ink = self.canvas.glyphs[y][x], self.canvas.inks[y][x]
        return ink.colour if glyph in EIGHTHS[5:] and self.theme.colour else ink.background

    def draw_points(self, columns: Ints, rows: Ints) -> None:
        basins = self.view.point_basins.tolist()
        cells = list(zip(columns.tolist(), rows.tolist(), strict=True))
        basin_in, text = dict(zip(cells, basins, strict=True)), self.theme.palette.text
        for cell, count in Counter(cells).items():
            glyph = "●" if count > max(1, CROWD * len(cells)) else "•"
            colour = blend(self.colour(basin_in[cell]), text, 0.6)
            self.put(*cell, glyph, Ink(colour, self.behind(*cell), bold=True))
            self._taken.add(cell)

    def shares(self, summit: Summit) -> list[list[Span]]:
        """Its label, and then a shorter one."""
        palette, niche = self.theme.palette, summit.niche
        colour = blend(self.theme.colour_of(summit.number), palette.text, 0.3) if niche.held else palette.muted
        observed: Span = (percent(niche.share), Ink(colour, bold=niche.held))
        if self.bare or np.isnan(niche.equilibrium):
            return [[observed]]
        return [[observed, (f" ┃{percent(niche.equilibrium)}", palette.theory)], [observed]]

    def label(self, spans: list[Span], places: list[tuple[int, int]], backing: str | None = None) -> bool:
        """From the first of these cells at which it covers nothing that matters."""
        width = span_width(spans)
        for start, row in places:
            column = max(0, min(start, self.area.width - width))
            cells = {(x, row) for x in range(column - 1, column + width + 1)}
            if 0 <= row < self.area.height and width <= self.area.width and self._taken.isdisjoint(cells):
                inks = [(text, Ink(ink) if isinstance(ink, str) else ink) for text, ink in spans]
                backed = [(text, ink._replace(background=backing)) for text, ink in inks]
                self.canvas.write_spans(self.area.x + column, self.area.y + row, backed)
                self._taken |= {(x, row) for x in range(column, column + width)}
                return True
        return False

    def draw_axes(self, upright: dict[int, str]) -> None:
        """`upright` has the labels of some rows."""
        palette, area, (name, (low, high)) = self.theme.palette, self.area, self.view.variables[0]
        for row in range(area.height):
            self.put(-1, row, "┤" if row in upright else "│", Ink(palette.faint))
            self.canvas.write_right(area.x - 1, area.y + row, upright.get(row, ""), palette.muted)
        free = self.canvas.write(self.outer.x, area.bottom, name, palette.text, area.x - self.outer.x - 1) + 1
        for value, text in _ticks(low, high, area.width // 11).items():
            column = area.x + round((value - low) / (high - low) * (area.width - 1))
            if (start := min(column - len(text) // 2, area.right - len(text))) >= free:
                free = self.canvas.write(start, area.bottom, text, palette.muted) + 1


class Profile(Picture):
    def draw(self) -> None:
        view, ticks = self.view, _ticks(self.view.floor, self.view.top, self.outer.height // 4)
        if not self.bare:
            self.area = self.outer.shrink((0, 0, 1, max(map(len, ticks.values()), default=1) + 1))
        width, height = self.area.size
        self._rows = height - min(1 + height // 20, height // 3)  # the rest are for the highest peak's label
        ground = view.ground(width)
        tops = np.where(np.isnan(ground.heights), 0, self._eighths(ground.heights))
        for column, (top, basin) in enumerate(zip(tops.tolist(), ground.basins.tolist(), strict=True)):
            self._draw_column(column, top, basin)
        columns = cells_of(view.points, width)[:, 0]
        self.draw_points(columns, self._row(self._eighths(view.terrain.heights(view.points))))
        for summit in view.summits:
            column, row = int(cells_of(summit.place, width)[0]), int(self._row(self._eighths(summit.height)))
            for spans in self.shares(summit):
                if self.label(spans, [(column - span_width(spans) // 2, row - up) for up in (1, 2)]):
                    break
        if not self.bare:
            self.draw_axes({int(self._row(self._eighths(value))): text for value, text in ticks.items()})
            self._draw_radius()

    def _eighths(self, heights: Floats | float) -> Ints:
        """Of a row, from the bottom."""
        part = np.nan_to_num((heights - self.view.floor) / (self.view.top - self.view.floor)).clip(0, 1)
        return np.asarray(np.rint(1 + part * (8 * self._rows - 1)), np.int64)

    def _row(self, eighths: Ints) -> Ints:
        return self.area.height - 1 - (eighths - 1) // 8

    def _draw_column(self, column: int, top: int, basin: int) -> None:
        """It fades towards the bottom."""
        for floor in range(0, top, 8):
            row, glyph = self.area.height - 1 - floor // 8, EIGHTHS[min(top - floor, 8)]
            depth = 1 - floor / (8 * self._rows)
            colour = self.theme.fade(self.colour(basin), round(0.4 + 0.25 * depth, 2))
            if not self.theme.colour:
                self.put(column, row, "░" if top - floor > 4 else "_", Ink(self.theme.palette.text))
            elif glyph == EIGHTHS[8]:  # a background has no seams, whatever the font
                self.put(column, row, " ", Ink(colour, colour))
            else:
                self.put(column, row, glyph, Ink(colour))
            self._taken.add((column, row))

    def _draw_radius(self) -> None:
        """A bracket that is one radius long, as high and as far to the right as there is room."""
        if self.view.radius is None:
            return
        length, text = round(self.view.reach * self.area.width), self.theme.palette.text
        bracket = "├" + "─" * (min(length, self.area.width - 1) - 1) + "┤" if length else "│"
        words = f"radius {figure(self.view.radius)} "
        named: list[Span] = [(words, self.theme.palette.muted), (bracket, text)]
        for spans in (named, named[1:]):
            ends = range(self.area.width - span_width(spans), -1, -2)
            if self.label(spans, [(column, row) for row in range(self.area.height) for column in ends]):
                return


class Map(Picture):
    """A cell is two pixels, one above the other."""

    def draw(self) -> None:
        view, (name, (low, high)) = self.view, self.view.variables[1]
        ticks = _ticks(low, high, self.outer.height // 4)
        if not self.bare:
            self.area = self.outer.shrink((0, 0, 1, max(map(len, ticks.values()), default=1) + 1))
        width, height = self.area.size
        self._draw_ground()
        if not self.bare:
            rows = {min(int((high - value) / (high - low) * height), height - 1): text for value, text in ticks.items()}
            self.draw_axes(rows | {0: name[: self.area.x - self.outer.x - 1]})
            self._draw_radius()
        columns, rises = cells_of(view.points, width, height).T
        self.draw_points(columns, height - 1 - rises)
        places = [(x, height - 1 - y) for x, y in (cells_of(s.place, width, height).tolist() for s in view.summits)]
        self._taken = {(x + across, y) for x, y in places for across in (-1, 0, 1)}  # a label may cover strays
        gap = 1 + height // 14
        for summit, (column, row) in zip(view.summits, places, strict=True):
            if not summit.niche.held:
                self.put(column, row, "×", Ink(self.theme.palette.text, self.behind(column, row)))
            outward = -gap if row < height / 2 else gap
            for spans in self.shares(summit):
                start = column - span_width(spans) // 2
                beside = [(start, row + outward), (start, row - outward), (column + 3, row)]
                if self.label(spans, beside, self.theme.palette.background):
                    break

    def _draw_ground(self) -> None:
        ground = self.view.ground(self.area.width, 2 * self.area.height)
        pixels = np.stack([ground.contours, ground.basins], axis=2).swapaxes(0, 1)[::-1]
        cells = np.concatenate([pixels[::2], pixels[1::2]], axis=2).tolist()
        glyph_and_ink = cache(self._cell)
        for y, row in enumerate(cells, self.area.y):
            glyphs, inks = zip(*(glyph_and_ink(*cell) for cell in row), strict=True)
            span = slice(self.area.x, self.area.right)
            self.canvas.glyphs[y][span], self.canvas.inks[y][span] = glyphs, inks

    def _cell(self, upper: int, upper_basin: int, lower: int, lower_basin: int) -> tuple[str, Ink]:
        if not self.theme.colour:
            return PLAIN_SHADES[max(upper, lower, 0)], Ink(self.theme.palette.muted)
        below, above = (
            _shade(self.theme, self.colour(basin), contour)
            for contour, basin in ((lower, lower_basin), (upper, upper_basin))
        )
        return " " if below == above else "▄", Ink(below, above)

    def _draw_radius(self) -> None:
        """A ring around the highest peak."""
        if self.view.radius is None:
            return
        turns = np.linspace(0, 2 * np.pi, 8 * (self.area.width + self.area.height))
        ring = self.view.highest + self.view.reach * np.column_stack([np.cos(turns), np.sin(turns)])
        dots = cells_of(ring[((ring >= 0) & (ring <= 1)).all(axis=1)], 2 * self.area.width, 4 * self.area.height)
        bits: Counter[tuple[int, int]] = Counter()
        for across, up in {(across, up) for across, up in dots.tolist()}:
            bits[across // 2, self.area.height - 1 - up // 4] += int(BRAILLE_DOTS[3 - up % 4, across % 2])
        for cell, pattern in bits.items():
            glyph = chr(0x2800 + pattern) if self.theme.braille else "·"
            self.put(*cell, glyph, Ink(self.theme.palette.text, self.behind(*cell)))


def _shade(theme: Theme, colour: str, contour: int) -> str:
    """Stronger with height. Where there is no height there is nothing."""
    return theme.fade(colour, 1 if contour < 0 else 0.93 - 0.6 * contour / (CONTOURS - 1))


def _ticks(low: float, high: float, count: int) -> dict[float, str]:
    """About so many round values, with their labels."""
    step = round_step((high - low) / max(count, 2))
    values = multiples(step, low - 1e-6 * step, high + 1e-6 * step)
    return {value: f"{value + 0.0:,.10g}" for value in values}
