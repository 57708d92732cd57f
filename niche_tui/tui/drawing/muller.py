"""Drawing an ancestry, on the screen or in the shell."""

from itertools import pairwise

import numpy as np
from rich.cells import cell_len
from textual.geometry import Region

from niche_tui.charts.ancestry import LINE, STONES, Descent
from niche_tui.charts.graphs import Hue, Role, Series
from niche_tui.charts.session import shared_word
from niche_tui.charts.theme import FILLS, Theme
from niche_tui.sessions.descent import STEP_MARKS, StepKind
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span
from niche_tui.tui.drawing.chart import Chart, as_percent
from niche_tui.tui.drawing.graph import name_bands
from niche_tui.tui.drawing.plot import EIGHTHS, Plot
from niche_tui.tui.drawing.scales import resample

STONE, HERE = "▀", "◉"
SHADES: tuple[Hue, ...] = (FILLS.index("▓"), FILLS.index("▒"), Role.UNSKILLED)
STRIPS = 2  # rows, for the steps and the stepping stones
MIXED = ({"gain", "loss"}, {"gain", "trade"}, {"loss", "trade"})  # steps in one column that are shown as a trade
AXIS_WIDTH, WIDEST_NAME, LEAST_PLOT_ROWS = 5, 16, 11


def step_mark(theme: Theme, kind: StepKind) -> tuple[str, str]:
    return STEP_MARKS[kind], theme.palette.muted if kind in ("loss", "move") else theme.palette.text


def legend(theme: Theme, descent: Descent) -> list[list[Span]]:
    muted, kinds = theme.palette.muted, {step.kind for step in descent.steps}
    words: dict[StepKind, str] = {"gain": "gain", "loss": "loss", "trade": "both", "move": "new niche"}
    items: list[list[Span]] = [
        [("━━", theme.palette.text), (f" {LINE}", muted)],
        [(STONE, theme.palette.bad), (f" {STONES}", muted)],
    ]
    for kind, word in words.items():
        if kind in kinds:
            items.append([step_mark(theme, kind), (f" {word}", muted)])
    return items


def draw_descent(canvas: Canvas, descent: Descent, cursor: int | None = None) -> Chart:
    """The Muller plot, and along the same axis the line's steps, its stepping stones and, given room, its skills."""
    graph, palette = descent.muller, canvas.palette
    top = 1 if graph.marks else 0
    lanes = list(descent.skills.series)
    if canvas.height - top - STRIPS - len(lanes) < LEAST_PLOT_ROWS:
        lanes = []
    names = [lane.label for lane in lanes]
    if max(map(cell_len, names), default=0) > WIDEST_NAME:
        names = [name.removeprefix(shared_word(names)) for name in names]
    left = min(max([AXIS_WIDTH, *map(cell_len, names)]), WIDEST_NAME) + 1
    area = Region(left - AXIS_WIDTH, top, canvas.width - left + AXIS_WIDTH, canvas.height - top - STRIPS - len(lanes))
    chart = Chart(canvas, graph.x_range, (0, 1), y_format=as_percent, area=area, filled=True)
    owners = chart.stream(graph.series if canvas.theme.colour else [_in_grey(band) for band in graph.series])
    assert graph.path
    cells = _cells_along(chart, graph.path)
    for column, row, _ in cells:
        owners[row, column] = -1  # no name is written across the line
    name_bands(chart, graph, owners)
    for column, row, glyph in cells:
        _put_over(chart, column, row, glyph)
    for generation, _ in graph.marks:
        chart.rule(generation, "┊", palette.muted)
    chart.label_marks(0, graph.marks, canvas.width)
    _draw_strips(chart, descent, area.bottom, cursor)
    for y, (lane, name) in enumerate(zip(lanes, names, strict=True), area.bottom + STRIPS):
        strip = Plot(canvas, Region(chart.area.x, y, chart.area.width, 1), graph.x_range, (0, 8 / 7))
        strip.lane(lane.x, lane.y, lane.y if lane.brightness is None else lane.brightness)
        held = cursor is not None and lane.label in descent.ancestry.ancestors[cursor].mastered
        canvas.write(0, y, name, Ink(palette.text, bold=True) if held else palette.muted, left - 1)
    if cursor is not None:
        chart.rule(cursor, "│", palette.text)
        if rows := [row for column, row, _ in cells if column == chart.column(cursor)]:
            _put_over(chart, chart.column(cursor), rows[-1], HERE)
    return chart


def _in_grey(band: Series) -> Series:
    """Dozens of patterns would be noise, so without colour only the clades on the line's way have a shade."""
    if band.minor:
        return band._replace(hue=Role.OTHERS)
    return band._replace(hue=SHADES[band.hue % len(SHADES)]) if isinstance(band.hue, int) else band


def _cells_along(plot: Plot, path: Series) -> list[tuple[int, int, str]]:
    """The column, row and glyph of each cell of a bold line. Where it turns, the cell that it turns into is last."""
    heights = resample(path.x, path.y, *plot.x_range, plot.area.width).tolist()
    rows = [None if np.isnan(height) else plot.row(height) for height in heights]
    cells = []
    for column, (before, row) in enumerate(pairwise([None, *rows])):
        if row is None:
            continue
        if before is None or before == row:
            cells.append((column, row, "━"))
            continue
        cells += [(column, between, "┃") for between in range(min(before, row) + 1, max(before, row))]
        cells += [(column, before, "┓" if row > before else "┛"), (column, row, "┗" if row > before else "┏")]
    return cells


def _put_over(plot: Plot, column: int, row: int, glyph: str) -> None:
    """On a faded track of the colour that fills most of the cell, so that one ink shows on every band."""
    canvas, x, y = plot.canvas, plot.area.x + column, plot.area.y + row
    if x < canvas.width and y < canvas.height:
        ink = canvas.inks[y][x]
        behind = ink.colour if ink.background and canvas.glyphs[y][x] in EIGHTHS[5:] else ink.background
        track = canvas.theme.fade(behind, 0.5) if behind else None
        canvas.put(x, y, glyph, Ink(canvas.palette.text, track, bold=True))


def _draw_strips(chart: Chart, descent: Descent, y: int, cursor: int | None) -> None:
    canvas, palette = chart.canvas, chart.theme.palette
    canvas.write_right(chart.area.x - 1, y, "steps", palette.muted)
    canvas.write_right(chart.area.x - 1, y + 1, "worse", palette.muted)
    kinds: dict[int, StepKind] = {}
    for step in descent.steps:
        column = chart.column(step.ancestor.generation)
        if step.kind != "move" or column not in kinds:
            kinds[column] = "trade" if {kinds.get(column), step.kind} in MIXED else step.kind
    for column, kind in kinds.items():
        glyph, colour = step_mark(chart.theme, kind)
        chosen = cursor is not None and column == chart.column(cursor)
        canvas.put(chart.area.x + column, y, glyph, Ink(palette.background, palette.text) if chosen else Ink(colour))
    for start, end, _ in descent.muller.stretches:
        for column in range(chart.column(start), chart.column(end) + 1):
            canvas.put(chart.area.x + column, y + 1, STONE, Ink(palette.bad))
