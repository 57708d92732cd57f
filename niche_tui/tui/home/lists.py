"""The home screen's two lists."""

from itertools import accumulate
from pathlib import Path

import numpy as np
from rich.cells import cell_len
from textual.geometry import Region, Size

from niche_tui.catalogue import Entry
from niche_tui.problems.bundle import bundled
from niche_tui.problems.files import load_problem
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
        row.write(0, 0, problem.name, Ink(row.palette.text, bold=True))
        row.write(max(len(p.name) for p in self.problems) + 2, 0, problem.description, row.palette.muted)


class SessionList(ListPanel):
    TITLE = "Saved sessions"
    HEADING_ROWS = 1
    GUIDE = (
        "Newest first, each with its outcome and a sparkline of its best error over the run, from 0 to "
        "its highest. Without cases, that is how far its best fitness fell short of the best that it reached. "
        "Enter replays one. Mark several with space to see them side by side."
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
        return [[(name, self.theme.palette.muted)]] if name else []

    def _columns(self, width: int) -> list[int]:
        """Where the problem, the treatments, the trend, the outcome and the seed start."""
        problem, treatments, outcome = (
            max(cell_len(getattr(entry, figure)) for entry in self.entries)
            for figure in ("problem", "treatments", "outcome")
        )
        widths = [min(max(problem, 7), 14), min(max(treatments, 9), width // 4), 16 if width > 90 else 10, outcome]
        return list(accumulate((each + 2 for each in widths), initial=2 if self.marked else 0))

    def draw_heading(self, row: Canvas) -> None:
        for x, text in zip(self._columns(row.width), ("problem", "treatment", "best error", "outcome"), strict=False):
            row.write(x, 0, text, row.palette.muted)

    def draw_row(self, row: Canvas, index: int) -> None:
        entry, palette = self.entries[index], row.palette
        problem, treatments, trend, outcome, seed = self._columns(row.width)
        if entry.path in self.marked:
            row.write(0, 0, "✓", palette.text)
        if entry.problem:
            row.write(problem, 0, entry.problem, Ink(palette.text, bold=True), treatments - problem - 2)
            row.write(treatments, 0, entry.treatments, palette.text, trend - treatments - 2)
        else:
            row.write(problem, 0, entry.path.name, palette.muted, outcome - problem - 2)
        if entry.trend:
            errors, width = np.array(entry.trend), outcome - trend - 2
            plot = Plot(row, Region(trend, 0, width, 1), (0, max(len(errors) - 1, 1)), (0, errors.max() * 8 / 7))
            row.write(trend, 0, "·" * width, palette.faint)
            plot.lane(np.arange(len(errors), dtype=float), errors, np.full(len(errors), 0.6))
        row.write(outcome, 0, entry.outcome, palette.text)
        text = "" if entry.seed is None else f"seed {entry.seed}"
        if entry.problem and row.width - seed >= 10:
            row.write(seed, 0, f"{text:<12}{entry.path.name}" if row.width - seed >= 54 else text, palette.muted)
