"""Drawing a `Graph`, on the screen or in the shell."""

import math
from itertools import groupby

import numpy as np
from rich.cells import cell_len
from textual.geometry import Region

from niche_tui.charts.graphs import Graph, Hue, Role, Series, decade, value_at
from niche_tui.charts.theme import Theme, symbol
from niche_tui.common.arrays import Ints
from niche_tui.common.text import percent
from niche_tui.tui.drawing.canvas import Canvas, Ink, Span, shorten, span_width
from niche_tui.tui.drawing.chart import Chart, EdgeLabel, as_count, as_number, as_percent
from niche_tui.tui.drawing.plot import BEAD, POINT, Plot
from niche_tui.tui.drawing.scales import round_step, round_top

FORMATS = {"number": as_number, "count": as_count, "percent": as_percent, "log10": decade}
STROKES = {"dashed": "╌", "dotted": "┈", "beaded": BEAD, "points": POINT}
LOWEST_TOPS = {"number": 0.01, "count": 2, "percent": 0.05, "log10": 2}
EQUILIBRIUM_WIDTH = 3


def key_of(theme: Theme, hue: Hue) -> Span:
    return symbol(hue), theme.colour_of(hue)


def draw_graph(canvas: Canvas, graph: Graph) -> None:
    """Each line ends in its key, and in its label if there is room. Only the last is shaded: tints cannot mix."""
    shaded = [series for series in graph.series if series.spread and series.style != "points"][:-1]
    series = [each._replace(spread=None) if any(each is other for other in shaded) else each for each in graph.series]
    draw_labelled_lines(canvas, graph._replace(series=series))


def draw_labelled_lines(
    canvas: Canvas, graph: Graph, cursor: float | None = None, now: float | None = None, area: Region | None = None
) -> Chart:
    """With a `cursor`, the labels stand at the values there, and give them."""
    labels, longest = [], max(canvas.width // 2 - 14, 1)
    if cursor is None:  # no figure follows the name
        longest = max(longest, canvas.width // 3 - 2)
    for series in graph.series:
        if series.label and np.isfinite(series.y).any():
            value = series.y[np.isfinite(series.y)][-1] if cursor is None else np.nan_to_num(value_at(series, cursor))
            name = shorten(series.label, longest)
            figure = "" if cursor is None else f" {graph.text(value)}"
            key = STROKES.get(series.style, symbol(series.hue))
            text = f"{key} {name}{figure}" if name == series.label or canvas.width > 44 else key
            labels.append(EdgeLabel(value, [(text, canvas.theme.colour_of(series.hue))]))
    margin = max((span_width(label.spans) + 1 for label in labels), default=0)
    if cursor is not None:  # a steady width, whatever the figures
        margin = min(max((cell_len(series.label) for series in graph.series), default=0) + 9, canvas.width // 3)
    chart = draw_lines(canvas, graph, now, area, margin)
    chart.label_edge(labels[::-1])
    return chart


def draw_lines(
    canvas: Canvas, graph: Graph, now: float | None = None, area: Region | None = None, margin: int = 0
) -> Chart:
    """Whatever lies past `now` is faded. `margin` columns stay free on the right."""
    drawn = [series for series in graph.series if np.isfinite(series.y).any()]
    shaded = [(series, series.spread) for series in drawn if series.spread and series.style != "points"]
    values = [series.y for series in drawn] + [spread[1] for _, spread in shaded]
    bottom, top = graph.bottom, graph.top
    if top is None:
        top = round_top(*values, floor=LOWEST_TOPS[graph.scale])
    elif graph.of_fitness and graph.scale == "number":
        step = round_step((top - bottom) / 5)
        bottom, top = math.floor(bottom / step + 1e-9) * step, math.ceil(top / step - 1e-9) * step
    y_format = FORMATS[graph.scale]
    chart = Chart(canvas, graph.x_range, (bottom, top), y_format=y_format, margin=margin, now=now, area=area)
    for series, spread in shaded:
        chart.shade(series.x, *spread, series.hue)
    for series in sorted(drawn, key=lambda series: series.style == "points"):
        chart.line(series.x, series.y, series.hue, series.style)
    for series in drawn:
        if series.note and not np.isnan(series.y[-1]):
            chart.note(series.y[-1], series.note, series.hue)
    return chart


def readout(theme: Theme, graph: Graph, cursor: float, width: int) -> list[Span]:
    """Each labelled line's key and its value at the cursor, in as many words as fit."""
    labelled = [series for series in reversed(graph.series) if series.label]
    short = [series.short_label or series.label for series in labelled]
    for names in ([series.label for series in labelled], short, ["", *short[1:]], [""] * len(labelled)):
        for keyed in (True, False):
            spans: list[Span] = []
            for series, name in zip(labelled, names, strict=False):
                colour = theme.colour_of(series.hue)
                key = STROKES.get(series.style, "━") if keyed else ""
                words = "".join(f"{word} " for word in (key, name) if word)
                spans += [
                    (words, colour),
                    (graph.text(value_at(series, cursor)), Ink(colour, bold=True)),
                    ("  ", colour),
                ]
            if span_width(spans[:-1]) <= width:
                return spans[:-1]
    return spans[:2]


def draw_stream(canvas: Canvas, graph: Graph, cursor: float, now: float | None, area: Region, *, bare: bool) -> Plot:
    """A `bare` one has no axes and no equilibrium. The ribbon runs along the top."""
    ribbon = graph.ribbon if area.height >= 4 else None
    ribbon_rows = 0
    if ribbon:
        ribbon_rows = 1 + area.height // 16
    rest = area.shrink((ribbon_rows, 0, 0, 0))
    shows_equilibrium = not bare and graph.series[0].equilibrium is not None
    plot = Plot(canvas, rest, graph.x_range, (0, 1), now)
    if not bare:
        margin = EQUILIBRIUM_WIDTH + 1 if shows_equilibrium else 0
        plot = Chart(canvas, graph.x_range, (0, 1), y_format=as_percent, margin=margin, now=now, area=rest, filled=True)
    owners = plot.stream(graph.series, smooth=graph.smooth)
    name_bands(plot, graph, owners)
    if shows_equilibrium:
        edge = Plot(canvas, Region(plot.area.right + 1, rest.y, EQUILIBRIUM_WIDTH, plot.area.height), (0, 1), (0, 1))
        edge.stream([band._replace(x=np.arange(2.0), y=np.full(2, band.equilibrium)) for band in graph.series])
    if ribbon:
        # Drawn as a line of dots, it cannot be taken for one more band.
        strip = Plot(canvas, Region(plot.area.x, area.y, plot.area.width, ribbon_rows), graph.x_range, (0, 1), now)
        strip.stipple(ribbon.x, ribbon.y, Role.SECONDARY)
        if not bare:
            level = percent(round(np.nan_to_num(value_at(ribbon, cursor)), 2)).replace(".0%", "%")
            canvas.write_right(plot.area.x - 1, area.y + ribbon_rows - 1, level, Ink(canvas.palette.text, bold=True))
    return plot


def name_bands(plot: Plot, graph: Graph, owners: Ints) -> None:
    """Each name goes where its band is thickest, among the stretches of a row that are long enough to hold it."""
    stretches: dict[int, list[tuple[int, int, int]]] = {}
    for row, cells in enumerate(owners.tolist()):
        column = 0
        for owner, run in groupby(cells):
            length = len(list(run))
            if owner >= 0 and length >= 3:
                stretches.setdefault(owner, []).append((row, column, length))
            column += length
    for owner, found in stretches.items():
        series: Series = graph.series[owner]
        for text in filter(None, (series.label, series.short_label)):
            width = cell_len(text)
            places = [(row, start + (length - width) // 2) for row, start, length in found if length >= width + 2]
            if places:
                row, column = max(places, key=lambda place: _clearance(owners[:, place[1] + width // 2], place[0]))
                plot.label_band(column, row, text, series)
                break


def _clearance(column: Ints, row: int) -> int:
    """How far a cell is from the nearer edge of its band."""
    rows = np.flatnonzero(column == column[row])
    return int(min(row - rows[0], rows[-1] - row))
