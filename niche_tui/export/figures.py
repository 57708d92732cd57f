"""Graphs as a figure for print."""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, pairwise
from typing import Any, BinaryIO

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patheffects import AbstractPathEffect, withStroke
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter
from numpy.lib.stride_tricks import sliding_window_view

from niche_tui.charts.graphs import Graph, Series
from niche_tui.charts.theme import LIGHT, Theme, readable_on
from niche_tui.common.arrays import Floats
from niche_tui.common.text import plain
from niche_tui.export.landscapes import draw_landscape

STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "lines.linewidth": 1.4,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "svg.fonttype": "none",  # text stays editable
    "text.parse_math": False,  # users' dollar signs stay text
    "figure.constrained_layout.hspace": 0.06,
    "figure.constrained_layout.wspace": 0.05,
}
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
THEME = Theme(LIGHT)
LINE_STYLES = {"beaded": (0, (0.5, 2))}
MOST_BANDS = 5
MOST_LABELS = 24
MOST_MARKS = 20
MOST_NAMED_BANDS = 8
LETTERS_ACROSS = 60  # a panel


class StyledFigure(Figure):
    """Keeps our style whenever it is drawn, and shows itself in a notebook."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with _styled():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        self.savefig(picture := io.BytesIO(), format="png", dpi=100)
        return picture.getvalue()


def write_figure(file: BinaryIO, form: str, title: str, graphs: Sequence[Graph]) -> None:
    figure_of(title, graphs).savefig(file, format=form, dpi=300)


def figure_of(title: str, graphs: Sequence[Graph]) -> Figure:
    if heights := [graph.height for graph in graphs if graph.height]:
        return _stacked_figure(title, graphs, heights)
    columns = 2 if len(graphs) == 4 else min(3, len(graphs))
    rows = -(-len(graphs) // columns)
    with _styled():
        figure = StyledFigure(figsize=(4.3 * columns, 3.5 * rows + 0.3), layout="constrained")
        figure.suptitle(_fitted(title, 40 * columns), fontweight="bold")
        for place, graph in enumerate(graphs, 1):
            _draw(figure.add_subplot(rows, columns, place), graph)
    return figure


def redraw(axes: Axes, graph: Graph) -> None:
    with _styled():
        axes.clear()
        _draw(axes, graph)


def _stacked_figure(title: str, graphs: Sequence[Graph], heights: list[float]) -> Figure:
    """Wide panels on one axis of time. The last has the legend."""
    with _styled():
        figure = StyledFigure(figsize=(9, sum(heights) + 1.5), layout="constrained")
        figure.suptitle(_fitted(title, 90), fontweight="bold")
        panels = figure.subplots(len(graphs), height_ratios=heights, squeeze=False)[:, 0]
        for axes, graph in zip(panels, graphs, strict=True):
            _draw(axes, graph)
            axes.set(xlim=graph.x_range, xlabel=graph.x_label if axes is panels[-1] else "")
        if legend := panels[-1].get_legend():
            legend.set_bbox_to_anchor((0.5, -0.28))
    return figure


@contextmanager
def _styled() -> Iterator[None]:
    """Starting from the defaults keeps the user's matplotlibrc out: ticks in mathtext would print as source."""
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _draw(axes: Axes, graph: Graph) -> None:
    low, high = graph.x_range
    axes.set_title(graph.title, pad=15 if graph.marks else None)
    axes.set(xlabel=graph.x_label, ylabel=graph.y_label)
    if graph.landscape:
        draw_landscape(axes, graph.landscape)
        return
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=high - low > 1))
    {"lines": _draw_lines, "stream": _draw_stream, "lanes": _draw_lanes}[graph.form](axes, graph)
    for (x, change), (following, _) in pairwise([*graph.marks[:MOST_MARKS], (math.inf, "")]):
        axes.axvline(x, color=LIGHT.text, linestyle="dotted", linewidth=1)
        label = _fitted(change, 16)
        if following - x > (high - low) * len(label) / LETTERS_ACROSS:
            axes.text(x, 1.01, label, transform=axes.get_xaxis_transform(), fontsize=8)


def _draw_stream(axes: Axes, graph: Graph) -> None:
    """The equilibrium stands to the right of the bands, and the ribbon above them."""
    (low, high), x = graph.x_range, graph.series[0].x
    colours = [THEME.band_colour(series) for series in graph.series]
    shares = np.array([series.y for series in graph.series])
    if graph.smooth and (reach := len(x) // 150):
        padded = np.pad(shares, ((0, 0), (reach, reach)), "edge")
        shares = sliding_window_view(padded, 2 * reach + 1, axis=1).mean(axis=2)
    areas, tops = axes.stackplot(x, shares, colors=colours, linewidth=0), shares.cumsum(axis=0)
    if graph.path:
        _draw_path(axes, graph, graph.path, tops, colours)
    keyed: list[tuple[Artist, str]] = []
    for place in sorted(np.argsort(-shares.mean(axis=1))[: 0 if graph.path else MOST_NAMED_BANDS], reverse=True):
        band = graph.series[place]._replace(y=shares[place])
        _name_band(axes, band, tops[place], readable_on(colours[place]), (high - low) / LETTERS_ACROSS)
        key = f"{band.short_label} " if len(band.short_label) == 1 and band.short_label not in band.label else ""
        if band.y.any():
            keyed.append((areas[place], _fitted(key + band.label, 44)))
    _add_legend(axes, keyed)
    resting = [series.equilibrium for series in graph.series if series.equilibrium is not None]
    right, top = high, 1.0
    if resting:
        right = high + (high - low) * 0.06
        axes.stackplot(
            [high + (high - low) * 0.02, right], np.repeat([resting], 2, axis=0).T, colors=colours, linewidth=0
        )
        beside = {"transform": axes.transAxes, "rotation": 90, "va": "center"}
        axes.text(1.01, 0.5, "equilibrium", beside, color=LIGHT.theory, fontsize=8)
    if ribbon := graph.ribbon:
        top = 1.14
        axes.fill_between(ribbon.x, 1.02, 1.02 + 0.12 * ribbon.y, color=LIGHT.faint, linewidth=0)
        axes.text(-0.01, 0.95, ribbon.label, transform=axes.transAxes, ha="right", va="center", fontsize=8)
    axes.set(xlim=(low, right), ylim=(0, top), yticks=[0, 0.25, 0.5, 0.75, 1])
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(False)


def _draw_path(axes: Axes, graph: Graph, path: Series, tops: Floats, colours: list[str]) -> None:
    """With a bead at each generation of a stretch. The bands are too many for a legend, so they are named in place."""
    for band, top, colour in zip(graph.series, tops, colours, strict=True):
        if band.label:
            crossed = np.abs(path.y - (top - band.y / 2)) < band.y / 2
            clear = band._replace(y=np.where(crossed, path.y - 0.01 - (top - band.y), band.y))
            _name_band(axes, clear, top - band.y + clear.y, readable_on(colour), np.ptp(graph.x_range) / 130)
    halo: list[AbstractPathEffect] = [withStroke(linewidth=3.2, foreground="white")]
    axes.plot(path.x, path.y, color=LIGHT.text, path_effects=halo)
    beads = np.zeros(len(path.x), bool)
    for first, last, _ in graph.stretches:
        beads |= (first <= path.x) & (path.x <= last)
    axes.plot(path.x[beads], path.y[beads], "o", color=LIGHT.bad, markersize=4, mec="white", markeredgewidth=0.4)


def _name_band(axes: Axes, band: Series, tops: Floats, colour: str, letter: float) -> None:
    """Where it has most room, if the band holds the whole name. `letter` is one's width along the x axis."""
    for text in filter(None, (_fitted(band.label, 32), band.short_label)):
        across = math.ceil(len(text) * letter / max(np.ptp(band.x), 1) * len(band.x))
        if across < len(band.x):
            ceilings = sliding_window_view(tops, across).min(axis=1)
            floors = sliding_window_view(tops - band.y, across).max(axis=1)
            best = int((ceilings - floors).argmax())
            if ceilings[best] - floors[best] > 0.045:
                middle = (band.x[best] + band.x[best + across - 1]) / 2, (ceilings[best] + floors[best]) / 2
                axes.text(*middle, text, color=colour, ha="center", va="center", fontsize=7)
                return


def _draw_lanes(axes: Axes, graph: Graph) -> None:
    if not graph.series:
        return
    levels = [series.y if series.brightness is None else series.brightness for series in graph.series]
    shades = LinearSegmentedColormap.from_list("cover", [LIGHT.surface, THEME.brightness(1)])
    x, lanes = graph.series[0].x, np.arange(len(levels))
    edges = np.concatenate([x[:1], (x[1:] + x[:-1]) / 2, [max(x[-1], graph.x_range[1])]])
    mesh = axes.pcolormesh(
        edges, np.arange(len(levels) + 1) - 0.5, levels, cmap=shades, vmin=0, vmax=1, rasterized=True
    )
    axes.hlines(lanes[1:] - 0.5, *graph.x_range, color="white", linewidth=2)
    axes.set_yticks(lanes, [_fitted(series.label, 16) for series in graph.series])
    axes.set(xlim=graph.x_range, ylim=(len(levels) - 0.5, -0.5), ylabel="")
    axes.grid(False)
    scale = axes.inset_axes((1.02, 0, 0.025, 1))
    axes.figure.colorbar(mesh, cax=scale, label=graph.y_label, format=PercentFormatter(1), ticks=[0, 1])


def _draw_lines(axes: Axes, graph: Graph) -> None:
    banded = sum(series.spread is not None for series in graph.series) <= MOST_BANDS
    labelled: list[tuple[Artist, str]] = []
    # Shapes along the lines keep them apart in grey print.
    several = sum(series.style == "solid" for series in graph.series) > 1
    shapes = cycle("s^Dv<>PX" if several else [""])
    for series in graph.series:
        artist = _draw_series(
            axes, series, THEME.colour_of(series.hue), banded, next(shapes) if series.style == "solid" else ""
        )
        if series.label and len(labelled) < MOST_LABELS:
            labelled.append((artist, _fitted(series.label, 44)))
        if series.note and not np.isnan(series.y[-1]):
            end, colour = (series.x[-1], series.y[-1]), THEME.colour_of(series.hue)
            axes.annotate(_fitted(series.note, 44), end, (0, 14), textcoords="offset points", ha="right", color=colour)
    if graph.stretches:
        spans = [(first - 0.5, last - first + 1) for first, last, _ in graph.stretches]
        tint = axes.broken_barh(spans, (0, 1), transform=axes.get_xaxis_transform(), color=LIGHT.bad, alpha=0.2, lw=0)
        labelled.append((tint, graph.stretches[0][2]))
    (low, high), top = graph.x_range, axes.get_ylim()[1] if graph.top is None else graph.top
    margin = 0.02 * (top - graph.bottom)
    axes.set(xlim=(low, high + 0.02 * (high - low)), ylim=(graph.bottom - margin, top + margin))
    axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10], integer=graph.scale in ("count", "log10")))
    if graph.scale == "percent":
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0 if top >= 0.07 else None))
    elif graph.scale == "log10":
        axes.yaxis.set_major_formatter(FuncFormatter(lambda power, _: "10" + str(round(power)).translate(SUPERSCRIPTS)))
    _add_legend(axes, labelled)


def _add_legend(axes: Axes, labelled: list[tuple[Artist, str]]) -> None:
    if labelled:
        handles, labels = zip(*labelled, strict=True)
        columns = max(1, min(4, 56 // (max(map(len, labels)) + 7)))
        columns = math.ceil(len(labels) / math.ceil(len(labels) / columns))  # as even as can be
        axes.legend(handles, labels, loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=columns, columnspacing=1)


def _draw_series(axes: Axes, series: Series, colour: str, banded: bool, shape: str) -> Artist | Any:
    x, y, spread = series.x, series.y, series.spread
    if series.style == "points":
        bars = np.abs(np.array(spread) - y) if spread else None
        return axes.errorbar(x, y, bars, fmt="o", color=colour, markersize=4, markerfacecolor="white", elinewidth=1)
    if spread and banded:
        axes.fill_between(x, *spread, color=colour, alpha=0.2, linewidth=0)
    every: Any = (0.07, 0.14) if np.isfinite(y).sum() > 1 else None  # evenly along the line
    shape = shape or ("o" if len(x) == 1 else "")
    return axes.plot(
        x,
        y,
        color=colour,
        linestyle=LINE_STYLES.get(series.style, series.style),
        marker=shape,
        markevery=every,
        markersize=3.5,
    )[0]


def _fitted(text: str, width: int) -> str:
    text = plain(text)
    return text if len(text) <= width else text[: width - 1] + "…"
