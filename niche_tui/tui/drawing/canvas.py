"""A grid of terminal cells. All text reaches the screen through `write`, which never reads markup."""

import textwrap
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from rich.cells import cell_len, get_character_cell_size, set_cell_size
from rich.segment import Segment
from rich.style import Style

from niche_tui.charts.theme import Theme
from niche_tui.common.text import plain


class Ink(NamedTuple):
    colour: str
    background: str | None = None
    bold: bool = False


Span = tuple[str, str | Ink]
"""Text, and its colour or ink."""


class Canvas:
    """Whatever falls outside is dropped, so drawing is safe at any size."""

    def __init__(self, width: int, height: int, theme: Theme) -> None:
        self.width, self.height, self.theme, self.palette = width, height, theme, theme.palette
        self.glyphs = [[" "] * width for _ in range(height)]
        self.inks = [[Ink(self.palette.text)] * width for _ in range(height)]

    def put(self, x: int, y: int, glyph: str, ink: Ink) -> None:
        if 0 <= x < self.width and 0 <= y < self.height:
            row = self.glyphs[y]
            # An empty cell is the right half of a wide glyph, and neither half can stay without the other.
            if not row[x] and x:
                row[x - 1] = " "
            if x + 1 < self.width and not row[x + 1]:
                row[x + 1] = " "
            row[x], self.inks[y][x] = glyph, ink

    def write(self, x: int, y: int, text: str, ink: str | Ink, width: int | None = None) -> int:
        """Text that ends in an ellipsis if it is wider than `width` or the canvas. Returns the next free column."""
        ink = Ink(ink) if isinstance(ink, str) else ink
        text = shorten(plain(text), self.width - x if width is None else min(width, self.width - x))
        if not 0 <= y < self.height or x < 0:
            return x + cell_len(text)
        start, end = x, x + len(text)
        if "" not in self.glyphs[y] and all(get_character_cell_size(glyph) == 1 for glyph in set(text)):
            self.glyphs[y][x:end], self.inks[y][x:end] = text, [ink] * len(text)
            return end
        for glyph in text:
            size = get_character_cell_size(glyph)
            if size == 0 and start < x <= self.width:
                self.glyphs[y][x - 1 if self.glyphs[y][x - 1] else x - 2] += glyph
            elif size and x + size <= self.width:
                self.put(x + size - 1, y, " ", ink)
                self.put(x, y, glyph, ink)
                if size == 2:
                    self.glyphs[y][x + 1] = ""
            x += size
        return x

    def write_right(self, end: int, y: int, text: str, ink: str | Ink) -> None:
        self.write(end - cell_len(text), y, text, ink)

    def write_spans(self, x: int, y: int, spans: Iterable[Span]) -> int:
        for text, ink in spans:
            x = self.write(x, y, text, ink)
        return x

    def write_centred(self, lines: list[Span]) -> None:
        for y, (text, ink) in enumerate(lines, max(0, (self.height - len(lines)) // 2)):
            self.write(max(0, (self.width - cell_len(text)) // 2), y, text, ink)

    def paste(self, x: int, y: int, other: "Canvas") -> None:
        """`other` must fit."""
        for row, (glyphs, inks) in enumerate(zip(other.glyphs, other.inks, strict=True), y):
            self.glyphs[row][x : x + other.width], self.inks[row][x : x + other.width] = glyphs, inks

    def write_wrapped(self, y: int, text: str, ink: str | Ink) -> int:
        """A paragraph, broken at spaces. Returns the next free row."""
        lines = wrapped(text, self.width, self.height - y)
        for row, line in enumerate(lines, y):
            self.write(0, row, line, ink)
        return y + len(lines)

    def rows(self) -> list[list[Segment]]:
        rows = []
        for glyphs, inks in zip(self.glyphs, self.inks, strict=True):
            segments, x = [], 0
            for ink, run in groupby(inks):
                end = x + len(list(run))
                segments.append(Segment("".join(glyphs[x:end]), _style(ink, self.palette.background)))
                x = end
            rows.append(segments)
        return rows


def shorten(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…" if width > 0 else ""


def wrapped(text: str, width: int, most: int) -> list[str]:
    """At most `most` lines, the last ending in an ellipsis if the text goes on."""
    width, most = max(width, 2), max(most, 0)
    paragraphs = text[: 2 * width * (most + 1)].split("\n")
    lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, width, break_on_hyphens=False)]
    if len(lines) > most > 0:
        lines[most - 1] = shorten(lines[most - 1] + " …", width)
    return lines[:most]


def span_width(spans: Iterable[Span]) -> int:
    return sum(cell_len(text) for text, _ in spans)


@lru_cache(maxsize=8192)
def _style(ink: Ink, background: str) -> Style:
    return Style(color=ink.colour, bgcolor=ink.background or background, bold=ink.bold)
