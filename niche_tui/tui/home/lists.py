"""The home screen's two lists."""

from pathlib import Path

import numpy as np
from rich.cells import cell_len
from textual.geometry import Region, Size

from niche_tui.catalogue import Entry
from niche_tui.problems.files import bundled, load_problem
from niche_tui.sessions.paths import FOLDER
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span
from niche_tui.tui.drawing.plot import Plot
from niche_tui.tui.list_panel import ListPanel


class ProblemList(ListPanel):
    TITLE = "Problems"
    GUIDE = "Enter starts one with its own settings; s lets you set the treatment, population, generations and seed."

    def __init__(self) -> None:
        super().__init__()
        # Species first: they are the simplest, and the place to begin.
        self.problems = sorted(map(load_problem, bundled()), key=lambda problem: not problem.species())

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self.count() + 2

    def count(self) -> int:
        return len(self.problems)

    def draw_row(self, row: Canvas, index: int) -> None:
        problem = self.problems[index]
        row.write(0, 0, problem.name, Ink(row.palette.accent, bold=True))
        row.write(max(len(p.name) for p in self.problems) + 2, 0, problem.description, row.palette.text)


class SessionList(ListPanel):
    TITLE = "Saved sessions"
    GUIDE = (
        "Newest first, each with its outcome and a sparkline of its best error or, for species, of its effective "
        "niches. Enter replays one. Mark several with space to see them side by side."
    )

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self.marked: list[Path] = []

    def count(self) -> int:
        return len(self.entries)

    def when_empty(self) -> str:
        return f"None yet. Every run is saved in {FOLDER}/, under the folder that you start niche-tui in."

    def legend(self) -> list[list[Span]]:
        name = self.entries[self.selected].path.name if self.selected < self.count() and self.has_focus else ""
        return [[(name, self.niche_app.look.palette.muted)]] if name else []

    def draw_row(self, row: Canvas, index: int) -> None:
        entry, palette, x = self.entries[index], row.palette, 0
        if self.marked:
            x = row.write(0, 0, "✓ " if entry.path in self.marked else "  ", palette.good)
        for figure, most, ink in (
            ("problem", 14, Ink(palette.accent, bold=True)),
            ("treatments", row.width // 4, palette.text),
        ):
            width = min(most, max(cell_len(getattr(other, figure)) for other in self.entries))
            row.write(x, 0, getattr(entry, figure), ink, width)
            x += width + 2
        if not entry.problem:
            x = row.write(0, 0, entry.path.name, palette.muted, row.width // 2) + 2
        spark = 16 if row.width > 90 else 8
        if entry.trend:
            trend = np.array(entry.trend)
            plot = Plot(row, Region(x, 0, spark, 1), (0, max(len(trend) - 1, 1)), (0, trend.max() * 8 / 7))
            row.write(x, 0, "▁" * spark, palette.faint)
            plot.stack(np.arange(len(trend), dtype=float), [trend], [palette.good])
        x += (spark + 2) * bool(entry.problem)
        row.write(x, 0, entry.outcome, palette.text)
        x += max(cell_len(other.outcome) for other in self.entries) + 2
        seed = "" if entry.seed is None else f"seed {entry.seed}"
        if entry.problem and row.width - x >= 10:
            row.write(x, 0, f"{seed:<12}{entry.path.name}" if row.width - x >= 54 else seed, palette.muted)
