"""Drawing a `Graph`, on the screen or in the shell."""

import numpy as np
from rich.cells import cell_len

from niche_tui.charts.graphs import Graph, Hue, Series, decade
from niche_tui.charts.look import MARKERS, Look
from niche_tui.treatments import TREATMENTS
from niche_tui.tui.drawing.canvas import Canvas, Span
from niche_tui.tui.drawing.chart import Chart, EdgeLabel, as_number, as_percent
from niche_tui.tui.drawing.scales import round_top

FORMATS = {"number": as_number, "percent": as_percent, "log10": decade}
STROKES = {"dashed": "╌", "dotted": "┈", "points": "○"}


def key_of(look: Look, hue: Hue) -> Span:
    """The shape that stands for a line, so that colour is never the only clue."""
    return MARKERS[_marker(hue) % len(MARKERS)], look.of_hue(hue)


def _marker(hue: Hue) -> int:
    return hue if isinstance(hue, int) else [*TREATMENTS, hue].index(hue)


def draw_graph(canvas: Canvas, graph: Graph) -> None:
    """Each line ends in its key, and in its label if there is room. Only the last band is drawn: tints cannot mix."""
    look, drawn = canvas.look, [series for series in graph.series if np.isfinite(series.y).any()]
    banded = [(series, series.spread) for series in drawn if series.spread and series.style != "points"][-1:]
    values = [series.y for series in drawn] + [spread[1] for _, spread in banded]
    top = graph.top or round_top(*values, floor=2 if graph.scale == "log10" else 0.01)
    longest = max((cell_len(series.label) for series in drawn), default=0)
    named = canvas.width >= 2 * longest + 28
    margin = 3 + longest if named else 2
    chart = Chart(canvas, (0, graph.right), (0, top), y_format=FORMATS[graph.scale], margin=margin)
    for series, spread in banded:
        chart.band(series.x, *spread, look.of_hue(series.hue))
    for series in drawn:
        if series.style != "points":
            marker = _marker(series.hue) if series.style == "solid" else None
            chart.line(series.x, series.y, look.of_hue(series.hue), series.style, marker)
    for series in drawn:
        for x, y in zip(series.x, series.y, strict=True) if series.style == "points" else ():
            chart.put(chart.column(x), chart.row(y), STROKES["points"], look.of_hue(series.hue))
    chart.label_edge([_edge_label(look, series, named) for series in reversed(drawn) if series.label])


def _edge_label(look: Look, series: Series, named: bool) -> EdgeLabel:
    shape, colour = key_of(look, series.hue)
    text = STROKES.get(series.style, shape) + (f" {series.label}" if named else "")
    return EdgeLabel(series.y[np.isfinite(series.y)][-1], [(text, colour)])
